"""Causal pairs, and their words' places in a space."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from kb.errors import KbError
from kb.resources import DATA
from kb.sources import find_column, read_table
from kb.vectors.load import load_space
from kb.vectors.space import Space, spellings

Pair = tuple[str, str]

WORDNET_CAUSES = DATA / "wordnet-causes.tsv"
PARTS_OF_SPEECH = DATA / "parts-of-speech.tsv"
MIN_PAIRS, MAX_PAIRS = 5, 2000

_COLUMNS = ("cause", "effect")
_UNLISTED = "unlisted"


@dataclass(frozen=True)
class PlacedPairs:
    space: Space
    # A line for each usable pair: its cause's row in the space, then its effect's.
    rows: np.ndarray
    # How many of the given pairs were not usable, by reason.
    left_out: dict[str, int]
    # For the rows in pairs: the word, and its part of speech.
    words: dict[int, str]
    parts: dict[int, str]
    # All the rows of each of those parts of speech.
    pools: dict[str, np.ndarray]

    def vectors(self) -> np.ndarray:
        """The matrix of causes and the matrix of effects."""
        return self.space.matrix[self.rows.T].astype(float)

    def candidates(self, effect: int, but: int) -> np.ndarray:
        pool = self.pools[self.parts[effect]]
        return pool[pool != but]

    def effect_parts(self) -> set[str]:
        return {self.parts[effect] for effect in self.rows[:, 1]}

    def names(self) -> dict[int, str]:
        """A word for each row. Of several, one from a pair is best, then one from WordNet."""
        listed = _parts_of_speech()
        worst_first = sorted(self.space.rows, key=lambda word: (word in listed, -len(word)))
        return {self.space.rows[word]: word for word in worst_first} | self.words


def wordnet_pairs() -> list[Pair]:
    return pl.read_csv(WORDNET_CAUSES, separator="\t", columns=list(_COLUMNS)).rows()


def read_pairs(path: str | Path) -> list[Pair]:
    """The `cause` and `effect` columns of any table."""
    pairs: list[Pair] = []
    for table in read_table(str(path), expected=_COLUMNS):
        try:
            columns = [find_column(name, table.columns) for name in _COLUMNS]
        except KbError as error:
            raise KbError(
                f"{path} needs one column called 'cause' and one called 'effect'. "
                "Name them so in a header row."
            ) from error
        pairs += table.select(columns).fill_null("").rows()
        check_size(len(pairs))
    if not pairs:
        raise KbError(f"{path} holds no pairs. Put them under the headers 'cause' and 'effect'.")
    return pairs


def check_size(count: int) -> None:
    if count > MAX_PAIRS:
        raise KbError(f"The experiment takes at most {MAX_PAIRS:,} pairs. Give the strongest.")


def place_pairs(model: str | Path, pairs: Sequence[Pair], also: Iterable[str] = ()) -> PlacedPairs:
    """Load what the pairs and their controls need of a model, and the words in `also`."""
    check_size(len(pairs))
    words = {word for pair in pairs for word in pair}
    parts = set(map(_part_of, words))
    wanted = {word for word, part in _parts_of_speech().items() if part in parts}
    wanted.update(form for word in (*words, *also) for form in spellings(word))
    space = load_space(model, wanted)

    lines: dict[frozenset[int], tuple[int, int]] = {}
    row_words: dict[int, str] = {}
    left_out: Counter[str] = Counter()
    for pair in pairs:
        cause, effect = map(space.find, pair)
        if spellings(pair[0])[0] == spellings(pair[1])[0]:
            left_out["with the same word twice"] += 1
        elif cause is None or effect is None:
            left_out["with a word that has no vector"] += 1
        elif cause == effect:
            left_out["whose words share a vector"] += 1
        elif (line := frozenset((cause, effect))) in lines:
            left_out["on the line of an earlier pair"] += 1
        else:
            lines[line] = cause, effect
            row_words = {cause: pair[0], effect: pair[1]} | row_words

    if len(lines) < MIN_PAIRS:
        raise KbError(
            f"{model} has only {len(lines)} usable pairs of the {len(pairs)}, and {MIN_PAIRS} are "
            f"needed. {describe_left_out(left_out)}Give more pairs, or a model with more words."
        )
    if shared := frozenset.intersection(*lines):
        raise KbError(
            f"Every pair holds {row_words[min(shared)]!r}, so all the lines meet at that word. "
            "Add pairs without it."
        )
    row_parts = {row: _part_of(word) for row, word in row_words.items()}
    rows = np.array(sorted(lines.values()))
    return PlacedPairs(space, rows, dict(left_out), row_words, row_parts, _pools(space, row_parts))


def describe_left_out(left_out: dict[str, int]) -> str:
    reasons = ", ".join(f"{count} {reason}" for reason, count in left_out.items())
    return reasons and f"Left out: {reasons}. "


def _pools(space: Space, row_parts: dict[int, str]) -> dict[str, np.ndarray]:
    listed, sample = _parts_of_speech(), set(space.sample.tolist())
    pools: dict[str, set[int]] = {part: set() for part in sorted(set(row_parts.values()))}
    for row, part in row_parts.items():
        pools[part].add(row)
    for word, row in space.rows.items():
        part = listed.get(word, _UNLISTED)
        if part in pools and (word in listed or row in sample):
            pools[part].add(row)
    return {part: np.array(sorted(rows)) for part, rows in pools.items()}


def _part_of(word: str) -> str:
    return _parts_of_speech().get(spellings(word)[0], _UNLISTED)


@cache
def _parts_of_speech() -> dict[str, str]:
    """Each WordNet word's commonest part of speech: the use that shapes its vector most.

    The analyzer's tags would do, but then every retraining would move the experiment's results.
    """
    return dict(pl.read_csv(PARTS_OF_SPEECH, separator="\t").iter_rows())
