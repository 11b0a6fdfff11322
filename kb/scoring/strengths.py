"""The strengths of many pairs at once, always from the view `pair_strengths`."""

import sqlite3
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from kb.store.loading import json_array

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Probing the view for one pair costs about as much as reading this many of its rows in order.
_ROWS_PER_PROBE = 3
_FEW_PROBES = 20_000


class Strengths:
    """An SQL expression over the view's columns, for any pairs; 0 for a pair never seen.

    Pairs are probed one by one until that has cost as much as reading the whole view would. Then
    it is read, once, into a sparse matrix of 12 bytes a pair.
    """

    def __init__(self, db: sqlite3.Connection, expression: str, multiword: bool) -> None:
        self._db, self._expression, self._multiword = db, expression, int(multiword)
        self._probes = 0
        self._matrix: csr_array | None = None

    @cached_property
    def _rows(self) -> int:
        return self._db.execute("SELECT count(*) FROM pair_counts").fetchone()[0]

    def of(self, causes: np.ndarray, effects: np.ndarray) -> np.ndarray:
        """The strength of each cause id with the effect id at the same place."""
        if not len(causes):
            return np.zeros(0)
        if self._matrix is None:
            keys, place = np.unique(causes.astype(np.int64) << 32 | effects, return_inverse=True)
            self._probes += len(keys)
            if self._probes < _FEW_PROBES or self._probes * _ROWS_PER_PROBE < self._rows:
                return self._probe(keys)[place]
            self._matrix = self._read()
        return self._matrix[causes, effects]

    def _probe(self, keys: np.ndarray) -> np.ndarray:
        rows = self._db.execute(
            f"SELECT asked.key, {self._expression} FROM json_each(?) AS asked "
            "CROSS JOIN pair_strengths ON cause_id = asked.value >> 32 "
            "AND effect_id = asked.value & 0xffffffff WHERE multiword = ?",
            (json_array(pl.Series(keys)), self._multiword),
        )
        found = np.fromiter(rows, [("place", np.int64), ("strength", float)])
        strengths = np.zeros(len(keys))
        strengths[found["place"]] = found["strength"]
        return strengths

    def _read(self) -> "csr_array":
        from scipy.sparse import csr_array

        (size,) = self._db.execute("SELECT max(id) + 1 FROM events").fetchone()
        rows = self._db.execute(
            f"SELECT cause_id, effect_id, {self._expression} FROM pair_strengths "
            "WHERE multiword = ? ORDER BY cause_id, effect_id",
            (self._multiword,),
        )
        found = np.fromiter(rows, [("cause", np.int32), ("effect", np.int32), ("strength", float)])
        starts = np.searchsorted(found["cause"], np.arange(size + 1, dtype=np.int32))
        columns = found["strength"].copy(), found["effect"].copy(), starts.astype(np.int32)
        return csr_array(columns, shape=(size, size))
