"""Filling slots with the subject, object or clause that each cue governs."""

import numpy as np

from kb.arrays import Positions, cover, following, marking
from kb.extract.cues.candidates import Candidates
from kb.extract.polarity import ASSERTED, PREVENTED
from kb.extract.slots.clauses import Clauses
from kb.extract.slots.fronting import Fronting
from kb.extract.slots.glue import Glue
from kb.extract.slots.left_slot import LeftSlot
from kb.extract.slots.ranges import Ranges, Slots
from kb.extract.slots.right_slot import (
    answer_starts,
    clause_ends,
    names_something,
    noun_phrase_ends,
    phrase_ends,
)
from kb.extract.slots.stance import Stance
from kb.extract.text.grammar import Word
from kb.extract.text.tags import NOUN_PHRASE, Tag
from kb.extract.text.tokens import Tokens


class GrammarSlots:
    """A rejected cue stays in the arrays, since it still ends the slots of its neighbours."""

    def __init__(
        self, tokens: Tokens, cues: Candidates, asides: np.ndarray, mishaps: Positions
    ) -> None:
        self._mishaps = mishaps
        self._tokens, self._cues, self._asides = tokens, cues, asides
        _tag_verbs(tokens, cues[cues.traits.verb])
        self._in_cue = cover(len(tokens), cues.start, cues.end)
        self._in_cue |= cover(len(tokens), cues.divider_start, cues.divider_end)
        openers = cues[_opens_clause(tokens, cues)]
        self.clauses = Clauses(tokens, cover(len(tokens), openers.start, openers.end))
        self._glue = Glue(tokens, cues, self._in_cue, asides)
        self._fronting = Fronting(tokens, cues, self._glue, self.clauses)
        self._answer = answer_starts(tokens, cues.divider_end)

    def fill(self) -> Slots:
        tokens, cues, fronted = self._tokens, self._cues, self._fronting.is_fronted
        before = LeftSlot(tokens, cues, self._glue, self.clauses, self._fronting, self._mishaps)
        left, right = self._in_noun_phrases(self._left(before), self._right())

        stance = Stance(
            tokens,
            cues,
            self.clauses,
            np.where(fronted, cues.start, self._glue.start),
            self._asides,
        )
        polarity, denials = stance.polarity(left.start, right.start)
        stance.reject_unstated()
        # In "caused no damage because of A", the damage did not happen.
        undone = Positions(denials).within(left.start, left.end) & (polarity == ASSERTED)
        cues.reject(undone, "what stands before it did not happen")
        # "It does not cause sleepiness, so I can drive", "prevents skids by melting ice".
        concludes = before.continues & cues.traits.connective & ~cues.traits.attached & ~fronted
        cues.reject(
            concludes & (polarity != ASSERTED)[before.earlier],
            "what stands before it did not happen",
        )
        hedged = stance.is_hedged(right.start)

        # "The fish therefore spoils".
        right.start = np.where(before.inside_effect, before.effect_start, right.start)
        cause_on_right = cues.traits.cause_on_right & ~fronted
        decreases, its_words = _decreases(tokens, right.replaced(cause_on_right, left))
        cues.reject(decreases & (polarity != ASSERTED), "it denies or prevents a decrease")
        polarity = np.where(decreases, PREVENTED, polarity)
        silent = self._silent() | denials | its_words
        may_list = ~cues.traits.takes_clause & ~fronted
        return Slots(left, right, cause_on_right, polarity, hedged, may_list, silent)

    def _in_noun_phrases(self, left: Ranges, right: Ranges) -> tuple[Ranges, Ranges]:
        """The slots of the cues that stand inside a noun phrase."""
        tokens, cues, traits = self._tokens, self._cues, self._cues.traits
        # "[Heat]-related [failures]".
        modifier = tokens.find_other_than(Tag.NOUN).last(cues.start - 2) + 1
        left = left.replaced(traits.compound, Ranges(modifier, cues.start))
        right = right.replaced(
            traits.compound, Ranges(cues.end, noun_phrase_ends(tokens, cues.end))
        )
        # "[The damage] that [the storm] caused".
        noun = tokens.find_other_than(Word.COMMA, Word.RELATIVE).last(cues.divider_start - 1)
        phrase = tokens.find_other_than(*NOUN_PHRASE, Word.OF).last(noun) + 1
        left = left.replaced(traits.trailing, Ranges(phrase, noun + 1))
        return left, right.replaced(traits.trailing, Ranges(cues.divider_end, cues.start))

    def _left(self, before: LeftSlot) -> Ranges:
        cues, traits, fronting = self._cues, self._cues.traits, self._fronting
        # "He died of", or only "died of" where nothing stands before it.
        start = np.where(before.is_missing, cues.start, before.ranges.start)
        slot = before.ranges.replaced(traits.is_event, Ranges(start, cues.start + 1))
        # "The cause of [B] was", "[the soup was so salty] that".
        start = np.where(traits.has_left, slot.start, cues.end)
        slot = slot.replaced(traits.first_slot_inside, Ranges(start, cues.divider_start))
        # "Because A, B".
        reason = Ranges(
            cues.divider_end, np.minimum(fronting.main_clause, self._next_glue(cues.end))
        )
        slot = slot.replaced(fronting.is_fronted, reason)

        filled_otherwise = (
            traits.is_event | traits.trailing | traits.first_slot_inside | fronting.is_fronted
        )
        cues.reject(before.is_missing & ~filled_otherwise, "nothing before it can fill a slot")
        return slot

    def _right(self) -> Ranges:
        tokens, cues, traits, answer = self._tokens, self._cues, self._cues.traits, self._answer
        fronted, main_clause = self._fronting.is_fronted, self._fronting.main_clause
        start = np.select([fronted, traits.defining], [main_clause, answer], cues.divider_end)

        is_clause = traits.takes_clause | fronted
        # "The reason was that A".
        is_clause |= traits.defining & tokens.is_a(answer - 1, Word.THAT)
        # A user's "given A, B".
        is_clause |= traits.connective & ~traits.has_left
        ends = (find(tokens, self.clauses, start) for find in (clause_ends, phrase_ends))
        end = np.minimum(np.where(is_clause, *ends), self._next_glue(start))
        no_answer = traits.defining & ~names_something(tokens, answer, end)
        cues.reject(no_answer, "what follows it names nothing")
        # "Forced [the crew to leave]".
        return Ranges(np.where(traits.last_slot_inside, cues.end, start), end)

    def _next_glue(self, start: np.ndarray) -> np.ndarray:
        """Where the next cue's glue begins, or the sentence ends: no slot runs past that."""
        cues, sentence_end = self._cues, self._tokens.sentence_end(self._cues.start)
        next_cue = np.searchsorted(cues.start, start)
        next_cue = np.where(self._is_read_through(start, next_cue), next_cue + 1, next_cue)
        in_sentence = np.append(cues.start, len(self._tokens))[next_cue] < sentence_end
        return np.where(in_sentence, self._glue.start.take(next_cue, mode="clip"), sentence_end)

    def _is_read_through(self, start: np.ndarray, next_cue: np.ndarray) -> np.ndarray:
        """In "because it caused nausea" and "for causing a crash", the reason includes the cue."""
        tokens, cues, traits = self._tokens, self._cues, self._cues.traits
        exists, next_cue = next_cue < len(cues), np.minimum(next_cue, len(cues) - 1)
        brings_about = (traits.verb & ~traits.cause_on_right & ~traits.prevents)[next_cue]
        words = tokens.find_other_than(Tag.PRONOUN, Word.AUXILIARY, Tag.ADVERB)
        no_subject = ~words.within(start, cues.start[next_cue])
        negated = tokens.find(Word.NEGATOR).within(start, cues.start[next_cue])
        return self._fronting.explains & exists & brings_about & no_subject & ~negated

    def _silent(self) -> np.ndarray:
        """The tokens that are no events."""
        tokens, cues, size = self._tokens, self._cues, len(self._tokens)
        # The noun of "this problem caused" may be in another cue's slot.
        glue_start = np.maximum(self._glue.start, self._glue.sentence_start)
        glue = cover(size, glue_start, cues.start) & ~tokens.are(Tag.NOUN)
        events_of_cues = marking(size, cues.start[cues.traits.is_event])
        silent = (self._in_cue | self._asides | glue) & ~events_of_cues
        # "The cause was FOUND TO BE".
        defining = cues.traits.defining
        silent |= cover(size, cues.divider_end[defining], self._answer[defining])
        return silent | _set_aside(tokens)


