"""How strongly one sentence causes another."""
