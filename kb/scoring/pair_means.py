"""Sentence scores from the pair counts: equation 4 of Sasaki et al., and Luo et al.'s form."""

from abc import abstractmethod
from functools import cached_property

import numpy as np
import polars as pl

from kb.query.results import EventPair
from kb.scoring.crossing import sizes, summed
from kb.scoring.scorer import Scorer
from kb.scoring.sentences import Sentences
from kb.scoring.strengths import Strengths

FREQUENT_WORDS = 10
# Where ten words hold more of the counts than this, they are the file's subject and no filler.
_FILLER_SHARE = 0.1
# A file with fewer counts than this, some thousands of statements, has no word to spare.
_LARGE_TOTAL = 100_000


class PairMean(Scorer):
    """The mean strength of all pairs of events. An unknown event counts, with a strength of 0."""

    @abstractmethod
    def strength(self, causes: np.ndarray, effects: np.ndarray) -> np.ndarray:
        """Of each pair of the ids that `events` gives."""

    @cached_property
    def skipped(self) -> list[str]:
        """The words that are left out of every sentence."""
        if not self.method.skip_frequent:
            return []
        rows = self.db.execute(
            "SELECT text, (as_cause_of_words + as_effect_of_words) / 2.0 / total AS share "
            "FROM events, totals WHERE kind = 'word' AND NOT multiword AND total >= ? "
            "ORDER BY share DESC, text LIMIT ?",
            (_LARGE_TOTAL, FREQUENT_WORDS),
        )
        shares = dict(rows)
        return list(shares) if sum(shares.values()) <= _FILLER_SHARE else []

    def events(self, sentences: Sentences) -> pl.DataFrame:
        events = sentences.events
        return events.filter(~pl.col("event").is_in(self.skipped)) if self.skipped else events

    def divisor(self, causes: pl.DataFrame, effects: pl.DataFrame, texts: int) -> np.ndarray:
        return sizes(causes, texts) * sizes(effects, texts)

    def scores(self, causes: Sentences, effects: Sentences) -> np.ndarray:
        texts, left, right = len(causes), self.events(causes), self.events(effects)
        known = left.drop_nulls("id"), right.drop_nulls("id")
        return np.divide(
            summed(*known, texts, self.strength),
            self.divisor(left, right, texts),
            out=np.full(texts, np.nan),
            where=sizes(known[0], texts) * sizes(known[1], texts) > 0,
        )

    def pairs(self, cause: Sentences, effect: Sentences) -> list[EventPair]:
        left, right = (self.events(s).select("event", "id").drop_nulls() for s in (cause, effect))
        pairs = left.join(right, how="cross", maintain_order="left_right")
        strength = self.strength(pairs["id"].to_numpy(), pairs["id_right"].to_numpy())
        pairs = pairs.select("event", "event_right").with_columns(strength=strength)
        seen = pairs.filter(strength > 0).sort("strength", descending=True, maintain_order=True)
        return [EventPair(*row) for row in seen.rows()]


class CausalStrength(PairMean):
    """Equation 4."""

    takes_lambda = True
    multiword = True

    @cached_property
    def _strengths(self) -> Strengths:
        expression = "cs"
        if (weight := self.method.lambda_) is not None:
            expression = f"pow(necessity, {weight:f}) * pow(sufficiency, 1 - {weight:f})"
        return Strengths(self.db, expression, self.multiword)

    def strength(self, causes: np.ndarray, effects: np.ndarray) -> np.ndarray:
        return self._strengths.of(causes, effects)


class WordStrength(CausalStrength):
    """The same over single words, with the marginals of a build without multiword events."""

    multiword = False

    def events(self, sentences: Sentences) -> pl.DataFrame:
        return super().events(sentences).filter(kind="word")


class Luo(WordStrength):
    """The sum of CS over the number of known words in both sentences."""

    def divisor(self, causes: pl.DataFrame, effects: pl.DataFrame, texts: int) -> np.ndarray:
        return sizes(causes.drop_nulls("id"), texts) + sizes(effects.drop_nulls("id"), texts)
