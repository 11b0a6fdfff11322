"""Causes and effects, mined from text into one SQLite file."""
