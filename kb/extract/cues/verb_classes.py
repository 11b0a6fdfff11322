"""A class of verbs, such as the mishaps, and where its members stand among tokens.

A preset lists each member in one of these ways:

    snap            with no object: "the rope snapped", "was snapped"
    strike *        with an object or without
    be caught       after "was", "got", "became" or "felt"
    lose balance    with this word, or a noun of this kind, shortly after it
    not fall love   an idiom that is none of them: "fell in love"
    *               any verb at all
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kb.arrays import Positions, following, marking, previous
from kb.extract.text.grammar import Word
from kb.extract.text.tags import NOUN_PHRASE, VERBS, Tag
from kb.extract.text.tokens import NOWHERE, Tokens
from kb.extract.text.vocabulary import SENSE_PREFIX, Vocabulary
from kb.spelling import fold

ANY = "*"
# "Came into CONTACT", "broke his left LEG": a member's second word is at most this far off.
SECOND_WORD_WITHIN = 4


@dataclass(frozen=True)
class Member:
    verb: str
    second: str | None
    passive: bool
    idiom: bool

    @classmethod
    def of(cls, entry: str) -> "Member | None":
        """None if it is not written in one of the ways above."""
        match [word if word.startswith(SENSE_PREFIX) else fold(word) for word in entry.split()]:
            case ["not", verb, second]:
                return cls(verb, second, passive=False, idiom=True)
            case ["be", participle]:
                return cls(participle, None, passive=True, idiom=False)
            case [verb]:
                return cls(verb, None, passive=False, idiom=False)
            case [verb, second]:
                return cls(verb, second, passive=False, idiom=False)
        return None


class VerbUses:
    """How the words of a row of tokens are used, as far as classes of verbs ask."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens

    def is_verb(self, at: np.ndarray) -> np.ndarray:
        """The tagger is least sure of just these words, so their neighbours decide."""
        tokens = self.tokens
        inflected = tokens.vocabulary.is_inflected_verb[tokens.form[at]]
        usually_noun = tokens.vocabulary.tag[tokens.form[at]] == Tag.NOUN
        # "The fall", "a collapsed lung", "with broken ribs".
        described = tokens.is_a(at - 1, Tag.DETERMINER) & ~tokens.is_a(at - 1, Word.POINTER)
        described |= tokens.is_a(at - 1, Tag.PREPOSITION) & tokens.is_a(at + 1, Tag.NOUN)
        described &= ~tokens.is_a(at, Tag.GERUND, Tag.INFINITIVE) | tokens.is_a(
            at - 1, Word.ARTICLE
        )
        # "Fall protection" has a noun. "The scaffold collapsed" and "to slip and fall" have none.
        past = inflected & ~usually_noun & (tokens.vocabulary.tag[tokens.form[at]] != Tag.GERUND)
        second_infinitive = tokens.is_a(at - 1, Tag.COORDINATOR) & ~inflected
        second_infinitive &= ~tokens.is_a(at + 1, Tag.NOUN)
        return ~described & (tokens.is_a(at, *VERBS) | past | second_infinitive)

    def has_object(self, at: np.ndarray) -> np.ndarray:
        """Not "dropped 3 metres", nor "when it broke the worker fell"."""
        tokens = self.tokens
        end = tokens.find_other_than(*NOUN_PHRASE).next(at + 1)
        named = tokens.find(Tag.NOUN, Tag.PRONOUN).within(at + 1, end)
        is_measure = tokens.is_a(at + 1, Tag.NUMBER, Word.TIME)
        return named & ~is_measure & ~tokens.is_a(end, Tag.FINITE)

    def is_passive(self, at: np.ndarray) -> np.ndarray:
        """As in "was badly burned", "was struck and killed" and "worker struck by"."""
        tokens = self.tokens
        before = tokens.find_other_than(Tag.ADVERB, Word.FILLER).last(at - 1)
        linked = tokens.is_a(before, Word.COPULA, Word.LINKING)
        coordinated = tokens.is_a(before, Tag.COORDINATOR) & ~self.has_object(at)
        coordinated &= tokens.find(Word.COPULA, Word.LINKING).within(tokens.sentence_start(at), at)
        return linked | coordinated | tokens.is_a(at + 1, Word.BY)

    @cached_property
    def main_verbs(self) -> np.ndarray:
        """The verbs that say what happened: not "was", "began to", or one in a relative clause."""
        tokens = self.tokens
        at = np.flatnonzero(tokens.are(Tag.FINITE, Tag.PARTICIPLE) & ~tokens.are(Word.AUXILIARY))
        after_auxiliary = tokens.is_a(tokens.past_adverbs(at - 1), Word.AUXILIARY)
        at = at[(tokens.is_a(at, Tag.FINITE) | after_auxiliary)]
        at = at[
            ~(
                tokens.is_a(at, Word.CATENATIVE, Word.ASPECT)
                & tokens.is_a(at + 1, Word.TO, Tag.GERUND)
            )
        ]
        # "The plank that he used", "the plank he used", "while he worked".
        side_clause = tokens.are(Tag.RELATIVE, Word.MEANWHILE)
        side_clause |= tokens.are(Word.PERSON) & previous(tokens.are(Tag.NOUN))
        earlier = np.maximum(np.append(NOWHERE, at)[:-1], tokens.sentence_start(at))
        return marking(len(tokens), at[~Positions(side_clause).within(earlier, at)])

    @cached_property
    def any_verbs(self) -> np.ndarray:
        """The main verbs, and the gerund of "after touching"."""
        tokens = self.tokens
        gerund = tokens.are(Tag.GERUND) & previous(tokens.are(Tag.PREPOSITION, Tag.SUBORDINATOR))
        return self.main_verbs | (gerund & ~following(tokens.edge))


