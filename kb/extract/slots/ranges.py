"""What any way of filling slots gives."""

from dataclasses import dataclass

import numpy as np

from kb.extract.text.tags import Tag
from kb.extract.text.tokens import Tokens


@dataclass
class Ranges:
    """A range of tokens for each cue. The end is not included."""

    start: np.ndarray
    end: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> "Ranges":
        return Ranges(self.start[chosen], self.end[chosen])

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
    # For each token: it belongs to a cue, and so is no event.
    silent: np.ndarray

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
        right = in_tokens(Ranges(right.start, np.minimum(right.end, right.start + most_words)))
        return left.replaced(self.cause_on_right, right), right.replaced(self.cause_on_right, left)
