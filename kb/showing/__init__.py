"""A ranking as others get it: in words, as CSV, as a chart and as a page."""
