"""Sentence scores from the pair counts: equation 4 of Sasaki et al., and Luo et al.'s form."""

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


class CausalStrength(Scorer):
    """The mean CS of all pairs of events. An unknown event counts, with a strength of 0."""

    takes_lambda = True
    multiword = True

    def expression(self) -> str:
        """A pair's strength, in SQL over the view's columns."""
        if (weight := self.method.lambda_) is None:
            return "cs"
        return f"pow(necessity, {weight:f}) * pow(sufficiency, 1 - {weight:f})"

    @cached_property
    def strengths(self) -> Strengths:
        return self.engine.strengths(self.expression(), self.multiword)

    @cached_property
    def skipped(self) -> list[str]:
        """The words that are left out of every sentence."""
        if not self.method.skip_frequent:
            return []
        rows = self.engine.db.execute(
            "SELECT text, (as_cause_of_words + as_effect_of_words) / 2.0 / total AS share "
            "FROM events, totals WHERE kind = 'word' AND NOT multiword AND total > 0 "
            "ORDER BY share DESC, text LIMIT ?",
            (FREQUENT_WORDS,),
        )
        shares = dict(rows)
        return list(shares) if sum(shares.values()) <= _FILLER_SHARE else []

    def events(self, sentences: Sentences) -> pl.DataFrame:
        events = sentences.events
        if self.skipped:
            events = events.filter(~pl.col("event").is_in(self.skipped))
        return events if self.multiword else events.filter(kind="word")

    def divisor(self, causes: pl.DataFrame, effects: pl.DataFrame, texts: int) -> np.ndarray:
        return sizes(causes, texts) * sizes(effects, texts)

    def scores(self, causes: Sentences, effects: Sentences) -> np.ndarray:
        texts, left, right = len(causes), self.events(causes), self.events(effects)
        known = left.drop_nulls("id"), right.drop_nulls("id")
        return np.divide(
            summed(*known, texts, self.strengths.of),
            self.divisor(left, right, texts),
            out=np.full(texts, np.nan),
            where=sizes(known[0], texts) * sizes(known[1], texts) > 0,
        )

    def pairs(self, cause: Sentences, effect: Sentences) -> list[EventPair]:
        left, right = (self.events(s).select("event", "id").drop_nulls() for s in (cause, effect))
        pairs = left.join(right, how="cross", maintain_order="left_right")
        strength = self.strengths.of(pairs["id"].to_numpy(), pairs["id_right"].to_numpy())
        pairs = pairs.select("event", "event_right").with_columns(strength=strength)
        seen = pairs.filter(strength > 0).sort("strength", descending=True, maintain_order=True)
        return [EventPair(*row) for row in seen.rows()]


class WordStrength(CausalStrength):
    """The same over single words, with the marginals of a build without multiword events."""

    multiword = False


class Luo(WordStrength):
    """The sum of CS over the number of known words in both sentences."""

    def divisor(self, causes: pl.DataFrame, effects: pl.DataFrame, texts: int) -> np.ndarray:
        return sizes(causes.drop_nulls("id"), texts) + sizes(effects.drop_nulls("id"), texts)
