"""Telling paths from texts, for callers in Python."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from numbers import Number
from pathlib import Path

from kb.errors import KbError

# A URL, a word on its own, or a name that ends in a suffix such as ".csv".
_PATH = re.compile(r"\w+://\S+|\S*[^\s.!?]|[^\n]*\S\.[a-z][a-z0-9]{1,6}")


@dataclass
class Texts:
    """Documents in memory."""

    texts: Iterator[object]

    def spool(self, folder: Path) -> str:
        """Write them as a source, which then is read, resumed and recognised like any other."""
        path, digest = folder / "texts", hashlib.sha256()
        with path.open("wb") as lines:
            for number, item in enumerate(self.texts, 1):
                record = json.dumps({"text": _text(item, number)}, ensure_ascii=False)
                line = f"{record}\n".encode(errors="replace")
                digest.update(line)
                lines.write(line)
        # Named by their content, two batches of texts are not taken for versions of one file.
        return str(path.replace(folder / f"texts-{digest.hexdigest()[:8]}.jsonl"))


def _text(item: object, number: int) -> str:
    """A data frame's column may hold numbers, and its own marks for an empty cell."""
    if isinstance(item, str):
        if "." in item and _is_path(item) and os.path.isfile(item):  # noqa: PTH113 (any length)
            raise KbError(f"Item {number} names a file. Give only texts, or only paths.")
        return item
    if item is None or isinstance(item, Number) or str(item) in ("<NA>", "NaT"):
        return ""
    raise KbError(f"Item {number} is a {type(item).__name__}. Give only texts, or only paths.")


def _is_path(item: object) -> bool:
    if isinstance(item, str):
        return len(item) < 4096 and bool(_PATH.fullmatch(item) or os.path.lexists(item))
    return isinstance(item, os.PathLike)


def paths_or_documents(given: object) -> list[str] | Texts:
    """Paths, if all items look like them; a missing "reports.csv" is an error, not a text."""
    if isinstance(given, str | os.PathLike):
        given = [given]
    if not isinstance(given, Iterable) or hasattr(given, "columns") or isinstance(given, dict):
        raise KbError("Give paths or texts. Of a data frame, give the column that holds the text.")
    items = iter(given)
    paths: list[str | os.PathLike[str]] = []
    for item in items:
        if not _is_path(item):
            return Texts(chain(paths, [item], items))
        paths.append(item)
    if not paths:
        raise KbError("There is nothing to build from: no path and no text was given.")
    return [os.fspath(path) for path in paths]
