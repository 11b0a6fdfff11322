"""Asking a file: pairs, rankings, evidence, sentence scores."""
