"""Looking up the event at a token of each slot, for choosing heads."""

import numpy as np

from kb.arrays import Positions
from kb.extract.events.mentions import Mentions
from kb.extract.slots.ranges import Ranges
from kb.extract.text.tokens import Tokens

# An event is given by its place among the mentions, or by this.
NONE = -1
# For each slot, a head's first event and its second.
Head = tuple[np.ndarray, np.ndarray]


def first_that_holds(*choices: tuple[np.ndarray, Head], otherwise: Head) -> Head:
    """For each slot, the head of the first choice whose condition holds."""
    conditions, heads = zip(*choices, strict=True)
    first, second = np.select(conditions, np.array(heads), np.array(otherwise))
    return first, second


class SlotEvents:
    """Each method takes a token for each slot. One outside its slot has no event."""

    def __init__(self, tokens: Tokens, mentions: Mentions, slots: Ranges) -> None:
        self._mentions, self._slots = mentions, slots
        # For each token: the event that is this word alone, and the longest to start or end here.
        self._word, self._starting, self._ending = np.full((3, len(tokens)), NONE, np.int32)
        usable = np.flatnonzero(mentions.may_head)
        size = (mentions.last - mentions.first)[usable]
        words, longest_last = usable[size == 0], usable[np.argsort(size, kind="stable")]
        self._word[mentions.first[words]] = words
        self._starting[mentions.first[longest_last]] = longest_last
        self._ending[mentions.last[longest_last]] = longest_last
        self.is_event = self._word != NONE
        self.opens_multiword = self._starting != self._word

    def inside(self, at: np.ndarray) -> np.ndarray:
        return (at >= self._slots.start) & (at < self._slots.end)

    def word(self, at: np.ndarray) -> np.ndarray:
        return np.where(self.inside(at), self._word[at], NONE)

    def starting(self, at: np.ndarray) -> np.ndarray:
        """The multiword event that starts here, else the word."""
        return self._if_whole(self._starting[at], at)

    def ending(self, at: np.ndarray) -> np.ndarray:
        return self._if_whole(self._ending[at], at)

    def first(self) -> np.ndarray:
        """Each slot's first event, whatever it is."""
        word = self.word(Positions(self.is_event).next(self._slots.start))
        return np.where(
            word != NONE, word, np.searchsorted(self._mentions.first, self._slots.start)
        )

    def alone(self, event: np.ndarray) -> Head:
        return event, np.full(len(event), NONE)

    def _if_whole(self, event: np.ndarray, at: np.ndarray) -> np.ndarray:
        whole = self.inside(self._mentions.first[event]) & self.inside(self._mentions.last[event])
        return np.where((event != NONE) & whole, event, self.word(at))
