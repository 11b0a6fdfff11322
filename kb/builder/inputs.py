"""Telling paths from texts, for callers in Python."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from kb.errors import KbError

# A URL, a name without spaces that has a folder, wildcard or suffix, or one that ends in a suffix.
_PATH = re.compile(
    r"\w+://\S+|\S*([/\\*]\S*|\.\w+)|[^\n]*\S\.(txt|md|csv|tsv|jsonl?|xlsx?|gz|zst)", re.I
)


@dataclass
class Texts:
    """Documents in memory."""

    texts: Iterator[object]

    def spool(self, folder: Path) -> str:
        """Write them as a source, which then is read, resumed and recognised like any other."""
        path = folder / "texts.jsonl"
        with path.open("w", encoding="utf-8", errors="replace") as lines:
            for number, text in enumerate(self.texts, 1):
                if text is None or isinstance(text, float) and text != text:
                    text = ""  # an empty cell of a data frame
                if not isinstance(text, str) or _looks_like_file(text):
                    raise KbError(f"Item {number} is not a text. Give only texts, or only paths.")
                lines.write(json.dumps({"text": text}, ensure_ascii=False) + "\n")
        return str(path)


def _looks_like_file(text: str) -> bool:
    return len(text) < 260 and bool(_PATH.fullmatch(text)) and os.path.isfile(text)  # noqa: PTH113


def _is_path(item: object) -> bool:
    if isinstance(item, str):
        return len(item) < 4096 and bool(_PATH.fullmatch(item) or os.path.lexists(item))
    return isinstance(item, os.PathLike)


def paths_or_documents(given: object) -> list[str] | Texts:
    """Paths, if the first items all are; a missing "reports.csv" is then an error, not a text."""
    if isinstance(given, str | os.PathLike):
        given = [given]
    if not isinstance(given, Iterable) or hasattr(given, "columns") or isinstance(given, dict):
        raise KbError("Give paths or texts. Of a data frame, give the column that holds the text.")
    items = iter(given)
    first = list(islice(items, 20))
    if first and all(map(_is_path, first)):
        return [os.fspath(path) for path in chain(first, items)]
    return Texts(chain(first, items))
