"""Wording that the terminal, the site and written files share."""

from collections.abc import Sequence

# A spreadsheet would run a cell that starts like a formula, unless it is a plain number.
FORMULA = r"^(\s*[=+\-@]|[\t\r])"
PLAIN_NUMBER = r"^[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?$"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int) -> str:
    """The first names, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
