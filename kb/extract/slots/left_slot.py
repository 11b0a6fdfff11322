"""The slot before a cue: its subject, its noun phrase, or the clause that it follows."""

import numpy as np

from kb.extract.cues.candidates import Candidates
from kb.extract.cues.prefilter import WORDS_BEFORE_POINTER
from kb.extract.slots.clauses import Clauses
from kb.extract.slots.fronting import Fronting
from kb.extract.slots.glue import Glue
from kb.extract.slots.ranges import Ranges
from kb.extract.text.grammar import Word
from kb.extract.text.tags import NOMINALS, Tag
from kb.extract.text.tokens import Tokens

# "A causes B, leads to C and triggers D": a slot is handed on to this many later cues.
_MOST_SHARERS = 2


class LeftSlot:
    """Every array has an entry for each cue."""

    def __init__(
        self, tokens: Tokens, cues: Candidates, glue: Glue, clauses: Clauses, fronting: Fronting
    ) -> None:
        self._tokens, self._cues, self._traits = tokens, cues, cues.traits
        self._glue, self._clauses, self._fronting = glue, clauses, fronting
        # A verb with a subject, as against "causing" and the "caused by" of "damage caused by".
        self._finite = cues.traits.verb & (tokens.is_a(cues.start, Tag.FINITE) | glue.auxiliary)

        self._interrupted, last = self._past_interruption()
        # Where the effect starts, for a cue that stands inside it.
        self.effect_start = clauses.starts.last(last)
        self.inside_effect = self._is_inside_effect(last)
        last = np.where(self.inside_effect, glue.contents.last(self.effect_start - 1), last)

        self.is_missing = self._is_missing(last)
        # A cue that may not reach the sentence before must not hand that on to a later cue.
        start = self._starts(last)
        start = np.where(self.is_missing, np.maximum(start, glue.sentence_start), start)
        self.ranges = self._meet_earlier_cues(Ranges(start, last + 1))

    def _past_interruption(self) -> tuple[np.ndarray, np.ndarray]:
        """In "the storm, which began at noon, caused", the slot's last word is "storm"."""
        tokens, glue = self._tokens, self._glue
        comma = tokens.find(Word.COMMA).last(glue.content)
        interrupted = self._finite & glue.comma & glue.bare & (comma > glue.sentence_start)
        interrupted &= tokens.is_a(comma - 1, *NOMINALS) & ~tokens.is_a(comma + 1, Tag.FINITE)
        return interrupted, np.where(interrupted, comma - 1, glue.content)

    def _is_inside_effect(self, last: np.ndarray) -> np.ndarray:
        """In "the fish therefore spoils", only the effect's subject stands before the cue."""
        traits, glue = self._traits, self._glue
        adverbial = traits.links & traits.connective & ~traits.divided
        no_verb_yet = ~self._clauses.verbs.within(self.effect_start, last + 1)
        return adverbial & glue.bare & ~glue.comma & no_verb_yet

    def _starts(self, last: np.ndarray) -> np.ndarray:
        tokens, traits, glue, clauses = self._tokens, self._traits, self._glue, self._clauses
        # "It rained and the drain was blocked, so": a conclusion follows from all that.
        concludes = traits.takes_clause & ~traits.cause_on_right
        start = np.where(concludes, clauses.major_starts.last(last), clauses.starts.last(last))

        # In these, only the noun phrase is meant, and not the verb before it.
        # "Saw damage caused by", "felt pain from".
        reduced = traits.verb & traits.cause_on_right & ~self._finite & glue.bare
        # "Listed cancer as the cause of".
        listed = traits.noun & tokens.is_a(last, Word.AS)
        # "Found a leak that caused".
        relative = glue.relative & ~traits.connective
        narrow = reduced | traits.attached | listed | relative
        narrow &= ~(glue.comma | glue.coordinator | glue.opens_sentence)
        # But "rust is a fault that causes" is said of rust.
        verb, last_of_phrase = clauses.verbs.last(last), np.where(listed, last - 1, last)
        narrow &= ~tokens.is_a(verb, Word.COPULA) & (verb < last_of_phrase)
        return np.where(narrow, np.maximum(start, verb + 1), start)

    def _meet_earlier_cues(self, slot: Ranges) -> Ranges:
        """A slot starts after the cue before it, unless it shares in that cue's statement."""
        cues, traits, glue, fronting = self._cues, self._traits, self._glue, self._fronting
        earlier = np.searchsorted(cues.start, slot.end) - 1
        has_earlier = earlier >= 0
        # After "because A, " it starts with B; after "caused by", with the next word.
        passed = np.where(fronting.is_fronted, fronting.main_clause, cues.divider_end)[earlier]
        bound = np.where(passed < slot.end, passed, cues.end[earlier])
        follows = has_earlier & (bound >= slot.start)
        start = np.where(follows, bound, slot.start)

        # "B because A, so C": C follows from all of it.
        explained = (fronting.explains & ~fronting.is_fronted)[earlier]
        set_apart = traits.connective | traits.gerund | glue.comma | glue.opens_sentence
        concludes = set_apart & ~traits.cause_on_right & ~self._interrupted
        start = np.where(follows & explained & concludes, start[earlier], start)

        shares = follows & self._has_same_subject(earlier, start[earlier])
        shares |= has_earlier & fronting.repeats
        slot = Ranges(start, slot.end)
        for _ in range(_MOST_SHARERS):
            slot = slot.replaced(shares, slot[earlier])
        return slot

    def _has_same_subject(self, earlier: np.ndarray, its_start: np.ndarray) -> np.ndarray:
        traits, glue, clauses = self._traits, self._glue, self._clauses
        # "A causes B and leads to C".
        like_verbs = traits.verb & traits.verb[earlier] & (traits.gerund == traits.gerund[earlier])
        new_subject = glue.relative | glue.points_back | glue.opens_sentence
        coordinated = like_verbs & glue.coordinator & ~new_subject
        # "B was not caused by A; it was caused by C".
        effect_first = (traits.cause_on_right & traits.has_left & ~self._fronting.is_fronted)[
            earlier
        ]
        taken_up = effect_first & glue.it & traits.cause_on_right
        # "Delays due to fog caused anger": the earlier cue is inside this one's subject.
        first_verb = ~clauses.finites.within(clauses.starts.last(its_start), glue.start)
        in_subject = effect_first & self._finite & glue.bare & first_verb
        return coordinated | taken_up | in_subject

    def _is_missing(self, last: np.ndarray) -> np.ndarray:
        """Nothing before the cue can fill the slot."""
        tokens, cues, traits, glue = self._tokens, self._cues, self._traits, self._glue
        # "This caused" and "this was due to" reach the sentence before. "This, because" does not.
        pointer = tokens.find(Word.POINTER).next(glue.sentence_start)
        words_before = pointer - glue.sentence_start - tokens.is_a(pointer - 1, Word.COMMA)
        points_back = glue.points_back & (words_before <= WORDS_BEFORE_POINTER)
        may_cross = traits.links | (points_back & (~traits.connective | glue.auxiliary))
        crosses = last < glue.sentence_start
        # "It is because of A that B" points forward.
        that_follows = tokens.find(Word.THAT).within(cues.end, tokens.sentence_end(cues.start))
        cleft = traits.connective & ~traits.takes_clause & glue.it & that_follows
        no_word = tokens.edge[last] | tokens.is_a(last, Word.QUESTION_MARK, Tag.RELATIVE)
        return (crosses & ~may_cross) | cleft | no_word
