"""Readers of word vectors. Each yields entries, and none keeps a row."""