class VerbClass:
    def __init__(self, entries: Sequence[str], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.is_open = ANY in entries
        self.members = [m for m in map(Member.of, entries) if m and m.verb != ANY]
        plain = [m for m in self.members if not m.passive]
        self._passive = vocabulary.among(m.verb for m in self.members if m.passive)
        self._without_object = vocabulary.verbs_among(m.verb for m in plain if m.second is None)
        self._with_any_object = vocabulary.verbs_among(m.verb for m in plain if m.second == ANY)
        # Which forms of the vocabulary may be the first word of a member.
        self.forms = self._passive | vocabulary.verbs_among(m.verb for m in plain if not m.idiom)
        self._phrases, self._idioms = (
            _Phrases(
                [m for m in plain if m.second not in (None, ANY) and m.idiom == idiom], vocabulary
            )
            for idiom in (False, True)
        )

    def find(self, uses: VerbUses) -> np.ndarray:
        """Which tokens are the first word of a member."""
        tokens = uses.tokens
        at = np.flatnonzero(self.forms.take(tokens.form))
        form = tokens.form[at]
        active = self._with_any_object[form] | self._phrases.found(tokens, at)
        active |= self._without_object[form] & ~uses.has_object(at)
        found = (active & uses.is_verb(at)) | (self._passive[form] & uses.is_passive(at))
        members = marking(len(tokens), at[found & ~self._idioms.found(tokens, at)])
        return members | uses.any_verbs if self.is_open else members


class _Phrases:
    """Members of two words, each pair as one number."""

    def __init__(self, members: list[Member], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        of_words = [m for m in members if not str(m.second).startswith(SENSE_PREFIX)]
        verbs = vocabulary.find([m.verb for m in of_words])
        self._pairs = self._pair(verbs, vocabulary.find([str(m.second) for m in of_words]))
        self._of_senses = [
            (
                vocabulary.verbs_among(m.verb for m in members if m.second == sense),
                vocabulary.of_senses([sense]),
            )
            for sense in {str(m.second) for m in members if m not in of_words}
        ]

    def _pair(self, verb: np.ndarray, second: np.ndarray) -> np.ndarray:
        vocabulary = self._vocabulary
        return vocabulary.verb[verb].astype(np.int64) * len(vocabulary) + vocabulary.event[second]

    def found(self, tokens: Tokens, at: np.ndarray) -> np.ndarray:
        found, going = np.zeros(len(at), bool), np.ones(len(at), bool)
        verb = tokens.form[at]
        for distance in range(1, SECOND_WORD_WITHIN + 1):
            place = np.minimum(at + distance, len(tokens) - 1)
            second = tokens.form[place]
            listed = np.isin(self._pair(verb, second), self._pairs)
            for verbs, nouns in self._of_senses:
                listed |= verbs[verb] & nouns[second] & tokens.is_a(place, Tag.NOUN)
            # "Ran out" and "knocked him down", but not "ran to the shop out of town".
            if distance > 1:
                is_particle = tokens.is_a(place, Word.PARTICLE)
                listed &= ~is_particle | ((distance == 2) & tokens.is_a(at + 1, Tag.PRONOUN))
            found |= going & listed
            going &= ~tokens.is_a(place, Tag.MARK, Tag.COORDINATOR, Tag.FINITE, Tag.SUBORDINATOR)
        return found
