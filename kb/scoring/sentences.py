"""A batch of texts, and the events in them."""

import sqlite3
from collections.abc import Callable
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from kb.errors import KbError
from kb.extract.extractor import Extractor
from kb.store.bulk import frame, json_array
from kb.store.event_table import event_kind
from kb.store.stored_recipe import read_recipe

# Every event of one text meets every event of the other, so the work grows with the square.
LONGEST_TEXT = 100_000
_BYTES_PER_SLICE = 2_000_000


class Sentences:
    """Texts, whose events are found when they are first asked for."""

    def __init__(self, texts: pl.Series, find: Callable[[pl.Series], pl.DataFrame]) -> None:
        self.texts, self._find = texts.fill_null(""), find
        if (self.texts.str.len_chars() > LONGEST_TEXT).any():
            raise KbError(
                f"A text to score has more than {LONGEST_TEXT:,} characters. Give a sentence or "
                "a paragraph."
            )

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def events(self) -> pl.DataFrame:
        """In order of `text` (its place): event, kind, and id, which is null if it is unknown."""
        return self._find(self.texts)


class SentenceReader:
    """Finds events as the file's build did."""

    def __init__(self, db: sqlite3.Connection, extractor: Extractor | None = None) -> None:
        self._db = db
        self.extractor = extractor or Extractor(read_recipe(db))

    def events(self, texts: pl.Series) -> pl.DataFrame:
        sizes = texts.str.len_bytes().to_numpy().astype(np.int64)
        cuts = np.flatnonzero(np.diff(sizes.cumsum() // _BYTES_PER_SLICE)) + 1
        found = pl.concat(
            self.extractor.events_in(texts[start:end].to_list()).with_columns(
                pl.col("text") + start
            )
            for start, end in pairwise([0, *cuts.tolist(), len(texts)])
        )
        distinct = found.select(text=pl.col("event").unique())
        # An event that stood only in denied statements has no counts.
        known = frame(
            self._db,
            "SELECT text, id FROM events "
            "WHERE text IN (SELECT value FROM json_each(?)) AND as_cause + as_effect > 0",
            {"text": pl.String, "id": pl.UInt32},
            [json_array(distinct["text"])],
        )
        described = distinct.with_columns(kind=event_kind(self.extractor.recipe.preset))
        described = described.join(known, on="text", how="left").rename({"text": "event"})
        return found.join(described, on="event", how="left", maintain_order="left")
