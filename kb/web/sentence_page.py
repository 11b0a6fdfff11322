"""The sentence page: two sentences in, their score and a heat map of event pairs out."""

import sqlite3
from contextlib import suppress
from functools import lru_cache
from math import ceil, sqrt
from threading import Lock, Thread
from typing import TYPE_CHECKING, Any

from kb.errors import KbError
from kb.knowledge_base import KnowledgeBase
from kb.web.files import ServedFile
from kb.web.visit import Visit

if TYPE_CHECKING:
    from kb.extract.extractor import Extractor

# The map has a cell for every pair of events, so it grows with the square of this.
LONGEST = 500
_SHADES = 6
_loading = Lock()


@lru_cache(maxsize=4)
def _load(file: ServedFile, version: tuple[int, ...]) -> "Extractor":
    with KnowledgeBase(file.path) as base:
        return base.scoring.reader.extractor


def _extractor(file: ServedFile) -> "Extractor":
    """Making one takes longer than a page should, so it outlives the connection."""
    with _loading:
        return _load(file, file.version())


def _prepare(file: ServedFile) -> None:
    with suppress(KbError, OSError, sqlite3.Error):  # scoring meets the same fault, and tells it
        _extractor(file)


def page(visit: Visit) -> dict[str, Any]:
    cause, effect = visit.text("cause"), visit.text("effect")
    if not (cause and effect):
        Thread(target=_prepare, args=[visit.file]).start()  # while the user types
        return {"score": None, "longest": LONGEST}
    if max(len(cause), len(effect)) > LONGEST:
        raise KbError(f"A sentence here may have {LONGEST} characters. `kb score` takes more.")
    from kb.scoring.sentences import SentenceReader

    base = visit.base
    base.scoring.reader = SentenceReader(base.db, _extractor(visit.file))
    score = base.score(cause, effect)
    strongest = max((pair.strength for pair in score.pairs), default=1)
    cells = {
        (pair.cause, pair.effect): (pair.strength, ceil(sqrt(pair.strength / strongest) * _SHADES))
        for pair in score.pairs
    }
    return {"score": score, "cells": cells, "longest": LONGEST}
