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
    def __init__(
        self,
        tokens: Tokens,
        cues: Candidates,
        clauses: Clauses,
        glue_start: np.ndarray,
        asides: np.ndarray,
    ):
        self._tokens, self._cues, self._clauses = tokens, cues, clauses
        self._glue_start = glue_start
        pause = tokens.are(Word.COMMA, Tag.COORDINATOR) | tokens.edge
        self._pauses = Positions(pause & ~tokens.are(Word.NEGATOR))
        self._negations = Positions(
            tokens.negates & ~(asides & previous(asides))
        )  # not "in no small way"
        # Only what stands in the cue's own phrase bears on it: not the "not" of "could not, so".
        self._phrase_start = np.maximum(glue_start, self._pauses.last(cues.start - 1) + 1)
        self._opener = clauses.starts.last(glue_start - 1)
        # "Ruled out".
        self._doubts = tokens.are(Word.DOUBT) | (
            tokens.are(Word.PARTICLE) & previous(tokens.are(Word.RULING))
        )
        reporting = tokens.are(Word.THAT) & previous(
            tokens.are(Word.BELIEF, Word.CLAIM) | self._doubts
        )
        # The same as the opener, unless the tagger missed a "that" after a word of belief.
        self._that = np.maximum(self._opener, Positions(reporting).last(cues.start))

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
        denied = negated | of_nothing | self._disbelieved() | self._called_false()
        denied |= self._mistaken() | self._out_of_reach()
        # "There was no rail to prevent falls".
        lacking = self._tokens.find(Word.NOTHING, Word.NEGATOR, Word.SCARCITY, Word.LACKING)
        infinitive = self._tokens.is_a(self._cues.start - 1, Word.TO)
        denied |= traits.prevents & infinitive & lacking.within(self._opener, self._cues.start)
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
        opener = self._that
        embedded = tokens.is_a(opener, Word.THAT) | self._clauses.new_subject[opener]
        frame_start = self._pauses.last(opener) + 1

        def in_frame(words: Positions, reach: int) -> np.ndarray:
            return words.within(np.maximum(frame_start, opener - reach), opener)

        # A negation turns belief into doubt, and "no doubt that" into belief.
        negated = in_frame(tokens.find(Word.NEGATOR, Word.FAILING), _NEGATION_REACH)
        belief = in_frame(tokens.find(Word.BELIEF, Word.CLAIM), _BELIEF_REACH)
        doubt = in_frame(Positions(self._doubts), _BELIEF_REACH)
        # "Wrongly believed that".
        mistaken = in_frame(tokens.find(Word.MISTAKENLY), _BELIEF_REACH) & in_frame(
            tokens.find(Word.BELIEVING), _BELIEF_REACH
        )
        return embedded & (np.where(negated, belief & ~doubt, doubt) | mistaken)

    def _called_false(self) -> np.ndarray:
        """As in "the claim that rust caused it is false" and "… was ruled out"."""
        tokens, cue = self._tokens, self._cues.start
        of_claim = tokens.is_a(self._that, Word.THAT) & tokens.is_a(self._that - 1, Word.CLAIM)
        verb = self._clauses.finites.next(self._cues.end)
        end = np.minimum(tokens.sentence_end(cue), verb + _NEGATION_REACH)
        doubted = Positions(self._doubts).within(verb, end)
        unconfirmed = tokens.find(Word.BELIEF).within(verb, end) & ~doubted
        return of_claim & np.where(self._negations.within(verb, end), unconfirmed, doubted)

    def _mistaken(self) -> np.ndarray:
        """ "Wrongly attributed to" denies. "Mistakenly triggered" does not."""
        tokens, cue = self._tokens, self._cues.start
        believing = tokens.are(Word.BELIEVING) & previous(tokens.are(Word.MISTAKENLY))
        return Positions(believing).within(np.maximum(self._opener, cue - _NEGATION_REACH), cue + 1)

    def _out_of_reach(self) -> np.ndarray:
        """As in "too weak to cause", "not meant to cause" and "lost the power to cause"."""
        tokens, cue = self._tokens, self._cues.start
        to = tokens.past_adverbs(cue - 1)
        start = np.maximum(np.maximum(self._pauses.last(to), self._opener), to - _NEGATION_REACH)
        lost = tokens.is_a(to - 1, Word.ABILITY) & tokens.find(Word.LOSING).within(start, to)
        denied = self._negations.within(start, to) | tokens.find(Word.TOO).within(start, to) | lost
        return self._cues.traits.verb & tokens.is_a(to, Word.TO) & denied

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
        # "It failed because of rust, but what can you expect?" asks something else.
        turn = tokens.are(Word.CONTRAST, Word.SO) | (
            tokens.are(Word.AUXILIARY) & following(tokens.are(Tag.PRONOUN, Tag.NOUN))
        )
        turn &= previous(tokens.are(Word.COMMA))
        asks_first = tokens.is_a(first, Word.AUXILIARY, Tag.RELATIVE, Tag.SUBORDINATOR)
        end = tokens.sentence_end(cue)
        end = np.where(asks_first, end, np.minimum(end, Positions(turn).next(cue + 1)))
        has_mark = tokens.find(Word.QUESTION_MARK).within(cue, end)
        # With no question mark: "did the ice cause", "can stress cause".
        inverted = tokens.is_a(first, Word.AUXILIARY) & tokens.is_a(first, Tag.FINITE)
        inverted &= (first < self._glue_start) & ~tokens.is_a(self._glue_start, Word.COMMA)
        bare_verb = self._cues.traits.verb & ~tokens.vocabulary.is_inflected_verb[tokens.form[cue]]
        return has_mark | (inverted & (bare_verb | tokens.is_a(first + 1, Word.DEFINITE)))

    def is_hedged(self, right_start: np.ndarray) -> np.ndarray:
        """As in "may cause" and "if it causes"."""
        supposed = self._cues.traits.verb & self._tokens.is_a(self._opener, Word.CONDITION)
        return supposed | self._around_cue(self._tokens.find(Word.HEDGE), right_start)
