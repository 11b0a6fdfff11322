"""The method `blend`: the counts of `families`, with the file's own vectors.

The constants were chosen on e-CARE's even-numbered items. See docs/estimates.md.
"""

import sqlite3
from dataclasses import replace
from functools import lru_cache

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kb.query.results import EventPair
from kb.scoring.families import Families
from kb.scoring.method_options import Method
from kb.scoring.scorer import Scorer
from kb.scoring.sentences import Sentences
from kb.store.bulk import frame
from kb.vectors.trained import Trained

# Beside the cosine of the topic vectors, which counts 1.
COUNTS_WEIGHT, LINKS_WEIGHT = 0.25, 0.2
# An event with this share of all counts weighs half as much in its sentence as a rare one.
_HALVING_SHARE = 1e-3
# Every pair of events has a part in the score, and two long texts have millions.
_MOST_PAIRS = 10_000


class Blend(Scorer):
    def __init__(self, db: sqlite3.Connection, method: Method) -> None:
        super().__init__(db, method)
        self._trained = Trained(db)
        self._counts = Families(db, replace(method, name="families"))
        sql = "SELECT id, as_cause + as_effect FROM events"
        sizes = frame(db, sql, {"id": pl.UInt32, "size": pl.Float64})
        share = pl.col("size") / pl.col("size").sum()
        weight = _HALVING_SHARE / (_HALVING_SHARE + share)
        self._weights = sizes.select("id", weight=weight.cast(pl.Float32))
        # The reverse scores need the same two batches again.
        self._embedded = lru_cache(maxsize=2)(self._embed)

    def events(self, sentences: Sentences) -> pl.DataFrame:
        return self._counts.events(sentences)

    def scores(self, causes: Sentences, effects: Sentences) -> np.ndarray:
        cause, effect = self._embedded(causes)[0], self._embedded(effects)[1]
        # `families` knows every event that has counts, so its NaN means that nothing is known.
        return np.vecdot(cause, effect) + self._counted(causes, effects)

    def pairs(self, cause: Sentences, effect: Sentences) -> list[EventPair]:
        """Each pair's part of the score. The parts add up to it."""
        (causes, left), (effects, right) = self._terms(cause, 0), self._terms(effect, 1)
        parts = causes.join(effects, how="cross", maintain_order="left_right").with_columns(
            strength=pl.Series((left @ right.T).ravel(), dtype=pl.Float64)
        )
        if seen := self._counts.pairs(cause, effect):
            counted = pl.DataFrame(seen).rename({"cause": "event", "effect": "event_right"})
            share = pl.col("strength") / pl.col("strength").sum()
            parts.vstack(
                counted.with_columns(share * self._counted(cause, effect)[0]), in_place=True
            )
        parts = parts.group_by("event", "event_right", maintain_order=True).sum()
        parts = parts.filter(pl.col("strength") != 0)
        largest = parts.sort("strength", descending=True, maintain_order=True).head(_MOST_PAIRS)
        return [EventPair(*row) for row in largest.rows()]

    def _counted(self, causes: Sentences, effects: Sentences) -> np.ndarray:
        return COUNTS_WEIGHT * np.log1p(self._counts.scores(causes, effects))

    def _weighted(self, sentences: Sentences) -> tuple[pl.DataFrame, np.ndarray, np.ndarray]:
        """The known events, each one's row among the vectors, and the weighted vectors."""
        events = sentences.events.join(self._weights, on="id", maintain_order="left")
        ids, first, rows = np.unique(events["id"], return_index=True, return_inverse=True)
        return events, rows, self._trained.of(ids) * events["weight"].to_numpy()[first, None]

    def _scaled(self, vectors: np.ndarray, sums: np.ndarray) -> np.ndarray:
        """Scale the vectors so that the product of two sums is their weighted cosines."""
        for part, weight in ((self._trained.links, LINKS_WEIGHT), (self._trained.topics, 1)):
            lengths = np.linalg.norm(sums[..., part], axis=-1, keepdims=True)
            vectors[..., part] *= weight**0.5 / lengths.clip(1e-12)
        return vectors

    def _embed(self, sentences: Sentences) -> np.ndarray:
        """Each text's vector as a cause, and as an effect."""
        events, rows, vectors = self._weighted(sentences)
        holds = np.ones(len(rows), np.float32), (events["text"].to_numpy(), rows)
        adder = csr_array(holds, shape=(len(sentences), vectors.shape[1]))
        sums = np.stack([adder @ role for role in vectors])
        return self._scaled(sums, sums)

    def _terms(self, sentence: Sentences, role: int) -> tuple[pl.DataFrame, np.ndarray]:
        """One text's events, and what each adds to its vector."""
        events, rows, vectors = self._weighted(sentence)
        terms = vectors[role, rows]
        return events.select("event"), self._scaled(terms, terms.sum(axis=0))
