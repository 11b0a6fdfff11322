"""Vector spaces, and what their geometry says about cause and effect."""
