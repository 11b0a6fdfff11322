"""Step 3: each cue gets its cause slot, its effect slot and its stance."""
