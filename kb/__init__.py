"""Causes and effects, mined from text into one SQLite file. See docs/python.md."""

from kb.api import alias, build, open
from kb.errors import KbError

__all__ = ["KbError", "alias", "build", "open"]
