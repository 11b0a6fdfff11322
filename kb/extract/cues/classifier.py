"""The guard `learned`: whether "as", "since" or "following" gives a cause, by the words around it.

It is a logistic regression over hashed clues. docs/data.md says how its weights are made.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from kb.arrays import hashed
from kb.extract.text.grammar import Word
from kb.extract.text.tags import VERBS, Tag
from kb.extract.text.tokens import NOWHERE, Tokens
from kb.extract.text.vocabulary import EDGE, UNKNOWN_WORD, bundled_forms
from kb.resources import DATA

CUE_WEIGHTS = DATA / "cue-classifier.npz"
CLUE_BITS = 16
# The words this near to the cue are clues wherever they stand.
_WINDOW = 9


@cache
def _weights() -> np.ndarray:
    with np.load(CUE_WEIGHTS) as arrays:
        return arrays["weights"]


def is_causal(tokens: Tokens, cue: np.ndarray) -> np.ndarray:
    """The weights hold the threshold too, so a positive sum decides."""
    return _weights().take(clues(tokens, cue)).sum(axis=1) > 0


def clues(tokens: Tokens, cue: np.ndarray) -> np.ndarray:
    """For each cue, a row of places among the weights."""
    vocabulary = tokens.vocabulary
    start, end = tokens.sentence_start(cue), tokens.sentence_end(cue)

    def in_sentence(at: np.ndarray) -> np.ndarray:
        return np.where((at >= start) & (at < end), at, NOWHERE)

    def word(at: np.ndarray) -> np.ndarray:
        """The weights know nothing of a preset's own words."""
        form = tokens.form[in_sentence(at)]
        return np.where(form < len(bundled_forms()), form, UNKNOWN_WORD)

    def lemma(at: np.ndarray) -> np.ndarray:
        return vocabulary.lemma[word(at)]

    def tag(at: np.ndarray) -> np.ndarray:
        return tokens.tag[in_sentence(at)]

    def sense(at: np.ndarray) -> np.ndarray:
        return vocabulary.sense_number[word(at)]

    finites, verbs = tokens.find(Tag.FINITE), tokens.find(*VERBS)
    # "It closed as the oven HAD FAILED": the verb of the cue's clause, and its main word.
    verb = finites.next(cue + 1)
    predicate = tokens.find_other_than(Word.AUXILIARY, Word.NEGATOR, Tag.ADVERB).next(verb)
    noun = tokens.find(Tag.NOUN, Tag.PRONOUN).next(cue + 1)
    noun = tokens.find_other_than(Tag.NOUN).next(noun + 1) - 1
    # The verb of the other clause, which may come before or after.
    fronted = ~verbs.within(start, cue)
    other = np.where(fronted, finites.next(predicate + 1), finites.last(cue - 1))
    other_predicate = np.where(fronted, verbs.next(other), verbs.last(cue - 1))
    negated = tokens.find(Word.NEGATOR).within(cue, np.minimum(predicate, end))
    other_negated = tokens.find(Word.NEGATOR, Word.FAILING).within(start, cue)

    own = [
        (),
        (fronted,),
        (word(cue - 1),),
        (word(cue + 1),),
        (tag(cue - 2), tag(cue - 1)),
        (tag(cue + 1), tag(cue + 2)),
        (fronted, word(verb)),
        (word(verb), tag(predicate)),
        (vocabulary.shape[word(verb)],),
        (tag(predicate), predicate == verb),
        (lemma(predicate),),
        (np.clip(np.minimum(verb, end) - cue, 0, _WINDOW), verb < end),
        (lemma(noun),),
        (sense(noun),),
        (negated,),
        (other_negated,),
        (word(other),),
        (word(other), tag(other_predicate)),
        (lemma(other_predicate),),
        (vocabulary.shape[word(other)], vocabulary.shape[word(verb)]),
    ]
    # What is learned of "as" also serves "since".
    shared = [
        (lemma(predicate),),
        (lemma(other_predicate),),
        (word(verb),),
        (lemma(noun),),
        (negated,),
    ]
    placed = hashed([*((word(cue), *parts) for parts in own), *shared], CLUE_BITS)
    near = [lemma(cue + step) for step in range(-_WINDOW, _WINDOW + 1)]
    return np.stack([*placed, *_nearby(word(cue), near)], axis=1)


def _nearby(cue: np.ndarray, lemmas: list[np.ndarray]) -> Iterator[np.ndarray]:
    """A word is the same clue at any distance on its side. Weight 0 is for no word, and stays 0."""
    for place, lemma in enumerate(lemmas):
        if place != _WINDOW:
            [clue] = hashed([(cue, np.full(len(cue), place < _WINDOW), lemma)], CLUE_BITS)
            yield np.where(lemma == EDGE, 0, clue)
