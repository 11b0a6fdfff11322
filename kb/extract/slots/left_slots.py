"""The slot before a cue: its subject, its noun phrase, or the clause that it follows."""

from dataclasses import dataclass

import numpy as np

from kb.arrays import Positions, previous
from kb.extract.cues.matches import Matches
from kb.extract.slots.clauses import Clauses
from kb.extract.slots.glue import Glue
from kb.extract.text.tags import NOMINALS, Tag
from kb.extract.text.tokens import Tokens


@dataclass
class LeftSlots:
    """Every array has one entry to a cue."""

    tokens: Tokens
    found: Matches
    glue: Glue
    clauses: Clauses

    def __post_init__(self) -> None:
        tokens, found = self.tokens, self.found
        self._verb, self._backward = found.trait("verb"), found.trait("cause_on_right")
        self._connective = found.trait("connective")
        self._commas = Positions(tokens["commas"])
        self._sentence_end = tokens.edges.next(found.start)
        # A verb with a subject, as against "causing" and the "caused by" of "damage caused by".
        self._finite = self._verb & ((tokens.tag[found.start] == Tag.FINITE) | self.glue.auxiliary)
        # "Because" and its kin, which may open a sentence or follow their effect.
        self._explains = self._connective & self._backward
        self._find_fronted()
        self._find_slots()

    def _find_fronted(self) -> None:
        """For "because A, B", `main_clause` is where B starts. For other cues it is 0."""
        tokens, found, glue, clauses = self.tokens, self.found, self.glue, self.clauses
        content, opener = glue.content, clauses.starts.last(glue.content)
        opens_clause = glue.opens_sentence | glue.coordinator | glue.that
        opens_clause |= tokens["colons"][content] | (tokens.tag[content] == Tag.SUBORDINATOR)
        after_phrase = glue.comma | (tokens.tag[opener + 1] == Tag.PREPOSITION)
        opens_clause |= after_phrase & ~clauses.verbs.within(opener, found.start)
        may_front = self._explains & ~glue.auxiliary & ~found.trait("attached")
        # "B because of A and because of C", "B is caused not by A but by C".
        earlier_start, continues = previous(found.start), found.trait("attached") & glue.coordinator
        self._repeats = (
            may_front & glue.coordinator & previous(self._explains & ~glue.opens_sentence)
        )
        self._repeats |= continues & previous(found.trait("passive"))
        self._repeats &= (earlier_start >= glue.sentence_start) & (earlier_start < found.start)
        fronted = may_front & opens_clause & ~self._repeats

        start = self._main_clause_starts()
        self.main_clause = start * (fronted & (start < self._sentence_end))
        self._dangles = fronted & (self.main_clause == 0) & (glue.opens_sentence | glue.coordinator)
        self._dangles |= continues & ~self._repeats

    def _main_clause_starts(self) -> np.ndarray:
        tokens, clauses, after_cue, end = (
            self.tokens,
            self.clauses,
            self.found.end,
            self._sentence_end,
        )
        verb, comma = clauses.finites.next(after_cue), self._commas.next(after_cue + 1)
        # After a clause: the next subject, best one after a comma. Else the first comma.
        after_comma = Positions(clauses.after_comma).next(verb)
        of_clause = np.where(
            after_comma < end, after_comma, Positions(clauses.new_subject).next(verb)
        )
        of_clause = np.where(of_clause < end, of_clause, comma + 1)
        # After a phrase: the subject of the first verb, which cannot start before a comma.
        subject, sureness = clauses.subject_start(after_cue + 1, np.minimum(verb, end))
        believable = (sureness > 0) & (verb < end) & ((comma > verb) | (subject > comma))
        of_phrase = np.where(believable, subject, comma + 1)
        has_relative = tokens.tag[Positions(~tokens.in_noun_phrase).next(after_cue)] == Tag.RELATIVE
        two_verbs = clauses.finites.next(verb + 1) < end
        has_verb = self.found.trait("takes_clause") & ((verb < comma) | two_verbs) | has_relative
        return np.where(has_verb, of_clause, of_phrase)

    def _find_slots(self) -> None:
        tokens, found, glue, clauses = self.tokens, self.found, self.glue, self.clauses
        # "The storm, which began at noon, caused": the subject stands before the commas.
        comma = self._commas.last(glue.content)
        interrupted = self._finite & glue.comma & glue.bare & (comma > glue.sentence_start)
        interrupted &= NOMINALS[tokens.tag[comma - 1]] & (tokens.tag[comma + 1] != Tag.FINITE)
        last = np.where(interrupted, comma - 1, glue.content)

        # "The fish therefore spoils": the cue stands inside its effect, which starts earlier.
        opener = clauses.starts.last(last)
        inside = found.trait("links") & self._connective & ~found.trait("divided")
        inside &= glue.bare & ~glue.comma & ~clauses.verbs.within(opener, last + 1)
        self.effect_start = np.where(inside, opener, len(tokens))
        last = np.where(inside, glue.contents.last(opener - 1), last)

        self.start, self.end = self._starts(last), last + 1
        self._meet_earlier_cues(last, interrupted)
        # "It is because of A that B" points forward.
        cleft = self._connective & Positions(tokens["that"]).within(found.end, self._sentence_end)
        cleft &= glue.it & ~found.trait("takes_clause")
        may_cross = found.trait("links") | glue.points_back & (~self._connective | glue.auxiliary)
        lost = (last < glue.sentence_start) & ~may_cross | self._dangles | cleft
        lost |= (tokens.edge | tokens["question_marks"] | tokens.tagged(Tag.RELATIVE))[last]
        self.end[lost] = 0

    def _starts(self, last: np.ndarray) -> np.ndarray:
        glue, clauses = self.glue, self.clauses
        concludes = self.found.trait("takes_clause") & ~self._backward
        start = np.where(concludes, clauses.major_starts.last(last), clauses.starts.last(last))
        # "Saw damage caused by", "found a leak that caused": only the noun phrase is meant.
        reduced = self._verb & self._backward & ~self._finite & glue.bare
        reduced |= self.found.trait("attached")
        # "Listed cancer as the cause of".
        listed = self.found.trait("noun") & self.tokens["as"][last]
        narrow = reduced | listed | glue.relative & ~self._connective
        narrow &= ~(glue.comma | glue.coordinator | glue.opens_sentence)
        verb = clauses.verbs.last(last)
        narrow &= ~self.tokens["copulas"][verb] & (verb < last - listed)
        return np.where(narrow, np.maximum(start, verb + 1), start)

    def _meet_earlier_cues(self, last: np.ndarray, interrupted: np.ndarray) -> None:
        """A slot starts after the cue before it, unless it shares in that cue's statement."""
        found, glue = self.found, self.glue
        earlier = np.searchsorted(found.start, last, side="right") - 1
        ends = np.maximum(self.main_clause, found.divider_end)[earlier]
        bound = np.where(ends <= last, ends, found.end[earlier]) * (earlier >= 0)
        follows = (earlier >= 0) & (bound >= self.start)
        start, end = np.maximum(self.start, bound), self.end

        # "B because A, so C": C follows from all of it.
        explained = (self._explains & (self.main_clause == 0))[earlier]
        gerund = found.trait("gerund")
        concludes = ~self._backward & (self._connective | glue.comma | glue.opens_sentence | gerund)
        start = np.where(follows & explained & concludes & ~interrupted, start[earlier], start)

        # "A causes B and leads to C".
        same_subject = self._verb & self._verb[earlier] & (gerund == gerund[earlier])
        same_subject &= glue.coordinator & ~(glue.relative | glue.points_back | glue.opens_sentence)
        # "B was not caused by A; it was caused by C".
        effect_first = (self._backward & found.trait("has_left") & (self.main_clause == 0))[earlier]
        same_subject |= glue.it & self._backward & effect_first
        # "Delays due to fog caused anger": the earlier cue is inside this one's subject.
        clause_start = self.clauses.starts.last(start[earlier])
        in_subject = self._finite & glue.bare & effect_first
        in_subject &= ~self.clauses.finites.within(clause_start, glue.start)
        shares = follows & (same_subject | in_subject) | self._repeats & (earlier >= 0)
        for _ in range(2):  # twice, for a third verb
            start, end = np.where(shares, [start[earlier], end[earlier]], [start, end])
        self.start, self.end = start, end
