"""The strengths of many pairs at once, always from the view `pair_strengths`."""

import sqlite3
from functools import cached_property
from itertools import islice

import numpy as np
import polars as pl

from kb.store.bulk import json_array

# Probing the view for one pair costs about as much as reading this many of its rows in order.
_ROWS_PER_PROBE = 2
ROWS_PER_SLICE = 1_000_000
_ROW = np.dtype([("key", np.int64), ("value", float)])


def pair_keys(causes: np.ndarray, effects: np.ndarray) -> np.ndarray:
    """One number for each pair of ids, which sorts as the pair does."""
    return causes.astype(np.int64) << 32 | effects


def pair_ids(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return keys >> 32, keys & 0xFFFFFFFF


class Strengths:
    """An SQL expression over the view's columns, for any pairs; 0 for a pair never seen.

    Pairs are probed one by one until that has cost as much as reading the whole view would. Then
    it is read, once, into a sparse matrix: sorted keys and their values, 16 bytes a pair.
    """

    def __init__(self, db: sqlite3.Connection, expression: str, multiword: bool) -> None:
        self._db, self._expression, self._multiword = db, expression, int(multiword)
        self._probes = 0
        self._matrix: tuple[np.ndarray, np.ndarray] | None = None

    @cached_property
    def _rows(self) -> int:
        return self._db.execute("SELECT count(*) FROM pair_counts").fetchone()[0]

    def of(self, causes: np.ndarray, effects: np.ndarray) -> np.ndarray:
        """The strength of each cause id with the effect id at the same place."""
        # In order, look-ups find their neighbours in the cache, which is several times faster.
        asked, place = np.unique(pair_keys(causes, effects), return_inverse=True)
        if self._matrix is None:
            self._probes += self._cost(asked)
            # Counting the rows takes time too, so a small job never asks.
            if self._probes < 50_000 or self._probes * _ROWS_PER_PROBE < self._rows:
                return self._probe(asked)[place]
            self._matrix = self._read()
        keys, values = self._matrix
        if not len(keys):
            return np.zeros(len(place))
        at = np.searchsorted(keys, asked).clip(max=len(keys) - 1)
        return np.where(keys[at] == asked, values[at], 0.0)[place]

    def _cost(self, keys: np.ndarray) -> int:
        return len(keys)

    def _probe(self, keys: np.ndarray) -> np.ndarray:
        rows = self._db.execute(
            f"SELECT asked.key, {self._expression} FROM json_each(?) AS asked "
            "CROSS JOIN pair_strengths ON cause_id = asked.value >> 32 "
            "AND effect_id = asked.value & 0xffffffff WHERE multiword = ?",
            (json_array(pl.Series(keys)), self._multiword),
        )
        found, values = np.fromiter(rows, _ROW), np.zeros(len(keys))
        values[found["key"]] = found["value"]
        return values

    def _read(self) -> tuple[np.ndarray, np.ndarray]:
        rows = self._db.execute(
            f"SELECT cause_id << 32 | effect_id, {self._expression} FROM pair_strengths "
            "WHERE multiword = ? ORDER BY cause_id, effect_id",
            (self._multiword,),
        )
        keys, values, end = np.empty(self._rows, np.int64), np.empty(self._rows), 0
        while len(found := np.fromiter(islice(rows, ROWS_PER_SLICE), _ROW)):
            start, end = end, end + len(found)
            keys[start:end], values[start:end] = found["key"], found["value"]
        return keys[:end], values[:end]
