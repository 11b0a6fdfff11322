"""Each slot's head: its main predicate or noun, with the one further word that it may need."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from kb.arrays import Positions, following, previous
from kb.extract.events.mentions import Mentions
from kb.extract.slots.ranges import Ranges
from kb.extract.text.grammar import Word
from kb.extract.text.tags import NOMINALS, NOUN_PHRASE, VERBS, Tag
from kb.extract.text.tokens import NOWHERE, Tokens

_NO_MENTION = -1
# "Tried to begin climbing", "one of a series of faults": so many words may be stepped over.
_MOST_STEPS = 2


class HeadFinder:
    """Places are tokens, with an entry for each slot. One outside its slot stands for none."""

    def __init__(self, tokens: Tokens, mentions: Mentions, slots: Ranges) -> None:
        self._tokens, self._mentions, self._slots = tokens, mentions, slots
        # For each token: the event that is this word alone, and the longest to start or end here.
        self._word, self._starting, self._ending = np.full((3, len(tokens)), _NO_MENTION)
        size = np.where(mentions.may_head, mentions.last - mentions.first, -1)
        order = np.argsort(size, kind="stable")[np.count_nonzero(size < 0) :]
        single = order[size[order] == 0]
        self._word[mentions.first[single]] = single
        self._starting[mentions.first[order]] = self._ending[mentions.last[order]] = order
        self._is_event = self._word != _NO_MENTION
        # The last of each run of nouns: "fuel PUMP", "the driver's FATIGUE".
        noun = tokens.are(Tag.NOUN) | (tokens.are(Tag.GERUND) & previous(tokens.are(Word.ARTICLE)))
        noun = (
            noun
            | (
                tokens.are(Tag.ADJECTIVE, *VERBS)
                & previous(tokens.are(Word.ARTICLE))
                & ~following(tokens.in_noun_phrase)
            )
        ) & self._is_event
        self._nouns = Positions(
            noun & ~following(noun | (tokens.attached & tokens.are(Tag.DETERMINER)))
        )

    def find(self, before_cue: np.ndarray, known_verb: np.ndarray) -> pl.Series:
        """`before_cue` marks the slots left of their cue. A guard may have found a slot's verb."""
        verb = np.where(known_verb != NOWHERE, known_verb, self._verbs(before_cue))
        of_verb, of_noun = self._of_verbs(verb), self._of_nouns(self._subjects())
        first, second = np.where(self._inside(verb) & (of_verb[0] != _NO_MENTION), of_verb, of_noun)

        # Failing all that, the slot's first event.
        any_event = np.searchsorted(self._mentions.first, self._slots.start)
        any_word = self._word_at(Positions(self._is_event).next(self._slots.start))
        first = np.select(
            [first != _NO_MENTION, any_word != _NO_MENTION], [first, any_word], any_event
        )
        return _joined(self._mentions.text, first, second)

    def _inside(self, at: np.ndarray) -> np.ndarray:
        return (at >= self._slots.start) & (at < self._slots.end)

    def _word_at(self, at: np.ndarray) -> np.ndarray:
        return np.where(self._inside(at), self._word[at], _NO_MENTION)

    def _longest(self, table: np.ndarray, at: np.ndarray) -> np.ndarray:
        """The multiword event that starts or ends at each place, else the word."""
        mention, mentions = table[at], self._mentions
        whole = self._inside(mentions.first[mention]) & self._inside(mentions.last[mention])
        return np.where((mention != _NO_MENTION) & whole, mention, self._word_at(at))

    def _verbs(self, before_cue: np.ndarray) -> np.ndarray:
        """The verb that makes each slot a clause, if one does."""
        tokens, start, end = self._tokens, self._slots.start, self._slots.end
        side_clause = tokens.find(Tag.RELATIVE, Tag.SUBORDINATOR).next(start + 1)
        own_end = np.minimum(end, side_clause)
        finites = tokens.find(Tag.FINITE)
        first = finites.next(start)
        # Of "reached out and lost his balance", the verb nearer to the cue.
        second = tokens.are(Tag.FINITE) & previous(tokens.are(Tag.COORDINATOR, Word.COMMA))
        last = np.maximum(first, Positions(second).last(own_end - 1))
        finite = np.where(before_cue, last, first)

        # "[Caused] him to fall", "[due to] the ladder slipping", "[made] it break", "smoking it".
        after_subject = tokens.find_other_than(*NOUN_PHRASE, Word.OF, Tag.ADVERB).next(start)
        bare = tokens.is_a(after_subject, Tag.INFINITIVE, Tag.GERUND)
        bare |= tokens.is_a(after_subject, Tag.PARTICIPLE) & (after_subject == start)
        bare &= ~(
            tokens.is_a(after_subject + 1, Tag.NOUN)
            & ~tokens.is_a(after_subject - 1, *NOMINALS)
            & ~tokens.is_a(after_subject, Word.LIGHT_VERB)
        )
        infinitive = Positions(previous(tokens.are(Word.TO)) & tokens.are(Tag.INFINITIVE)).next(
            start
        )
        has_infinitive = ~before_cue & (infinitive < own_end)
        return np.select(
            [first < own_end, bare, has_infinitive], [finite, after_subject, infinitive], NOWHERE
        )

    def _of_verbs(self, verb: np.ndarray) -> np.ndarray:
        """The one or two events that head each clause."""
        tokens = self._tokens
        skipped = (Word.AUXILIARY, Word.NEGATOR, Word.LINKING, Word.FILLER, Word.HEDGE, Tag.ADVERB)
        # "Did not START", "was WET", "began to LEAK", "got a BURN", "failed to OPEN".
        content = Positions(~tokens.are(*skipped) | self._opens_predicate())
        at = content.next(verb)
        for _ in range(_MOST_STEPS):
            leads_on = tokens.is_a(at, Word.CATENATIVE, Word.ASPECT, Word.FAILING)
            leads_on &= tokens.is_a(at + 1, Word.TO, Tag.GERUND) & self._inside(at + 2)
            at = np.where(leads_on, content.next(at + 1), at)

        predicate, word = self._longest(self._starting, at), self._word_at(at)
        is_verb = (at == verb) | tokens.is_a(at, *VERBS)
        is_adjective = tokens.is_a(at, Tag.ADJECTIVE) & ~tokens.is_a(
            at + 1, Tag.NOUN, Tag.ADJECTIVE
        )
        is_multiword = is_verb & (predicate != word)
        # "Lost his BALANCE", "was a LEAK".
        phrase = np.where(is_verb, at + 1, at)
        noun = self._nouns.next(phrase)
        direct = noun < tokens.find_other_than(*NOUN_PHRASE, Tag.ADVERB, Tag.PARTICIPLE).next(
            phrase + 1
        )
        direct &= ~tokens.is_a(phrase, Tag.PREPOSITION, Tag.COORDINATOR, Tag.MARK)
        of_object = self._of_nouns(np.where(direct, noun, NOWHERE))
        has_object = of_object[0] != _NO_MENTION
        subject = self._longest(self._ending, self._subjects())

        nothing = np.full(len(at), _NO_MENTION)
        the_object = self._longest(self._ending, noun)
        choices = [
            # "Give way".
            (is_multiword, (predicate, nothing)),
            # "Suffered a fracture", "there was a leak".
            (
                has_object & (self._is_verb(at, Word.SUPPORT_VERB) | ~(is_verb | is_adjective)),
                of_object,
            ),
            # "Lose balance".
            (has_object & self._is_verb(at, Word.LIGHT_VERB), (word, the_object)),
            # "A leak occurred": the subject's noun says it all.
            (self._is_verb(at, Word.HAPPENING), (nothing, nothing)),
            # "Pressure rise".
            (self._is_verb(at, Word.CHANGING) & (subject != _NO_MENTION), (subject, word)),
            # "High pressure".
            (tokens.is_a(at, Word.DEGREE) & (word != _NO_MENTION), (word, subject)),
            (is_verb | is_adjective, (word, nothing)),
        ]
        return _select(choices, (nothing, nothing))

    def _opens_predicate(self) -> np.ndarray:
        """As the "get" of "get stuck" does, if the lexicon has that."""
        return (self._starting != self._word) & self._tokens.are(Word.LINKING)

    def _is_verb(self, at: np.ndarray, kind: Word) -> np.ndarray:
        vocabulary = self._tokens.vocabulary
        return vocabulary.is_in[kind][vocabulary.verb[self._tokens.form[at]]]

    def _subjects(self) -> np.ndarray:
        """The noun of each slot's first phrase, but not that of "in May"."""
        tokens, start = self._tokens, self._slots.start
        first = self._nouns.next(start)
        past_phrase = self._nouns.next(first + 1)
        return np.where(
            tokens.is_a(start, Tag.PREPOSITION) & self._inside(past_phrase), past_phrase, first
        )

    def _of_nouns(self, noun: np.ndarray) -> np.ndarray:
        """The one or two events that head each noun phrase."""
        tokens, vocabulary = self._tokens, self._tokens.vocabulary

        def is_noun(kind: Word) -> np.ndarray:
            return vocabulary.is_in[kind][vocabulary.event[tokens.form[noun]]]

        # "A series of FAULTS", "lack of RAIN".
        for _ in range(_MOST_STEPS):
            inner = self._nouns.next(noun + 1)
            contains = (is_noun(Word.QUANTITY) | is_noun(Word.SCARCITY)) & tokens.is_a(
                noun + 1, Word.OF
            )
            noun = np.where(contains & self._inside(inner), inner, noun)

        head, word = self._longest(self._ending, noun), self._word_at(noun)
        is_single = (head == word) & (word != _NO_MENTION)
        needs_more = is_single & is_noun(Word.RELATIONAL)
        # "ENGINE failure", "HIGH pressure"; "loss of POWER", "a change in the WIND".
        modifier, of_what = (
            self._longest(self._ending, noun - 1),
            self._longest(self._ending, self._nouns.next(noun + 1)),
        )
        by_noun = (modifier != _NO_MENTION) & ~tokens.is_a(noun - 1, Tag.ADJECTIVE, Tag.FINITE)
        # "SEA spray" says more than "spray", and "Leeds office" no more than "office".
        by_noun &= needs_more | (
            tokens.is_a(noun - 1, Tag.NOUN) & ~vocabulary.proper[tokens.form[noun - 1]]
        )
        # "A LOOSE bolt".
        by_fault = (
            (modifier != _NO_MENTION)
            & tokens.is_a(noun - 1, Word.FAULTY, Word.DEGREE)
            & ~tokens.is_a(noun - 1, Word.INTENSITY)
        )
        by_phrase = (of_what != _NO_MENTION) & tokens.is_a(noun + 1, Word.SPECIFIER)
        by_adjective = (modifier != _NO_MENTION) & ~tokens.is_a(noun - 1, Word.INTENSITY)
        choices = [
            (is_single & by_noun, (modifier, word)),
            (is_single & by_fault, (modifier, word)),
            (needs_more & by_phrase, (of_what, word)),
            (needs_more & by_adjective, (modifier, word)),
        ]
        return _select(choices, (head, np.full(len(noun), _NO_MENTION)))


def _select(choices: Sequence[tuple[np.ndarray, object]], otherwise: tuple) -> np.ndarray:
    """For each slot, the pair of the first choice whose condition holds."""
    conditions, pairs = zip(*choices, strict=True)
    return np.select(conditions, [np.asarray(pair) for pair in pairs], np.asarray(otherwise))


def _joined(texts: pl.Series, first: np.ndarray, second: np.ndarray) -> pl.Series:
    """ "Not wear" and "not helmet" make "not wear helmet". One negated word stands alone."""
    has_second = (second != _NO_MENTION) & (second != first)
    one, other = texts.gather(first), texts.gather(np.where(has_second, second, first))
    negated, other_negated = one.str.starts_with("not "), other.str.starts_with("not ")
    both = one + " " + other.str.strip_prefix("not ")
    alike = pl.Series(has_second) & (negated == other_negated) & (one != other)
    return both.zip_with(alike, one.zip_with(negated | ~other_negated, other))
