"""Filling slots around verbs that are events: "[he slipped] and [fell]", "[ice] [damaged it]".

These cues are read after the others, whose statements are therefore the same with them or without.
"""

import numpy as np

from kb.arrays import Positions, cover, following, marking, previous
from kb.extract.cues.candidates import Candidates
from kb.extract.cues.verb_guards import is_fronted
from kb.extract.polarity import ASSERTED
from kb.extract.slots.clauses import Clauses
from kb.extract.slots.ranges import Ranges, Slots
from kb.extract.slots.right_slot import phrase_ends
from kb.extract.slots.stance import Stance
from kb.extract.text.grammar import Word
from kb.extract.text.tags import NOUN_PHRASE, VERBS, Tag
from kb.extract.text.tokens import NOWHERE, Tokens

# What may stand between a verb and its subject: "that may not have been".
_BEFORE_VERB = (Word.AUXILIARY, Word.NEGATOR, Word.HEDGE, Word.TO, Word.LINKING, Tag.ADVERB)


class VerbSlots:
    def __init__(self, tokens: Tokens, cues: Candidates, others: Candidates, clauses: Clauses):
        self._tokens, self._cues, self._clauses = tokens, cues, clauses
        self._in_other = cover(len(tokens), others.start, others.end)
        self._fronted = is_fronted(tokens, cues)
        self._cause_on_right = cues.traits.cause_on_right & ~self._fronted
        # The two verbs, in the order of the text.
        first = np.where(self._cause_on_right, cues.effect_verb, cues.cause_verb)
        second = np.where(self._cause_on_right, cues.cause_verb, cues.effect_verb)
        # In "ice damaged it" and "was damaged by ice", the cue is the only verb.
        self._first = np.where(first == NOWHERE, cues.start, first)
        # In ", killing two" it is the second. "Was killed in a crash" has a noun in its place.
        opens_effect = cues.traits.is_event & ~self._cause_on_right
        self._after_cue = np.where(opens_effect, cues.start, cues.divider_end)
        self._second = np.where(second == NOWHERE, self._after_cue, second)

    def fill(self, asides: np.ndarray) -> Slots:
        tokens, cues = self._tokens, self._cues
        self._reject_doubles()
        left, right = self._ranges()
        stance = Stance(tokens, cues, self._clauses, self._group_start(cues.start), asides)
        stance.reject_unstated()
        polarity, _ = stance.polarity(left.start, np.maximum(right.start, cues.end))
        cues.reject((polarity != ASSERTED) | self._bears_on_verbs(Word.NEGATOR), "it is negated")
        hedged = self._bears_on_verbs(Word.HEDGE) | tokens.is_a(cues.start, Word.HEDGE)
        may_list, silent = np.zeros(len(cues), bool), np.zeros(len(tokens), bool)
        return Slots(left, right, self._cause_on_right, polarity, hedged, may_list, silent)

    def _reject_doubles(self) -> None:
        """Two verbs give one statement at most."""
        tokens, cues, first, second = self._tokens, self._cues, self._first, self._second
        same_verb = np.equal(*tokens.vocabulary.verb[tokens.form[[first, second]]])
        cues.reject(same_verb & (first != second), "it has one verb twice")
        # "Slipped, causing him to fall".
        cues.reject(
            Positions(self._in_other).within(first, second + 1), "another cue links the same words"
        )
        # "Fell 3 feet and 2 inches, striking", "slipped, and fell": the last cue wins.
        standing = np.flatnonzero(cues.standing)[::-1]
        _, winners = np.unique(first[standing] * len(tokens) + second[standing], return_index=True)
        cues.reject(~marking(len(cues), standing[winners]), "another cue links the same words")

    def _ranges(self) -> tuple[Ranges, Ranges]:
        tokens, cues, fronted = self._tokens, self._cues, self._fronted
        links = cues[cues.standing & ~cues.traits.verb]
        # "[He slipped] and [fell]", "[fell] and [died]": one slot does not run into the next.
        bounds = self._in_other | marking(len(tokens), links.start[~links.traits.is_event])
        left_start = self._clause_starts(self._first, bounds)
        # "[The pier was destroyed] by".
        left_end = np.where(cues.traits.is_event & self._cause_on_right, cues.start + 1, cues.start)
        # "[Ice] had damaged".
        left_end = np.where(
            cues.traits.verb & ~self._cause_on_right, self._group_start(cues.start), left_end
        )
        # "When [the sling parted], [the beam fell]".
        main_clause = self._clause_starts(
            self._second, bounds | marking(len(tokens), self._first[fronted])
        )
        left_end = np.where(fronted, main_clause, left_end)
        right_start = np.where(fronted, main_clause, self._after_cue)

        next_cue = Positions(bounds | marking(len(tokens), links.start)).next(self._second + 1)
        # "Could damage it": the cue's last word is its verb.
        last_verb = np.where(cues.traits.verb, np.maximum(self._second, cues.end - 1), self._second)
        right_end = np.minimum(phrase_ends(tokens, self._clauses, last_verb), next_cue)
        return Ranges(left_start, left_end), Ranges(right_start, right_end)

    def _group_start(self, verb: np.ndarray) -> np.ndarray:
        return self._tokens.find_other_than(*_BEFORE_VERB).last(verb - 1) + 1

    def _bears_on_verbs(self, word: Word) -> np.ndarray:
        """Whether such a word stands directly before either verb."""
        words, first, second = self._tokens.find(word), self._first, self._second
        before_first = words.within(self._group_start(first), first)
        return before_first | words.within(self._group_start(second), second)

    def _clause_starts(self, verb: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """Where a verb's subject starts, or the verb itself if it shares the subject of another."""
        tokens, clauses = self._tokens, self._clauses
        subject_end = tokens.find_other_than(*_BEFORE_VERB, Tag.RELATIVE).last(verb - 1) + 1
        clause = np.maximum(clauses.starts.last(verb), Positions(bounds).last(verb - 1) + 1)
        # "He stepped on | a rotting plank that broke".
        describes = tokens.are(*VERBS) & previous(tokens.are(Tag.DETERMINER))
        in_subject = tokens.are(*NOUN_PHRASE, Word.OF) | (
            describes & following(tokens.in_noun_phrase)
        )
        nearest_phrase = np.maximum(Positions(~in_subject).last(subject_end - 1) + 1, clause)

        # "The ladder on the roof slipped": the subject is all that stands before the first verb.
        first_word = tokens.find_other_than(Tag.MARK, Tag.SUBORDINATOR, Tag.COORDINATOR).next(
            clause
        )
        whole = tokens.is_a(first_word, *NOUN_PHRASE) & ~clauses.finites.within(clause, subject_end)
        return np.where(whole & (nearest_phrase < subject_end), first_word, nearest_phrase)
