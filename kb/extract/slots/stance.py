"""Whether a cue's link is asserted, hedged, denied, prevented, or only asked about."""

import numpy as np

from kb.arrays import Positions, following, previous
from kb.extract.cues.matches import Matches
from kb.extract.polarity import ASSERTED, DENIED, PREVENTED
from kb.extract.slots.clauses import Clauses
from kb.extract.text.tags import Tag
from kb.extract.text.tokens import Tokens


class Stance:
    def __init__(self, tokens: Tokens, found: Matches, clauses: Clauses, glue_start: np.ndarray):
        self._tokens, self._found, self._clauses = tokens, found, clauses
        self._glue_start = glue_start
        pause = tokens["commas"] | tokens.tagged(Tag.COORDINATOR) | tokens.edge
        self._pauses = Positions(pause & ~tokens["negators"])
        # Only what stands in the cue's own phrase bears on it: not the "not" of "could not, so".
        self._phrase_start = np.maximum(glue_start, self._pauses.last(found.start - 1) + 1)
        self._opener = clauses.starts.last(glue_start - 1)
        self._denied = np.zeros(len(found), bool)

    def _around_cue(self, mask: np.ndarray, right_start: np.ndarray) -> np.ndarray:
        """Whether it is in the cue's phrase, or in "was not" of "the cause of B was not A"."""
        found, places = self._found, Positions(mask)
        cue_end = np.where(found.trait("noun"), found.end, found.start)
        held = places.within(self._phrase_start, cue_end)
        copula_start = np.maximum(found.divider_start - 2, found.end - 1)
        held |= found.trait("defining") & places.within(copula_start, right_start)
        return held | found.trait("inner_is_aside") & places.within(found.end, found.divider_start)

    def polarity(
        self, left_start: np.ndarray, right_start: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each cue's polarity, and the places of words that deny a link and not an event."""
        tokens, found = self._tokens, self._found
        verb, connective = found.trait("verb"), found.trait("connective")
        deniable = ~connective | found.trait("cause_on_right")
        self._denied = (
            deniable & self._around_cue(tokens.negates, right_start) | self._disbelieved()
        )

        # "Caused no damage", "no injuries resulted from".
        nothing = tokens["nothings"] & ~following(tokens.among("limiters", "fillers"))
        opening = tokens.tagged(Tag.MARK, Tag.SUBORDINATOR, Tag.COORDINATOR) & ~nothing
        subject = Positions(~opening).next(left_start)
        is_subject = (subject < self._glue_start) & (self._phrase_start == self._glue_start)
        is_subject &= ~connective & ~self._clauses.finites.within(subject, self._glue_start)
        no_object, no_subject = verb & nothing[right_start], is_subject & nothing[subject]
        self._denied |= no_object | no_subject
        second = Positions(tokens.negates).next(subject + 1)  # the "nor" of "neither … nor"
        denials = [right_start[no_object], subject[no_subject]]
        denials.append(second[no_subject & (second < self._glue_start)])
        polarity = np.select([found.trait("prevents"), self._denied], [PREVENTED, DENIED], ASSERTED)
        return polarity, np.concatenate(denials)

    def _disbelieved(self) -> np.ndarray:
        """After "there is no evidence that" or "it is unlikely that"."""
        tokens = self._tokens
        reporting_that = tokens["that"] & previous(tokens.among("beliefs", "doubts"))
        opener = np.maximum(self._opener, Positions(reporting_that).last(self._found.start))
        embedded = tokens["that"][opener] | self._clauses.new_subject[opener]
        frame_start = np.maximum(self._pauses.last(opener) + 1, opener - 6)
        negated = Positions(tokens["negators"]).within(frame_start, opener)
        belief, doubt = (
            Positions(tokens[name]).within(np.maximum(frame_start, opener - 3), opener)
            for name in ("beliefs", "doubts")
        )
        return embedded & np.where(negated, belief, doubt)

    def is_stated(self, polarity: np.ndarray) -> np.ndarray:
        """Not a question, nor after "whether". "Did not prevent" says nothing about cause."""
        tokens, start = self._tokens, self._found.start
        asking = Positions(tokens["whether"] | tokens["conditions"] & previous(tokens["inquiries"]))
        sentence_start, opener = tokens.edges.last(start) + 1, asking.last(start)
        # A comma ends "whether" only after its clause's verb: "whether rust, wear or heat caused".
        stops = Positions(tokens.among("commas", "contrasts"))
        ended = stops.within(self._clauses.finites.next(opener), self._glue_start)
        inquiry = (opener >= sentence_start) & (
            ~ended | tokens["relatives"][stops.next(opener) + 1]
        )
        question = Positions(tokens["question_marks"]).within(start, tokens.edges.next(start))
        # With no question mark: "did the ice cause", "can stress cause".
        form = tokens.form[start]
        bare_verb = self._found.trait("verb") & (tokens.vocabulary.verb[form] == form)
        inverted = tokens["auxiliaries"][sentence_start] & (sentence_start < self._glue_start)
        inverted &= (tokens.tag[sentence_start] == Tag.FINITE) & ~tokens["commas"][self._glue_start]
        question |= inverted & (bare_verb | tokens["definite"][sentence_start + 1])
        unprevented = (polarity == PREVENTED) & self._denied
        return ~(inquiry | question | unprevented)

    def is_hedged(self, right_start: np.ndarray) -> np.ndarray:
        supposed = self._found.trait("verb") & self._tokens["conditions"][self._opener]
        return supposed | self._around_cue(self._tokens["hedges"], right_start)
