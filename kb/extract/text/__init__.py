"""Step 1: text becomes one row of tagged tokens."""
