"""A file's counts as one sparse matrix, of a bounded size."""

import sqlite3
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

# Past these, the rarest are left out, which keeps training to a gigabyte or two.
MAX_EVENTS = 200_000
MAX_PAIRS = 12_000_000

_PAIR = [("cause", np.int32), ("effect", np.int32), ("count", np.float32)]


@dataclass(frozen=True)
class Counts:
    # The event at each place, in ascending order.
    ids: np.ndarray
    # A row to a cause and a column to an effect.
    matrix: csr_array
    # Two rows: each event's summed counts as a cause and as an effect, pruned pairs too.
    marginals: np.ndarray
    # Whether pairs were left out for their low count.
    is_cut: bool = False

    def paired(self) -> np.ndarray:
        """Whether each event is in some pair of the matrix, and so can have a vector."""
        return self.matrix.sum(axis=0) + self.matrix.sum(axis=1) > 0

    def without(self, part: csr_array) -> "Counts":
        marginals = self.marginals - [part.sum(axis=1), part.sum(axis=0)]
        return Counts(self.ids, self.matrix - part, marginals.clip(0), self.is_cut)


def read_counts(db: sqlite3.Connection) -> Counts:
    commonest = db.execute(
        "SELECT id, as_cause, as_effect FROM events ORDER BY as_cause + as_effect DESC, id LIMIT ?",
        (MAX_EVENTS,),
    )
    events = np.array(sorted(commonest), np.int64).reshape(-1, 3)
    ids, least = events[:, 0], _least_count(db)
    pairs = db.execute(
        "SELECT cause_id, effect_id, count FROM pair_counts WHERE +count >= ?", (least,)
    )
    return Counts(ids, matrix_of(pairs, ids), events[:, 1:].T.astype(float), least > 1)


def matrix_of(rows: sqlite3.Cursor, ids: np.ndarray) -> csr_array:
    """Sum rows of cause id, effect id and count. Those with an event not in `ids` are dropped."""
    pairs = np.fromiter(rows, _PAIR)
    pairs = pairs[np.isin(pairs["cause"], ids) & np.isin(pairs["effect"], ids)]
    places = [np.searchsorted(ids, pairs[side]).astype(np.int32) for side in ("cause", "effect")]
    return csr_array((pairs["count"], tuple(places)), shape=(len(ids), len(ids)))


def _least_count(db: sqlite3.Connection) -> int:
    """The lowest count that leaves at most MAX_PAIRS pairs."""
    (pairs,) = db.execute("SELECT count(*) FROM pair_counts").fetchone()
    least = 1
    while pairs > MAX_PAIRS:
        # Halving the pairs takes about twice the count, so a few scans are enough at any size.
        least = max(least + 1, int(least * (pairs / MAX_PAIRS) ** 0.5))
        sql = "SELECT count(*) FROM pair_counts WHERE count >= ?"
        (pairs,) = db.execute(sql, (least,)).fetchone()
    return least
