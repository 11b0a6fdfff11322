"""The word classes that both analyzers speak."""

from enum import IntEnum

import numpy as np


class Tag(IntEnum):
    MARK = 0  # punctuation, and whatever fits nowhere else
    NOUN = 1
    PRONOUN = 2
    DETERMINER = 3  # also "my" and the possessive 's
    NUMBER = 4
    ADJECTIVE = 5
    ADVERB = 6
    FINITE = 7  # a verb that can head a clause: "fails", "was", "could"
    INFINITIVE = 8
    GERUND = 9
    PARTICIPLE = 10
    PREPOSITION = 11  # also the "to" of an infinitive
    PARTICLE = 12  # the "up" of "gave it up"
    COORDINATOR = 13
    SUBORDINATOR = 14  # "because", "when", the "that" of "said that"
    RELATIVE = 15  # "which", "who", the "that" of "a valve that leaks"


def tag_set(*tags: Tag) -> np.ndarray:
    """A table that answers, when indexed by tags, which of them are among these."""
    return np.array([tag in tags for tag in Tag])


VERBS = tag_set(Tag.FINITE, Tag.INFINITIVE, Tag.GERUND, Tag.PARTICIPLE)
NOMINALS = tag_set(Tag.NOUN, Tag.PRONOUN, Tag.NUMBER)
NOUN_PHRASE = (Tag.NOUN, Tag.PRONOUN, Tag.NUMBER, Tag.DETERMINER, Tag.ADJECTIVE)
