"""Cues that stand before both their slots: "Because it rained, the road flooded"."""

import numpy as np

from kb.arrays import Positions, previous
from kb.extract.cues.candidates import Candidates
from kb.extract.slots.clauses import Clauses, Sign
from kb.extract.slots.glue import Glue
from kb.extract.text.grammar import Word
from kb.extract.text.tags import NOUN_PHRASE, Tag
from kb.extract.text.tokens import Tokens


class Fronting:
    """Every array has an entry for each cue."""

    def __init__(self, tokens: Tokens, cues: Candidates, glue: Glue, clauses: Clauses) -> None:
        self._tokens, self._cues, self._glue, self._clauses = tokens, cues, glue, clauses
        traits = cues.traits
        # "Because" and its kin, which may open a sentence or follow their effect.
        self.explains = traits.connective & traits.cause_on_right
        # Not "this was due to A", nor "pain from A".
        may_front = self.explains & ~glue.auxiliary & ~traits.attached & ~traits.verb_guarded
        # "Caused by a relay, the outage lasted".
        may_front |= traits.passive & (cues.start == glue.sentence_start)

        # "B because of A and because of C".
        second_reason = (
            may_front & glue.coordinator & previous(self.explains & ~glue.opens_sentence)
        )
        # "B is caused not by A but by C".
        continues = traits.attached & glue.coordinator
        second_agent = continues & previous(traits.passive)
        earlier = previous(cues.start)
        same_sentence = (earlier >= glue.sentence_start) & (earlier < cues.start)
        # It gives a further cause of the effect of the cue before it.
        self.repeats = (second_reason | second_agent) & same_sentence
        cues.reject(continues & ~self.repeats, "it continues no cue before it")

        opens = may_front & self._opens_clause() & ~self.repeats
        # Where B starts, if the cue is fronted.
        self.main_clause = self._main_clause_starts()
        self.is_fronted = opens & (self.main_clause < tokens.sentence_end(cues.start))
        # "And because of the rain."
        dangles = opens & ~self.is_fronted & (glue.opens_sentence | glue.coordinator)
        cues.reject(dangles, "it opens a clause, and no main clause follows")

    def _opens_clause(self) -> np.ndarray:
        tokens, glue, clauses = self._tokens, self._glue, self._clauses
        # "And because", "said that because", "note: because".
        after_opener = glue.opens_sentence | glue.coordinator | glue.that
        after_opener |= tokens.is_a(glue.content, Word.COLON, Tag.SUBORDINATOR)
        # "In May, because of A, B": what stands before it has no verb.
        opener = clauses.starts.last(glue.content)
        after_phrase = glue.comma | tokens.is_a(opener + 1, Tag.PREPOSITION)
        after_phrase &= ~clauses.verbs.within(opener, self._cues.start)
        # "As mentioned earlier, because".
        no_clause_yet = ~clauses.finites.within(glue.sentence_start, self._cues.start)
        # "As we said, due to A, B".
        no_clause_yet |= tokens.is_a(glue.sentence_start, Word.AS) & ~tokens.find(
            Word.COMMA
        ).within(glue.sentence_start, glue.content)
        return after_opener | after_phrase | (glue.comma & no_clause_yet)

    def _main_clause_starts(self) -> np.ndarray:
        tokens, clauses, after_cue = self._tokens, self._clauses, self._cues.end
        end = tokens.sentence_end(self._cues.start)
        verb, comma = clauses.finites.next(after_cue), tokens.find(Word.COMMA).next(after_cue + 1)

        # "Because it rained, THE road": the next subject, best one after a comma.
        surest = Positions(clauses.subject_after_comma).next(verb)
        any_subject = Positions(clauses.new_subject).next(verb)
        after_clause = np.select(
            [surest < end, any_subject < end], [surest, any_subject], comma + 1
        )

        # "Due to rain THE road flooded": the first verb's subject, which cannot hold a comma.
        subject, sign = clauses.subject_start(after_cue + 1, np.minimum(verb, end))
        believable = (sign > Sign.NONE) & (verb < end) & ((comma > verb) | (subject > comma))
        after_phrase = np.where(believable, subject, comma + 1)

        # "Due to the rain that fell" has a verb of its own, as a clause has.
        after_noun = tokens.find_other_than(*NOUN_PHRASE).next(after_cue)
        has_relative = tokens.is_a(after_noun, Tag.RELATIVE)
        two_verbs = clauses.finites.next(verb + 1) < end
        is_clause = self._cues.traits.takes_clause & ((verb < comma) | two_verbs)
        return np.where(is_clause | has_relative, after_clause, after_phrase)
