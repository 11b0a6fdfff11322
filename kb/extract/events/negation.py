"""Which words a negator turns into "not" events."""

import numpy as np

from kb.arrays import Positions, cover, following, previous
from kb.extract.text.grammar import Word
from kb.extract.text.tags import VERBS, Tag
from kb.extract.text.tokens import Tokens

# No predicate with its object is longer, and the limit keeps long sentences linear.
_LONGEST_NEGATION = 12


def under_negation(tokens: Tokens, silent: np.ndarray) -> np.ndarray:
    """A negator governs the next predicate or noun, with its object: "did not wear a helmet"."""
    negator = np.flatnonzero(tokens.negates & ~silent)
    # "Not have been able to START", "not want to STAY".
    catenative = tokens.are(Word.CATENATIVE, Word.ASPECT) & following(tokens.are(Word.TO))
    passed = tokens.are(Word.AUXILIARY, Word.TO, Tag.ADVERB) | catenative
    head = Positions(~passed | silent).next(negator + 1)

    # "Not wear a helmet or gloves", "not start or stop".
    inside = tokens.in_noun_phrase | tokens.are(Tag.ADVERB, Tag.PARTICLE, Word.ALTERNATIVE)
    inside |= previous(tokens.are(Word.ALTERNATIVE)) & ~tokens.are(Tag.MARK)
    end = Positions(~inside | silent).next(head + 1)
    # As a subject, "no rain" negates its verb too.
    is_subject = tokens.is_a(negator, Word.NOTHING)
    is_subject &= ~tokens.is_a(negator - 1, *VERBS, Tag.PREPOSITION)
    end = np.where(is_subject & tokens.is_a(end, Tag.FINITE), end + 1, end)
    # "It did not, and": nothing is left to negate.
    end = np.where(tokens.is_a(head, Tag.MARK, Tag.COORDINATOR) | silent[head], head, end)
    negated = cover(len(tokens), negator, np.minimum(end, negator + _LONGEST_NEGATION))
    return negated ^ _lacking(tokens, silent)


def _lacking(tokens: Tokens, silent: np.ndarray) -> np.ndarray:
    """The phrase after "lack of" or "lacked". "No lack of rain" is rain again."""
    lack_of = tokens.are(Word.OF) & previous(tokens.are(Word.SCARCITY))
    start = np.flatnonzero((lack_of | tokens.are(Word.LACKING)) & ~silent) + 1
    # "Lack of food and water", "lack of running water".
    second_item = tokens.are(Tag.COORDINATOR) & following(tokens.are(Tag.NOUN))
    end = Positions(~(tokens.in_noun_phrase | second_item) | silent).next(start + 1)
    end = np.minimum(np.minimum(end, start + _LONGEST_NEGATION), tokens.sentence_end(start - 1))
    return cover(len(tokens), start, end)
