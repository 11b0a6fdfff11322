"""Step 4: the slots' tokens become events."""
