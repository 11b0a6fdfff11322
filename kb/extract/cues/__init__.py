"""Step 2: a preset's cues are found among the tokens, and false friends are rejected."""
