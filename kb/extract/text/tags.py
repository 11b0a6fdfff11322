"""The word classes that both analyzers speak."""

from enum import IntEnum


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


VERBS = (Tag.FINITE, Tag.INFINITIVE, Tag.GERUND, Tag.PARTICIPLE)
NOMINALS = (Tag.NOUN, Tag.PRONOUN, Tag.NUMBER)
NOUN_PHRASE = (*NOMINALS, Tag.DETERMINER, Tag.ADJECTIVE)
