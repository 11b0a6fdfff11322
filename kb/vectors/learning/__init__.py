"""Learning vectors from a knowledge base's own counts. See docs/estimates.md."""
