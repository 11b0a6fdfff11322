"""What any way of filling slots gives."""

from dataclasses import dataclass

import numpy as np

from kb.extract.text.grammar import Word
from kb.extract.text.tags import Tag
from kb.extract.text.tokens import Tokens


@dataclass
class Ranges:
    """A range of tokens for each cue. The end is not included."""

    start: np.ndarray
    end: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> "Ranges":
        return Ranges(self.start[chosen], self.end[chosen])

    def __add__(self, other: "Ranges") -> "Ranges":
        return Ranges(np.append(self.start, other.start), np.append(self.end, other.end))

    @property
    def is_empty(self) -> np.ndarray:
        return self.end <= self.start

    def replaced(self, where: np.ndarray, other: "Ranges") -> "Ranges":
        return Ranges(
            np.where(where, other.start, self.start), np.where(where, other.end, self.end)
        )


@dataclass
class Slots:
    """For each cue, the slot that comes first in the text, and the one that comes last."""

    left: Ranges
    right: Ranges
    cause_on_right: np.ndarray
    polarity: np.ndarray
    hedged: np.ndarray
    # The last slot is a phrase, so commas in it part the items of a list.
    may_list: np.ndarray
    # For each token: it belongs to a cue, and so is no event.
    silent: np.ndarray

    def __add__(self, other: "Slots") -> "Slots":
        return Slots(
            self.left + other.left,
            self.right + other.right,
            np.append(self.cause_on_right, other.cause_on_right),
            np.append(self.polarity, other.polarity),
            np.append(self.hedged, other.hedged),
            np.append(self.may_list, other.may_list),
            self.silent | other.silent,
        )

    def causes_and_effects(self, tokens: Tokens, most_words: int) -> tuple[Ranges, Ranges]:
        """Without marks at either end, and cut to the words nearest to the other slot."""
        words = np.append(np.flatnonzero(~tokens.are(Tag.MARK)), len(tokens) - 1)

        def in_words(slot: Ranges) -> Ranges:
            return Ranges(np.searchsorted(words, slot.start), np.searchsorted(words, slot.end))

        def in_tokens(slot: Ranges) -> Ranges:
            start = words.take(slot.start, mode="clip")
            return Ranges(start, np.where(slot.is_empty, start, words[slot.end - 1] + 1))

        left, right = in_words(self.left), in_words(self.right)
        left = in_tokens(Ranges(np.maximum(left.start, left.end - most_words), left.end))
        # "Frost, weak seed, heavy rain in the hills, and slugs" may be twice as long.
        commas = tokens.find(Word.COMMA)
        is_list = commas.within(commas.next(self.right.start) + 1, self.right.end) & self.may_list
        most = np.where(is_list, 2 * most_words, most_words)
        right = in_tokens(Ranges(right.start, np.minimum(right.end, right.start + most)))
        return left.replaced(self.cause_on_right, right), right.replaced(self.cause_on_right, left)
