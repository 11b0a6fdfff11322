"""What a guard lists: words, tags such as NOUN, senses such as noun.state, and ^ for an edge."""

from collections.abc import Sequence

import numpy as np

from kb.extract.text.grammar import Word
from kb.extract.text.tags import VERBS, Tag
from kb.extract.text.tokens import Tokens
from kb.extract.text.vocabulary import EDGE, SENSE_PREFIX, Vocabulary
from kb.spelling import fold

SENTENCE_EDGE = "^"


def _is_verb(tokens: Tokens, at: np.ndarray) -> np.ndarray:
    """After a cue's "to", where taggers see too many: "due to arrive", not "due to wear"."""
    vocabulary, form = tokens.vocabulary, tokens.form[at]
    infinitive = tokens.is_a(at, Tag.INFINITIVE)
    never_noun = infinitive & ~vocabulary.may_be_noun[form]
    # "Due to open the fair".
    has_object = infinitive & tokens.is_a(at + 1, Tag.DETERMINER, Tag.PRONOUN)
    # "Is due to land at noon", but "was due to rain on Monday".
    at_a_time = tokens.is_a(at + 1, Word.CIRCUMSTANCE) & tokens.is_a(at + 2, Word.TIME, Tag.NUMBER)
    dated = at_a_time | tokens.is_a(at + 1, Word.TIME, Tag.NUMBER)
    before_cue = tokens.past_adverbs(at - len(["is", "due", "to"]))
    scheduled = dated & tokens.is_a(before_cue, Word.COPULA) & ~vocabulary.is_condition[form]
    return vocabulary.may_be_verb[form] & (never_noun | has_object | scheduled)


def _is_attribute(tokens: Tokens, at: np.ndarray) -> np.ndarray:
    """An adjective that needs a noun after it: "genetic causes", not "being ill causes"."""
    adjective = tokens.is_a(at, Tag.ADJECTIVE) & ~tokens.vocabulary.may_be_noun[tokens.form[at]]
    return adjective & ~tokens.is_a(tokens.past_adverbs(at - 1), *VERBS)


_TESTS = {"VERB": _is_verb, "ATTRIBUTE": _is_attribute}
# What a guard may name in capitals.
KINDS = (*Tag.__members__, *_TESTS)


def plain_words(items: Sequence[str]) -> list[str]:
    """The items that are words, and not tags, senses or the edge."""
    special = (*KINDS, SENTENCE_EDGE)
    return [fold(i) for i in items if i not in special and not i.startswith(SENSE_PREFIX)]


class WordSet:
    def __init__(self, items: Sequence[str], inflected: bool, vocabulary: Vocabulary) -> None:
        self._tags = np.array([tag.name in items for tag in Tag])
        self._tests = [test for name, test in _TESTS.items() if name in items]
        words = plain_words(items)
        # True if the set can be written out, as the prefilter needs it.
        self.only_words = len(words) == len(items)
        # Which forms of the vocabulary are in it.
        self.forms = vocabulary.among(words, inflected)
        if senses := [item for item in items if item.startswith(SENSE_PREFIX)]:
            self.forms |= vocabulary.of_senses(senses)
        self.forms[EDGE] = SENTENCE_EDGE in items

    def holds(self, tokens: Tokens, at: np.ndarray) -> np.ndarray:
        held = self.forms[tokens.form[at]] | self._tags[tokens.tag[at]]
        for test in self._tests:
            held |= test(tokens, at)
        return held
