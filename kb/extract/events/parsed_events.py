"""The larger events that only a parse can tell."""

import numpy as np
import polars as pl

from kb.arrays import following
from kb.extract.events.mentions import Mentions
from kb.extract.text.parse import Parse
from kb.extract.text.tags import VERBS, Tag


def larger_events(parse: Parse, words: Mentions, predicates: Mentions) -> list[Mentions]:
    """Noun phrases ("fuel pump"), and predicates with an argument ("stain come out")."""
    size, heads = len(parse.tokens), parse.heads
    word = np.full(size, -1)
    word[words.first] = np.arange(len(words.first))
    is_word, noun = word >= 0, parse.tokens.tagged(Tag.NOUN)

    modifier = parse.are("compound") & is_word & following(is_word & noun)
    first = np.flatnonzero(modifier & ~following(modifier))
    text = words.text.gather(word[first]) + " " + words.text.gather(word[first + 1])
    phrases = Mentions(first, first + 1, text)

    # A verb stands for the longest predicate that it opens.
    verbs = pl.concat([words.text, predicates.text])
    verb, verb_last = word.copy(), np.arange(size)
    verb[predicates.first] = len(words.first) + np.arange(len(predicates.first))
    verb_last[predicates.first] = predicates.last
    has_object = np.zeros(size, bool)
    has_object[heads[parse.are("dobj")]] = True
    free = is_word & noun & (verb[heads] >= 0) & VERBS[parse.tokens.tag[heads]]
    # The object of "take a seat" is in the predicate already.
    free &= ~((verb_last[heads] == np.arange(size)) & (verb_last[heads] > heads))

    def with_argument(argument: np.ndarray, order: int) -> Mentions:
        at = np.flatnonzero(argument & free)
        parts = [words.text.gather(word[at]), verbs.gather(verb[heads[at]])][::order]
        ends = np.minimum(at, heads[at]), np.maximum(at, verb_last[heads[at]])
        return Mentions(*ends, parts[0] + " " + parts[1])

    subjects = with_argument(parse.are("nsubj") & ~has_object[heads], 1)
    return [phrases, subjects, with_argument(parse.are("dobj", "nsubjpass"), -1)]
