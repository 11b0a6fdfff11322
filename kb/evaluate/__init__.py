"""Accuracy on COPA and sets like it, and the paper's Table 1."""
