"""Filling slots with the subject, object or clause that each cue governs."""

import numpy as np

from kb.arrays import Positions, cover, following, previous
from kb.extract.cues.matches import Matches
from kb.extract.polarity import ASSERTED
from kb.extract.slots.clauses import Clauses
from kb.extract.slots.glue import Glue
from kb.extract.slots.left_slots import LeftSlots
from kb.extract.slots.ranges import Slots
from kb.extract.slots.stance import Stance
from kb.extract.text.tags import Tag
from kb.extract.text.tokens import Tokens


def grammar_slots(tokens: Tokens, found: Matches, asides: np.ndarray) -> Slots:
    size = len(tokens)
    _tag_verbs(tokens, found[found.trait("verb")])
    in_cue = cover(size, found.start, found.end) | cover(
        size, found.divider_start, found.divider_end
    )
    clauses = Clauses(tokens, cover(size, found.start, found.end * _opens_clause(tokens, found)))
    glue = Glue(tokens, found, in_cue, asides)
    left = LeftSlots(tokens, found, glue, clauses)
    fronted, defining = left.main_clause > 0, found.trait("defining")

    # "The cause of B was found to be A".
    reporting = tokens.among("findings", "auxiliaries", "negators", "fillers", "hedges")
    answer = Positions(~reporting).next(found.divider_end)
    right_start = np.select([fronted, defining], [left.main_clause, answer], found.divider_end)
    takes_clause = found.trait("takes_clause") | fronted | defining & tokens["that"][answer - 1]
    takes_clause |= found.trait("connective") & ~found.trait("has_left")  # a user's "given A, B"
    right_end = _right_ends(tokens, clauses, right_start, takes_clause)
    right_end = np.minimum(right_end, _next_glue(tokens, found, glue, right_start))
    right_end[defining & ~_names_something(tokens, answer, right_end)] = 0
    right_start = np.where(found.trait("inner_is_right"), found.end, right_start)

    left_start = np.where(fronted | ~found.trait("has_left"), found.end, left.start)
    # "It died of": the verb is event enough.
    left_start = np.where(found.trait("is_event") & (left.end == 0), found.start, left_start)
    left_end = np.select(
        [fronted, found.trait("inner_is_left"), found.trait("is_event")],
        [
            np.minimum(left.main_clause, _next_glue(tokens, found, glue, found.end)),
            found.divider_start,
            found.start + 1,
        ],
        left.end,
    )

    stance = Stance(tokens, found, clauses, np.where(fronted, found.start, glue.start))
    polarity, denials = stance.polarity(left_start, right_start)
    # In "caused no damage because of A", the damage did not happen.
    undone = Positions(cover(size, denials, denials + 1)).within(left_start, left_end)
    right_end[~stance.is_stated(polarity) | undone & (polarity == ASSERTED)] = 0
    silent = in_cue | asides | cover(size, glue.start, found.start) & ~tokens.tagged(Tag.NOUN)
    silent[found.start[found.trait("is_event")]] = False
    silent |= cover(size, found.divider_end, answer * defining)
    silent |= _rejected(tokens)
    silent[denials] = True
    return Slots(
        left_start,
        left_end,
        np.minimum(right_start, left.effect_start),
        right_end,
        cause_on_right=found.trait("cause_on_right") & ~fronted,
        polarity=polarity,
        hedged=stance.is_hedged(right_start),
        silent=silent,
    )


def _tag_verbs(tokens: Tokens, verbs: Matches) -> None:
    """A verb that passed its guards is a verb, whatever the tagger made of it."""
    before = tokens.past_adverbs(verbs.start - 1)
    dependent = verbs.trait("passive") | tokens["auxiliaries"][before] | tokens["to"][before]
    tags = np.select([verbs.trait("gerund"), dependent], [Tag.GERUND, Tag.PARTICIPLE], Tag.FINITE)
    tokens.retag(verbs.start, tags)


