"""Where clauses start, as far as word classes can tell."""

from enum import IntEnum

import numpy as np

from kb.arrays import Positions, following, marking, previous, spread
from kb.extract.text.grammar import Word
from kb.extract.text.tags import NOMINALS, VERBS, Tag
from kb.extract.text.tokens import Tokens

# A subject is looked for this far before its verb, so that long sentences take linear time.
_SUBJECT_REACH = 30


class Sign(IntEnum):
    """What shows that a token opens a subject, from the weakest sign to the surest."""

    NONE = 0
    NOUN_PHRASE = 1  # "when it rains ROADS flood"
    ARTICLE = 2  # "after the storm THE roof leaked"
    AND = 3  # "it rained and ROADS flooded"
    AND_ARTICLE = 4  # "it rained and THE road flooded"
    COMMA = 5  # "when it rains, ROADS flood"
    COMMA_ARTICLE = 6  # "when it rains, THE road floods"
    COMMA_AND = 7  # "it rained, and ROADS flooded"


class Clauses:
    def __init__(self, tokens: Tokens, cue_words: np.ndarray) -> None:
        """`cue_words` marks the cues that part clauses as conjunctions do."""
        self._tokens, self._signs = tokens, _signs_of_subjects(tokens)
        self.finites, self.verbs = tokens.find(Tag.FINITE), tokens.find(*VERBS)
        after_comma = previous(tokens.are(Word.COMMA))
        # "But", "said that" and a colon part more than "when" or ", which" do.
        major = tokens.edge | tokens.are(Word.COLON, Word.CONTRAST, Word.WHETHER)
        major |= tokens.are(Tag.SUBORDINATOR) & tokens.are(Word.THAT)
        minor = tokens.are(Tag.SUBORDINATOR) | (tokens.are(Tag.RELATIVE) & after_comma)

        subject, sign = self._new_subjects(Positions(major | minor | cue_words))
        self.new_subject = marking(len(tokens), subject)
        self.subject_after_comma = marking(len(tokens), subject[sign >= Sign.COMMA])
        subject_after_and = marking(len(tokens), subject[_is_bare_and(sign)])

        self.any_start = major | minor | self.new_subject
        self.starts = Positions(self.any_start)
        # "And" without a comma binds two clauses closely enough to be one cause.
        self.major_starts = Positions(major | (self.new_subject & ~subject_after_and))
        # Where a clause after a cue ends. It runs on through "said that" and "and it".
        bare_that = tokens.are(Word.THAT) & ~after_comma
        self.loose_starts = Positions(((major | minor) & ~bare_that) | self.subject_after_comma)

    def _new_subjects(self, openers: Positions) -> tuple[np.ndarray, np.ndarray]:
        """The subjects that start a clause with no conjunction to do so, and the sign of each."""
        tokens, finites = self._tokens, self.finites
        verb = np.flatnonzero(tokens.are(Tag.FINITE))
        opener, earlier_verb = openers.last(verb), finites.last(verb - 1)
        free_from = np.maximum(earlier_verb, opener) + 1
        # In "a valve that the crew fitted", the subject is inside a relative clause.
        relative = tokens.find(Tag.RELATIVE).last(verb)
        has_subject = tokens.is_a(tokens.past_adverbs(verb - 1), *NOMINALS) & (relative < free_from)

        # In "the man who drove the van caused it", the second verb is the first of its clause.
        resumes = (relative > opener) & (finites.next(opener) > relative)
        resumes &= finites.last(earlier_verb - 1) < relative
        # "It rained and the road flooded."
        second_verb = (earlier_verb > opener) & ~resumes
        # "After the storm the roof leaked."
        after_phrase = (earlier_verb <= opener) & tokens.is_a(
            opener + 1, Tag.PREPOSITION, Tag.ADVERB
        )

        chosen = has_subject & (second_verb | after_phrase)
        start, sign = self.subject_start(free_from[chosen], verb[chosen])
        # After a phrase it takes a surer sign: "in wind and rain roads flood" has no "and" clause.
        sure_after_phrase = (sign >= Sign.ARTICLE) & ~_is_bare_and(sign)
        sure = np.where(second_verb[chosen], sign > Sign.NONE, sure_after_phrase)
        return start[sure], sign[sure]

    def subject_start(self, first: np.ndarray, verb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each verb's subject most likely starts, from `first` on, and by which Sign."""
        owner, place = spread(np.maximum(first, verb - _SUBJECT_REACH), verb)
        surest, start = np.zeros(len(verb), np.uint8), np.zeros(len(verb), np.int64)
        np.maximum.at(surest, owner, self._signs[place])
        # Of equally sure places, the one nearest to the verb.
        best = self._signs[place] == surest[owner]
        np.maximum.at(start, owner[best], place[best])
        return start, surest


def _is_bare_and(sign: np.ndarray) -> np.ndarray:
    return (sign == Sign.AND) | (sign == Sign.AND_ARTICLE)


def _signs_of_subjects(tokens: Tokens) -> np.ndarray:
    """The surest Sign of each token."""
    phrase, noun = tokens.in_noun_phrase, tokens.are(Tag.NOUN)
    article = tokens.are(Tag.DETERMINER, Tag.PRONOUN) & ~tokens.attached
    after_comma, after_and = previous(tokens.are(Word.COMMA)), previous(tokens.are(Tag.COORDINATOR))
    opens_phrase = phrase & ~previous(phrase | tokens.are(Tag.PREPOSITION))
    # "In heavy rain ROADS flood".
    noun_before_verb = noun & previous(noun) & following(tokens.are(Tag.FINITE))
    shown = {
        Sign.NOUN_PHRASE: opens_phrase | noun_before_verb,
        Sign.ARTICLE: article & ~previous(tokens.are(Tag.PREPOSITION, Tag.DETERMINER, Tag.MARK)),
        Sign.AND: after_and & phrase,
        Sign.AND_ARTICLE: after_and & article,
        Sign.COMMA: after_comma & (phrase | tokens.are(Tag.ADVERB, Tag.GERUND)),
        Sign.COMMA_ARTICLE: after_comma & article,
        Sign.COMMA_AND: after_and & previous(after_comma) & phrase,
    }
    signs = np.zeros(len(tokens), np.uint8)
    for sign, mask in shown.items():
        np.putmask(signs, mask, np.uint8(sign))
    return signs