def _tag_verbs(tokens: Tokens, verbs: Candidates) -> None:
    """A verb that passed its guards is a verb, whatever the tagger made of it."""
    before = tokens.past_adverbs(verbs.start - 1)
    dependent = verbs.traits.passive | tokens.is_a(before, Word.AUXILIARY, Word.TO)
    tags = np.select([verbs.traits.gerund, dependent], [Tag.GERUND, Tag.PARTICIPLE], Tag.FINITE)
    tokens.retag(verbs.start, tags)


def _opens_clause(tokens: Tokens, cues: Candidates) -> np.ndarray:
    """Connectives do, except a "due to" that stands inside a clause, after its verb."""
    traits = cues.traits
    after_verb = tokens.find(Tag.FINITE).within(tokens.sentence_start(cues.start), cues.start)
    after_conjunction = tokens.is_a(cues.start - 1, Tag.COORDINATOR, Tag.SUBORDINATOR)
    inside = traits.cause_on_right & ~traits.takes_clause & after_verb & ~after_conjunction
    return traits.connective & ~inside & ~traits.compound


def _decreases(tokens: Tokens, effect: Ranges) -> tuple[np.ndarray, np.ndarray]:
    """Which effects are "fewer injuries" or "a sharp drop in them", and the words that say so."""
    fewer = tokens.are(Word.FEWER) & ~following(tokens.are(Word.THAN))
    decrease = tokens.are(Word.DECREASE) & following(tokens.are(Word.SPECIFIER))
    describing = (
        tokens.are(Tag.DETERMINER, Tag.ADJECTIVE, Tag.ADVERB, Tag.NUMBER, Tag.MARK) & ~tokens.edge
    )
    word = Positions(~describing | fewer | decrease).next(effect.start)
    decreases = (fewer | decrease)[word] & (word + 1 < effect.end)
    return decreases, cover(len(tokens), effect.start[decreases], word[decreases] + 1)


def _set_aside(tokens: Tokens) -> np.ndarray:
    """What follows "rather than", "instead of" or "despite" is neither cause nor effect."""
    of_two_words = tokens.are(Word.REJECTER) & following(tokens.are(Word.OF, Word.THAN))
    start = np.flatnonzero(tokens.are(Word.DESPITE) | of_two_words)
    first_word = np.where(of_two_words[start], start + 2, start + 1)
    end = tokens.find_other_than(*NOUN_PHRASE, Word.OF).next(first_word + 1)
    return cover(len(tokens), start, np.minimum(end, tokens.sentence_end(start)))
