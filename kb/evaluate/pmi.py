"""The baselines of Table 1: how often two words stand near each other in plain text."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from kb.arrays import KeyIndex
from kb.errors import KbError
from kb.extract.text.vocabulary import STAND_INS, Vocabulary
from kb.extract.text.words import is_digit, is_letter, split_lines
from kb.scoring.crossing import sizes, summed
from kb.scoring.strengths import pair_keys
from kb.sources import ReadOptions, find_sources, read


def _keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number for each pair of lemmas. An odd factor mixes them, and keeps them distinct."""
    return pair_keys(first, second).view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)


def corpus_texts(paths: Sequence[str]) -> Iterator[pl.Series]:
    with tempfile.TemporaryDirectory(prefix="kb-") as spool:
        for source in find_sources(paths, ReadOptions(), Path(spool)).sources:
            yield from (batch.documents["text"] for batch in read(source, ReadOptions()))


class WindowCounts:
    """How often each effect word comes at most so many words after each cause word.

    Only the pairs that the sentences need are counted, so memory does not grow with the corpus.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        causes: pl.DataFrame,
        effects: pl.DataFrame,
        windows: Sequence[int],
    ) -> None:
        """The frames hold the sentences' single words, as `text` (the place) and `event`."""
        self._vocabulary = vocabulary
        self._causes, self._effects = self._lemmas(causes), self._lemmas(effects)
        pairs = self._causes.join(self._effects, on="text").select("id", "id_right").unique()
        self._index = KeyIndex(_keys(*pairs.to_numpy().T))
        self._wanted = np.zeros(len(vocabulary), bool)
        self._wanted[pairs.to_numpy()] = True
        self._wanted[:STAND_INS] = False
        self._words = np.zeros(len(vocabulary), np.int64)
        self._near = {window: np.zeros(len(pairs)) for window in windows}

    def _lemmas(self, events: pl.DataFrame) -> pl.DataFrame:
        words = events["event"].str.strip_prefix("not ").to_list()
        forms, word = self._vocabulary.forms_of(words)
        ids = np.zeros(len(words), np.int64)
        ids[word] = self._vocabulary.lemma[forms]
        return events.select("text").with_columns(id=ids)

    def add(self, texts: pl.Series) -> None:
        words, document = split_lines(texts.to_list())
        initial = words.folded[words.start]
        is_word = is_letter(initial) | is_digit(initial)
        lemma = self._vocabulary.lemma[self._vocabulary.look_up(words)[is_word]]
        self._words += np.bincount(lemma, minlength=len(self._words))
        widest, at = max(self._near), np.flatnonzero(self._wanted[lemma])
        # Documents are set apart, so that no window spans two.
        lemma, place = lemma[at], at + document[is_word][at] * widest
        for step in range(1, widest + 1):
            gap = place[step:] - place[:-step]
            near = np.flatnonzero(gap <= widest)
            pair = self._index.find(_keys(lemma[near], lemma[near + step]))
            pair, gap = pair[pair >= 0], gap[near[pair >= 0]]
            for window, counts in self._near.items():
                counts += np.bincount(pair[gap <= window], minlength=len(counts))

    def scores(self, window: int, texts: int) -> np.ndarray:
        """The mean PMI of each text's pairs. A pair no commoner than chance counts as 0."""
        if not (total := self._words.sum()):
            raise KbError("The corpus holds no words. Give --corpus a file of English text.")

        def pmi(cause: np.ndarray, effect: np.ndarray) -> np.ndarray:
            seen = self._near[window][self._index.find(_keys(cause, effect))]
            expected = np.maximum(self._words[cause] * self._words[effect], 1) / total * window
            return np.log2(np.maximum(seen / expected, 1))

        pairs = sizes(self._causes, texts) * sizes(self._effects, texts)
        return summed(self._causes, self._effects, texts, pmi) / np.maximum(pairs, 1)
