"""Pairs hidden from training, and false pairs to tell them from."""

import sqlite3
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from kb.store.opening import About
from kb.vectors.learning.count_matrix import Counts, matrix_of

# A tenth of the sentences or pairs is hidden, or about this many if that is fewer.
_MOST_HIDDEN = 20_000
# A false pair has one event swapped for another this near in rank, and in its summed counts.
_RANKS, _RATIO, _TRIES = 10, 1.1, 20


@dataclass(frozen=True)
class HeldOut:
    # "sentences" or "pairs".
    unit: str
    # What is left to train on.
    rest: Counts
    # Each is a row of causes and a row of effects. A false pair stands at its true pair's place.
    true: np.ndarray
    false: np.ndarray
    # Whether each true pair's reverse was never seen.
    one_way: np.ndarray


def hold_out(db: sqlite3.Connection, counts: Counts, random: np.random.Generator) -> HeldOut:
    """Hide whole sentences where the file has them: a sentence's pairs give each other away."""
    about = About.of(db)
    if about.evidence == "complete" and about.min_count == 1 and not counts.is_cut:
        unit, hidden = "sentences", _some_sentences(db, counts, random)
    else:
        unit, hidden = "pairs", _some_pairs(counts.matrix, random)
    rest = counts.without(hidden)
    true, paired = np.stack(hidden.nonzero()), rest.paired()
    true = true[:, ~_seen(rest, true) & paired[true].all(axis=0) & (true[0] != true[1])]
    false = _matched(true, counts, rest, random)
    true, false = (pairs[:, (true != false).any(axis=0)] for pairs in (true, false))
    return HeldOut(unit, rest, true, false, ~_seen(counts, true[::-1]))


def _seen(counts: Counts, pairs: np.ndarray) -> np.ndarray:
    return counts.matrix[*pairs] > 0 if pairs.size else np.zeros(0, bool)


def _some_sentences(
    db: sqlite3.Connection, counts: Counts, random: np.random.Generator
) -> csr_array:
    (statements,) = db.execute("SELECT count(*) FROM statements").fetchone()
    one_in = max(10, statements // _MOST_HIDDEN)
    # The statements of one sentence share a document and a text, so they fall on the same side.
    rows = db.execute(
        """
        SELECT c.id, e.id, 1 FROM statements AS s
        CROSS JOIN json_each(s.causes) AS cause CROSS JOIN events AS c ON c.text = cause.value
        CROSS JOIN json_each(s.effects) AS effect CROSS JOIN events AS e ON e.text = effect.value
        WHERE polarity = 'asserted' AND (document_id + length(s.text)) % ? = ?
        """,
        (one_in, int(random.integers(one_in))),
    )
    return matrix_of(rows, counts.ids).minimum(counts.matrix)


def _some_pairs(matrix: csr_array, random: np.random.Generator) -> csr_array:
    pairs = matrix.tocoo()
    some = random.choice(pairs.nnz, min(pairs.nnz // 10, _MOST_HIDDEN), replace=False)
    return csr_array((pairs.data[some], (pairs.row[some], pairs.col[some])), shape=matrix.shape)


def _matched(
    true: np.ndarray, counts: Counts, rest: Counts, random: np.random.Generator
) -> np.ndarray:
    """For each pair, an unseen one of equally common events; the pair itself if none is found."""
    false, size = true.copy(), true.shape[1]
    if not size:
        return false
    events = random.permutation(np.flatnonzero(rest.paired()))
    by_rank = events[np.argsort(rest.marginals[:, events], axis=1, kind="stable")]
    ranks = np.zeros(rest.marginals.shape, int)
    np.put_along_axis(ranks, by_rank, np.arange(len(events)), axis=1)
    places = np.arange(size)
    for _ in range(_TRIES):
        role, tried = random.integers(2, size=size), true.copy()
        old = true[role, places]
        rank = ranks[role, old] + random.integers(-_RANKS, _RANKS + 1, size)
        tried[role, places] = new = by_rank[role, rank.clip(0, len(events) - 1)]
        low, high = np.sort(rest.marginals[role, [old, new]], axis=0)
        fits = (high <= _RATIO * low) & (tried[0] != tried[1]) & ~_seen(counts, tried)
        false[:, fits] = tried[:, fits]
    return false
