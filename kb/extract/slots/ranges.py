"""What either way of filling slots gives, and the paper's way."""

from dataclasses import dataclass

import numpy as np

from kb.arrays import Positions, cover
from kb.extract.cues.matches import Matches
from kb.extract.polarity import ASSERTED, DENIED, PREVENTED
from kb.extract.text.tags import Tag
from kb.extract.text.tokens import Tokens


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

    def ranges(self, tokens: Tokens, words: int) -> tuple[np.ndarray, np.ndarray]:
        """Starts and ends, causes above effects, cut to the words nearest to the other slot."""
        places = np.append(np.flatnonzero(~tokens.tagged(Tag.MARK)), len(tokens) - 1)
        first = np.searchsorted(places, [self.left_start, self.right_start])
        stop = np.searchsorted(places, [self.left_end, self.right_end])
        both = (stop > first).all(axis=0)
        first[0], stop[1] = (
            np.maximum(first[0], stop[0] - words),
            np.minimum(stop[1], first[1] + words),
        )
        start, end = places.take(first, mode="clip"), (places[stop - 1] + 1) * both
        swap = self.cause_on_right
        return np.where(swap, start[::-1], start), np.where(swap, end[::-1], end)


def literal_slots(tokens: Tokens, found: Matches) -> Slots:
    """Each slot runs from the template's words to the sentence's edge. A negated cue is denied."""
    first, last = tokens.edges.last(found.start) + 1, tokens.edges.next(found.start)
    trailing = found.trait("trailing")
    before = Positions(~tokens.tagged(Tag.ADVERB) | tokens["negators"]).last(found.start - 1)
    denied = tokens["negators"][before]
    return Slots(
        left_start=np.where(found.trait("has_left"), first, found.end),
        left_end=np.where(
            trailing | found.trait("inner_is_left"), found.divider_start, found.start
        ),
        right_start=found.divider_end,
        right_end=np.where(trailing, found.start, last),
        cause_on_right=found.trait("cause_on_right"),
        polarity=np.select([denied, found.trait("prevents")], [DENIED, PREVENTED], ASSERTED),
        hedged=tokens["hedges"][found.start - 1],
        silent=cover(len(tokens), before, (before + 1) * denied),
    )
