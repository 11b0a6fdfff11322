"""The closed classes of English words that rules name."""

import tomllib
from enum import StrEnum, auto
from functools import cache

from kb.resources import DATA


class Word(StrEnum):
    """data/grammar.toml lists the words of each class, and says what it is for."""

    ABBREVIATION = auto()
    TITLE = auto()
    NUMERIC_ABBREVIATION = auto()
    TERMINAL = auto()
    QUESTION_MARK = auto()
    IGNORED = auto()
    OPENING_BRACKET = auto()
    CLOSING_BRACKET = auto()
    COMMA = auto()
    COLON = auto()
    BULLET = auto()
    COPULA = auto()
    AUXILIARY = auto()
    NEGATOR = auto()
    FAILING = auto()
    LIMITER = auto()
    NOTHING = auto()
    HEDGE = auto()
    FILLER = auto()
    ASIDE = auto()
    CATENATIVE = auto()
    FINDING = auto()
    UNKNOWN = auto()
    MODIFIER = auto()
    PARTITIVE = auto()
    POINTER = auto()
    SHELL_NOUN = auto()
    RELATIVE = auto()
    CONTRAST = auto()
    CONDITION = auto()
    BELIEF = auto()
    DOUBT = auto()
    INQUIRY = auto()
    CIRCUMSTANCE = auto()
    TIME = auto()
    ALTERNATIVE = auto()
    REJECTER = auto()
    DESPITE = auto()
    DEFINITE = auto()
    AS = auto()
    THAN = auto()
    OF = auto()
    TO = auto()
    IT = auto()
    THAT = auto()
    WHETHER = auto()
    PARTICLE = auto()
    MOTION = auto()
    DIRECTION = auto()
    POSSESSIVE = auto()
    REFLEXIVE = auto()

    @property
    def listed(self) -> list[str]:
        return word_lists()[self]


@cache
def word_lists() -> dict[str, list[str]]:
    return tomllib.loads((DATA / "grammar.toml").read_text("utf-8"))