def _opens_clause(tokens: Tokens, found: Matches) -> np.ndarray:
    """Connectives do, except a "due to" that stands inside a clause, after its verb."""
    sentence_start = tokens.edges.last(found.start)
    inside = Positions(tokens.tagged(Tag.FINITE)).within(sentence_start, found.start)
    inside &= ~found.trait("takes_clause") & found.trait("cause_on_right")
    inside &= ~tokens.tagged(Tag.COORDINATOR, Tag.SUBORDINATOR)[found.start - 1]
    return found.trait("connective") & ~inside


def _rejected(tokens: Tokens) -> np.ndarray:
    """What follows "rather than", "instead of" or "despite" is neither cause nor effect."""
    opens = tokens["despite"] | tokens["rejecters"] & following(tokens.among("of", "than"))
    start = np.flatnonzero(opens)
    first_word = start + 2 - tokens["despite"][start]
    end = Positions(~(tokens.in_noun_phrase | tokens["of"])).next(first_word + 1)
    return cover(len(tokens), start, np.minimum(end, tokens.edges.next(start)))


def _next_glue(tokens: Tokens, found: Matches, glue: Glue, start: np.ndarray) -> np.ndarray:
    """Where the next cue's glue begins, or the sentence ends: no slot runs past that."""
    after = np.searchsorted(found.start, start)
    sentence_end = tokens.edges.next(found.start)
    in_sentence = np.append(found.start, len(tokens))[after] < sentence_end
    return np.where(in_sentence, np.append(glue.start, 0)[after], sentence_end)


def _names_something(tokens: Tokens, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Not "unknown" or "under investigation"."""
    has_noun = Positions(tokens.tagged(Tag.NOUN, Tag.GERUND)).within(
        start, np.minimum(start + 5, end)
    )
    unknown = tokens["unknowns"][start] | tokens["unknowns"].take(start + 1, mode="clip")
    # "Was fixed by", "was small in", "was reported to".
    predicate = tokens.tagged(Tag.PARTICIPLE, Tag.ADJECTIVE) & following(
        tokens.tagged(Tag.PREPOSITION)
    )
    predicate |= tokens.tagged(Tag.PREPOSITION) | previous(tokens["to"])
    return has_noun & ~unknown & ~predicate[start]


def _right_ends(
    tokens: Tokens, clauses: Clauses, start: np.ndarray, takes_clause: np.ndarray
) -> np.ndarray:
    comma, coordinator = tokens["commas"], tokens.tagged(Tag.COORDINATOR)
    # "Fossil fuels is": a word that is mostly a noun is a verb only with an object of its own.
    mostly_noun = tokens.vocabulary.tag.take(tokens.form) == Tag.NOUN
    verb = tokens.tagged(Tag.FINITE) & (~mostly_noun | following(tokens.in_noun_phrase))
    item = tokens.in_noun_phrase | coordinator
    item |= tokens.tagged(Tag.GERUND, Tag.INFINITIVE) & following(comma | coordinator)
    # "On 3 May", "in Leeds" and "at age 82" say where and when, not what.
    circumstance = tokens["circumstances"] & following(
        tokens.tagged(Tag.NUMBER) | tokens["times"] | tokens.vocabulary.proper.take(tokens.form)
    )
    ends_phrase = clauses.any_start | verb | circumstance | tokens.tagged(Tag.RELATIVE)
    ends_phrase |= comma & ~following(item) | tokens.among("openers", "closers")
    ends_phrase |= coordinator & following(verb | tokens.tagged(Tag.ADVERB) & following(verb))
    phrase_end = Positions(ends_phrase).next(start + 1)
    first_verb = np.minimum(clauses.finites.next(start), start + 2)
    end = np.where(takes_clause, clauses.loose_starts.next(first_verb + 1), phrase_end)
    # The "and" before a new subject belongs to neither side.
    return end - coordinator[end - 1]
