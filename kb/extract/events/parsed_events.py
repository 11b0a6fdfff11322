"""The larger events that only a parse can tell."""

import numpy as np
import polars as pl

from kb.arrays import following, marking
from kb.extract.events.mentions import Mentions
from kb.extract.text.parse import Parse
from kb.extract.text.tags import VERBS, Tag

_NO_MENTION = -1


def larger_events(parse: Parse, words: Mentions, predicates: Mentions) -> list[Mentions]:
    """Noun phrases ("fuel pump"), and predicates with an argument ("stain come out")."""
    # For each token, its place among the words.
    word = np.full(len(parse.tokens), _NO_MENTION)
    word[words.first] = np.arange(len(words.first))
    return [_noun_phrases(parse, words, word), *_with_arguments(parse, words, word, predicates)]


def _noun_phrases(parse: Parse, words: Mentions, word: np.ndarray) -> Mentions:
    """The last two words of "aircraft fuel pump"."""
    is_word = word != _NO_MENTION
    modifier = parse.are("compound") & is_word & following(is_word & parse.tokens.are(Tag.NOUN))
    first = np.flatnonzero(modifier & ~following(modifier))
    text = words.text.gather(word[first]) + " " + words.text.gather(word[first + 1])
    return Mentions.of(first, first + 1, text)


def _with_arguments(
    parse: Parse, words: Mentions, word: np.ndarray, predicates: Mentions
) -> tuple[Mentions, Mentions]:
    """A verb with its object, as "bleach shirt", or if it has none, with its subject."""
    tokens, heads, places = parse.tokens, parse.heads, np.arange(len(parse.tokens))
    # A verb stands for the longest predicate that it opens.
    verbs = pl.concat([words.text, predicates.text])
    verb, verb_last = word.copy(), places.copy()
    verb[predicates.first] = len(words.first) + np.arange(len(predicates.first))
    verb_last[predicates.first] = predicates.last

    argument = (word != _NO_MENTION) & tokens.are(Tag.NOUN)
    argument &= (verb[heads] != _NO_MENTION) & tokens.is_a(heads, *VERBS)
    # The object of "take a seat" is in the predicate already.
    argument &= ~((verb_last[heads] == places) & (places > heads))

    def joined(chosen: np.ndarray, noun_first: bool) -> Mentions:
        at = np.flatnonzero(chosen & argument)
        noun, predicate = words.text.gather(word[at]), verbs.gather(verb[heads[at]])
        text = noun + " " + predicate if noun_first else predicate + " " + noun
        return Mentions.of(
            np.minimum(at, heads[at]), np.maximum(at, verb_last[heads[at]]), text, may_head=False
        )

    has_object = marking(len(tokens), heads[parse.are("dobj")])
    subjects = joined(parse.are("nsubj") & ~has_object[heads], noun_first=True)
    return subjects, joined(parse.are("dobj", "nsubjpass"), noun_first=False)
