"""What either way of filling slots gives, and the paper's way."""

from dataclasses import dataclass

import numpy as np

from kb.extract.columns import Places
from kb.extract.cues import Matches, Rules
from kb.extract.tags import Tag
from kb.extract.tokens import Tokens

POLARITIES = ("asserted", "denied", "prevented")
ASSERTED, DENIED, PREVENTED = range(3)


@dataclass
class Slots:
    """For each cue, its two slots as ranges of tokens. An empty one means no statement."""

    left_start: np.ndarray
    left_end: np.ndarray
    right_start: np.ndarray
    right_end: np.ndarray
    cause_on_right: np.ndarray
    polarity: np.ndarray
    hedged: np.ndarray
    # Tokens that belong to cues, and so are not events.
    silent: np.ndarray

    def shorten(self, tokens: Tokens, words: int) -> None:
        """Keep of each slot the words that are nearest to the other, without marks at its ends."""
        is_word = ~tokens.tagged(Tag.MARK)
        places = np.append(np.flatnonzero(is_word), len(tokens) - 1)
        first, last = np.searchsorted(places, [self.left_start, self.left_end])
        self.left_start = places.take(np.maximum(first, last - words), mode="clip")
        self.left_end = np.where(last > first, places[last - 1] + 1, 0)
        first, last = np.searchsorted(places, [self.right_start, self.right_end])
        self.right_start = places.take(first, mode="clip")
        last = np.minimum(last, first + words)
        self.right_end = np.where(last > first, places[last - 1] + 1, 0)


def literal_slots(tokens: Tokens, found: Matches, rules: Rules) -> Slots:
    """Each slot runs from the template's words to the sentence's edge. A negated cue is denied."""
    first, last = tokens.edges.last(found.start) + 1, tokens.edges.next(found.start)
    trailing, has_left = rules.trailing[found.rule], rules.has_left[found.rule]
    inner_is_left = rules.inner_is_left[found.rule]
    before = Places(~tokens.tagged(Tag.ADVERB) | tokens["negators"]).last(found.start - 1)
    denied = tokens["negators"][before]
    silent = np.zeros(len(tokens), bool)
    silent[before[denied]] = True
    return Slots(
        left_start=np.where(has_left, first, found.end),
        left_end=np.where(trailing | inner_is_left, found.divider_start, found.start),
        right_start=found.divider_end,
        right_end=np.where(trailing, found.start, last),
        cause_on_right=rules.cause_on_right[found.rule],
        polarity=np.where(
            denied, DENIED, np.where(rules.prevents[found.rule], PREVENTED, ASSERTED)
        ),
        hedged=tokens["hedges"][found.start - 1],
        silent=silent,
    )
