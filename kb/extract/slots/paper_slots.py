"""Filling slots the paper's way: from the template's words to the sentence's edge."""

import numpy as np

from kb.arrays import Positions, marking
from kb.extract.cues.candidates import Candidates
from kb.extract.polarity import ASSERTED, DENIED, PREVENTED
from kb.extract.slots.ranges import Ranges, Slots
from kb.extract.text.grammar import Word
from kb.extract.text.tags import Tag
from kb.extract.text.tokens import Tokens


def paper_slots(tokens: Tokens, cues: Candidates) -> Slots:
    traits = cues.traits
    # "A caused B", or "because A, B", where the first slot lies inside the cue.
    left_start = np.where(traits.has_left, tokens.sentence_start(cues.start), cues.end)
    left_end = np.where(traits.trailing | traits.first_slot_inside, cues.divider_start, cues.start)
    # In "A, B as a consequence", the cue ends the last slot.
    right_end = np.where(traits.trailing, cues.start, tokens.sentence_end(cues.start))

    # "Rain did not often cause floods."
    before = Positions(~tokens.are(Tag.ADVERB) | tokens.are(Word.NEGATOR)).last(cues.start - 1)
    denied = tokens.is_a(before, Word.NEGATOR)
    return Slots(
        Ranges(left_start, left_end),
        Ranges(cues.divider_end, right_end),
        cause_on_right=traits.cause_on_right,
        polarity=np.select([denied, traits.prevents], [DENIED, PREVENTED], ASSERTED),
        hedged=tokens.is_a(cues.start - 1, Word.HEDGE),
        may_list=np.zeros(len(cues), bool),
        silent=marking(len(tokens), before[denied]),
    )
