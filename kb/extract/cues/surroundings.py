"""The tokens around each candidate that guards look at."""

from functools import cached_property

import numpy as np

from kb.arrays import Positions, following, previous
from kb.extract.cues.candidates import Candidates
from kb.extract.text.grammar import Word
from kb.extract.text.tags import NOMINALS, NOUN_PHRASE, Tag
from kb.extract.text.tokens import NOWHERE, Tokens

# The object's noun may stand this far past its phrase, since "rising" ends it in "a rising tide".
_HEAD_PAST_PHRASE = 2


class Surroundings:
    """Each property has a token for every candidate, or NOWHERE if there is no such word."""

    def __init__(self, tokens: Tokens, found: Candidates) -> None:
        self.tokens, self.found = tokens, found

    @cached_property
    def word_before(self) -> np.ndarray:
        """Adverbs may part a noun cue from its verb: "IS often the cause of"."""
        last = self.found.start - 1
        return np.where(self.found.traits.noun, self.tokens.past_adverbs(last), last)

    @cached_property
    def word_after(self) -> np.ndarray:
        """After the whole of "contributed greatly to"."""
        found = self.found
        return np.where(found.traits.aside_inside, found.divider_end, found.end)

    @cached_property
    def _heads(self) -> Positions:
        """The last of each run of nouns: "fuel PUMP". A search stops at a sentence's edge."""
        noun = self.tokens.are(Tag.NOUN)
        return Positions((noun & ~following(noun)) | self.tokens.edge)

    @cached_property
    def nearest_noun(self) -> np.ndarray:
        """As in "the path by the WOOD leads to"."""
        tokens = self.tokens
        return Positions(tokens.are(Tag.NOUN, Tag.PRONOUN) | tokens.edge).last(self.found.start - 1)

    @cached_property
    def subject(self) -> np.ndarray:
        """As in "the PATH by the wood leads to"."""
        outside = self.tokens.find_other_than(*NOUN_PHRASE, Tag.PREPOSITION)
        phrase_start = outside.last(self.nearest_noun) + 1
        return np.minimum(self._heads.next(phrase_start), self.nearest_noun)

    @cached_property
    def _object_end(self) -> np.ndarray:
        tokens, start = self.tokens, self.word_after
        start = np.where(tokens.is_a(start, Word.COMMA), start + 1, start)
        return tokens.find_other_than(*NOUN_PHRASE, Tag.ADVERB, Word.OF).next(start)

    @cached_property
    def object(self) -> np.ndarray:
        """As in "led to a short CIRCUIT"."""
        head = self._heads.next(self.word_after)
        return np.where(head <= self._object_end + _HEAD_PAST_PHRASE, head, NOWHERE)

    @cached_property
    def complement(self) -> np.ndarray:
        """What follows the object: "made the road SLIPPERY", "so the cook BORROWED"."""
        tokens, cue_end, end = self.tokens, self.word_after, self._object_end
        has_object = tokens.find(*NOMINALS).within(cue_end, end)
        # "Every BACKUP unreadable", whatever its tag.
        has_object |= (
            tokens.is_a(cue_end, Tag.DETERMINER)
            & tokens.vocabulary.may_be_noun[tokens.form[end - 2]]
            & (end - 2 > cue_end)
        )

        # "So the cook in the kitchen borrowed": a phrase may stand before the verb.
        verb = tokens.find_other_than(*NOUN_PHRASE, Tag.ADVERB, Tag.PREPOSITION).next(end)
        next_word = np.where(tokens.is_a(verb, Tag.FINITE), verb, end)
        # "Since the war the town has grown": that verb has a subject of its own.
        article = tokens.are(Tag.DETERMINER, Tag.PRONOUN) & ~tokens.attached
        second_subject = article & previous(tokens.are(Tag.NOUN, Tag.NUMBER))
        two_subjects = Positions(second_subject).within(cue_end + 1, verb)

        # "Made her sick" ends in its complement. "Made the best of it" has none.
        last = end - 1
        usually_adjective = tokens.vocabulary.tag[tokens.form[last]] == Tag.ADJECTIVE
        after_article = tokens.is_a(last - 1, Tag.DETERMINER)
        after_article &= ~tokens.is_a(last - 1, Word.POSSESSIVE)
        adjective = (tokens.is_a(last, Tag.ADJECTIVE) | usually_adjective) & ~after_article
        # Nor has "made the offer less than a day before".
        adjective &= ~(tokens.is_a(last, Word.FEWER, Word.FILLER) & tokens.is_a(end, Word.THAN))
        return np.select(
            [~has_object, adjective, two_subjects], [NOWHERE, last, NOWHERE], next_word
        )
