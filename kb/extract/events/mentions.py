"""Events where they stand among tokens."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kb.arrays import spread


@dataclass
class Mentions:
    """Events, each with its first and last token."""

    first: np.ndarray
    last: np.ndarray
    text: pl.Series

    @classmethod
    def joined(cls, parts: list["Mentions"]) -> "Mentions":
        """In order of place."""
        first = np.concatenate([part.first for part in parts])
        order = np.argsort(first, kind="stable")
        last = np.concatenate([part.last for part in parts])
        return cls(first[order], last[order], pl.concat([p.text for p in parts]).gather(order))

    def in_ranges(self, start: np.ndarray, end: np.ndarray) -> pl.DataFrame:
        """The distinct events that lie wholly in each range: columns range and event."""
        ranges, mention = spread(*np.searchsorted(self.first, [start, end]))
        inside = self.last[mention] < end[ranges]
        found = {
            "range": ranges[inside].astype(np.uint32),
            "event": self.text.gather(mention[inside]),
        }
        return pl.DataFrame(found).unique(maintain_order=True)
