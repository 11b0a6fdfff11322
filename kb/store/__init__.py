"""The file: opening it, and changing it safely."""
