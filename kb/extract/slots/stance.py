"""Whether a cue's link is asserted, hedged, denied, prevented, or only asked about."""

import numpy as np

from kb.arrays import Positions, following, marking, previous
from kb.extract.cues.candidates import Candidates
from kb.extract.polarity import ASSERTED, DENIED, PREVENTED
from kb.extract.slots.clauses import Clauses
from kb.extract.text.grammar import Word
from kb.extract.text.tags import Tag
from kb.extract.text.tokens import Tokens

# "We did NOT find any clear evidence that": how far before "that" its negation may stand.
_NEGATION_REACH = 6
# "No EVIDENCE at all that": how far before it the word of belief or doubt may stand.
_BELIEF_REACH = 3
# "The cause of B may NOT have been A": how far before the divider its auxiliaries may start.
_AUXILIARY_REACH = 2


class Stance:
    def __init__(self, tokens: Tokens, cues: Candidates, clauses: Clauses, glue_start: np.ndarray):
        self._tokens, self._cues, self._clauses = tokens, cues, clauses
        self._glue_start = glue_start
        pause = tokens.are(Word.COMMA, Tag.COORDINATOR) | tokens.edge
        self._pauses = Positions(pause & ~tokens.are(Word.NEGATOR))
        self._negations = Positions(tokens.negates)
        # Only what stands in the cue's own phrase bears on it: not the "not" of "could not, so".
        self._phrase_start = np.maximum(glue_start, self._pauses.last(cues.start - 1) + 1)
        self._opener = clauses.starts.last(glue_start - 1)

    def _around_cue(self, words: Positions, right_start: np.ndarray) -> np.ndarray:
        """Whether one of the words bears on the cue itself."""
        cues, traits = self._cues, self._cues.traits
        # "Did NOT cause", "is a POSSIBLE cause of".
        before = words.within(self._phrase_start, np.where(traits.noun, cues.end, cues.start))
        # "The cause of B was NOT A".
        copula_start = np.maximum(cues.divider_start - _AUXILIARY_REACH, cues.end - 1)
        at_copula = traits.defining & words.within(copula_start, right_start)
        # "Caused NOT by".
        inside = traits.aside_inside & words.within(cues.end, cues.divider_start)
        return before | at_copula | inside

    def polarity(
        self, left_start: np.ndarray, right_start: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each cue's polarity, and which tokens deny a link and not an event."""
        traits = self._cues.traits
        # "Not because of A" denies. "It would not, so B" does not.
        deniable = ~traits.connective | traits.cause_on_right
        negated = deniable & self._around_cue(self._negations, right_start)
        of_nothing, denials = self._said_of_nothing(left_start, right_start)
        denied = negated | of_nothing | self._disbelieved()
        self._cues.reject(traits.prevents & denied, '"did not prevent" says nothing about cause')
        return np.select([traits.prevents, denied], [PREVENTED, DENIED], ASSERTED), denials

    def _said_of_nothing(
        self, left_start: np.ndarray, right_start: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """As in "caused no damage" and "no injuries resulted from", with the words that say so."""
        tokens, traits, glue_start = self._tokens, self._cues.traits, self._glue_start
        # Not "no doubt" or "no more than".
        nothing = tokens.are(Word.NOTHING) & ~following(tokens.are(Word.LIMITER, Word.FILLER))
        no_object = traits.verb & nothing[right_start]

        opening = tokens.are(Tag.MARK, Tag.SUBORDINATOR, Tag.COORDINATOR) & ~nothing
        first_word = Positions(~opening).next(left_start)
        is_subject = ~traits.connective & (first_word < glue_start)
        is_subject &= self._phrase_start == glue_start
        is_subject &= ~self._clauses.finites.within(first_word, glue_start)
        no_subject = is_subject & nothing[first_word]
        # "Neither rust NOR wear caused".
        second = self._negations.next(first_word + 1)
        words = (
            right_start[no_object],
            first_word[no_subject],
            second[no_subject & (second < glue_start)],
        )
        return no_object | no_subject, marking(len(tokens), np.concatenate(words))

    def _disbelieved(self) -> np.ndarray:
        """After "there is no evidence that" or "it is unlikely that"."""
        tokens = self._tokens
        reporting_that = tokens.are(Word.THAT) & previous(tokens.are(Word.BELIEF, Word.DOUBT))
        opener = np.maximum(self._opener, Positions(reporting_that).last(self._cues.start))
        embedded = tokens.is_a(opener, Word.THAT) | self._clauses.new_subject[opener]
        frame_start = self._pauses.last(opener) + 1

        def in_frame(word: Word, reach: int) -> np.ndarray:
            return tokens.find(word).within(np.maximum(frame_start, opener - reach), opener)

        # A negation turns belief into doubt, and "no doubt that" into belief.
        negated = in_frame(Word.NEGATOR, _NEGATION_REACH)
        belief, doubt = in_frame(Word.BELIEF, _BELIEF_REACH), in_frame(Word.DOUBT, _BELIEF_REACH)
        return embedded & np.where(negated, belief, doubt)

    def reject_unstated(self) -> None:
        self._cues.reject(self._is_inquired(), 'it follows "whether", or an "if" that asks')
        self._cues.reject(self._is_asked(), "the sentence is a question")

    def _is_inquired(self) -> np.ndarray:
        """As in "whether rust caused" and "asked if rust caused"."""
        tokens, cue = self._tokens, self._cues.start
        asking_if = tokens.are(Word.CONDITION) & previous(tokens.are(Word.INQUIRY))
        opener = Positions(tokens.are(Word.WHETHER) | asking_if).last(cue)
        # A comma ends it only after its clause's verb: "whether rust, wear or heat caused".
        stops = tokens.find(Word.COMMA, Word.CONTRAST)
        ended = stops.within(self._clauses.finites.next(opener), self._glue_start)
        # "Whether the valve, which was old, caused".
        only_paused = tokens.is_a(stops.next(opener) + 1, Word.RELATIVE)
        return (opener >= tokens.sentence_start(cue)) & (~ended | only_paused)

    def _is_asked(self) -> np.ndarray:
        tokens, cue = self._tokens, self._cues.start
        first = tokens.sentence_start(cue)
        has_mark = tokens.find(Word.QUESTION_MARK).within(cue, tokens.sentence_end(cue))
        # With no question mark: "did the ice cause", "can stress cause".
        inverted = tokens.is_a(first, Word.AUXILIARY) & tokens.is_a(first, Tag.FINITE)
        inverted &= (first < self._glue_start) & ~tokens.is_a(self._glue_start, Word.COMMA)
        bare_verb = self._cues.traits.verb & ~tokens.vocabulary.is_inflected_verb[tokens.form[cue]]
        return has_mark | (inverted & (bare_verb | tokens.is_a(first + 1, Word.DEFINITE)))

    def is_hedged(self, right_start: np.ndarray) -> np.ndarray:
        """As in "may cause" and "if it causes"."""
        supposed = self._cues.traits.verb & self._tokens.is_a(self._opener, Word.CONDITION)
        return supposed | self._around_cue(self._tokens.find(Word.HEDGE), right_start)
