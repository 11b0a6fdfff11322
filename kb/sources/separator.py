"""Which character parts the cells of a delimited file."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from kb.sources.model import RECORD_BYTES

SEPARATORS = "\t,;|"
# Excel reads and writes this as a first line.
DECLARATION = re.compile(r'"?sep=([\t,;|])"?[\t,;|]*\n', re.IGNORECASE)

csv.field_size_limit(max(csv.field_size_limit(), 2 * RECORD_BYTES))


def top_rows(text: str, separator: str, count: int = 100) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    return list(islice(rows, count))


def regularity(text: str, separator: str) -> float:
    """The share of the top rows that have the commonest number of cells above one.

    A few titles above the table are not held against it.
    """
    if separator not in text:
        return 0
    widths = [len(row) for row in top_rows(text, separator) if row]
    wide = Counter(width for width in widths if width > 1)
    if not wide:
        return 0
    titles = next(place for place, width in enumerate(widths) if width > 1)
    return max(wide.values()) / (len(widths) - (titles if titles < min(wide.total(), 5) else 0))


def is_punctuation(text: str, separator: str) -> bool:
    """Whether a space nearly always follows the character, as in prose."""
    if separator == "\t":
        return False
    tight = re.findall(rf"{re.escape(separator)}(?![ \n]|\d\d\d\b(?![,;|]))", text)
    return len(tight) * 2 < min(text.count("\n"), 100) or not tight


def find_separator(text: str) -> str:
    if declared := DECLARATION.match(text):
        return declared[1]

    def merit(separator: str) -> float:
        return regularity(text, separator) * (0.5 if is_punctuation(text, separator) else 1)

    return max(SEPARATORS, key=merit) if any(map(merit, SEPARATORS)) else ","


def is_delimited(text: str) -> bool:
    """Whether text that no suffix calls a table is plainly one."""
    if DECLARATION.match(text):
        return True
    lines = text.strip().split("\n", 5)
    # A few lines of prose can agree by chance.
    return (
        len(lines) > (4 if lines[0].endswith(".") else 1)
        and any(
            separator in text
            and not is_punctuation(text, separator)
            and regularity(text, separator) > 0.8
            # Not prose with indented lines.
            and sum(all(row[:2]) for row in top_rows(text, separator, 10) if row[1:]) > 1
            for separator in SEPARATORS
        )
    )
