"""The slot after a cue: its object, or the clause that it opens."""

import numpy as np

from kb.arrays import Positions, following, previous
from kb.extract.slots.clauses import Clauses
from kb.extract.text.grammar import Word
from kb.extract.text.tags import Tag
from kb.extract.text.tokens import Tokens

# A clause's own subject and verb end nothing, unless the verb is further off than this.
_SHORTEST_SUBJECT = 2
# "The cause was a badly worn old valve": an answer has its noun within this many tokens.
_NOUN_WITHIN = 5


def clause_ends(tokens: Tokens, clauses: Clauses, start: np.ndarray) -> np.ndarray:
    own_verb = np.minimum(clauses.finites.next(start), start + _SHORTEST_SUBJECT)
    return _without_and(tokens, clauses.loose_starts.next(own_verb + 1))


def phrase_ends(tokens: Tokens, clauses: Clauses, start: np.ndarray) -> np.ndarray:
    comma, coordinator = tokens.are(Word.COMMA), tokens.are(Tag.COORDINATOR)
    # "Fossil fuels is": a word that is mostly a noun is a verb only with an object of its own.
    mostly_noun = tokens.vocabulary.tag.take(tokens.form) == Tag.NOUN
    verb = tokens.are(Tag.FINITE) & (~mostly_noun | following(tokens.in_noun_phrase))
    # "Caused a leak and then stopped".
    next_predicate = coordinator & following(verb | (tokens.are(Tag.ADVERB) & following(verb)))
    # A comma ends it, unless a list goes on: "rust, wear, flooding and heat".
    listed_verb = tokens.are(Tag.GERUND, Tag.INFINITIVE) & following(comma | coordinator)
    # ", including wheat", ", as well as theft", ", for example nickel".
    as_well = tokens.are(Word.AS) & following(tokens.are(Word.ADDING))
    example = tokens.are(Word.EXEMPLIFIER) | as_well | following(tokens.are(Word.EXAMPLE))
    # ", worn brakes".
    described = tokens.are(Tag.PARTICIPLE) & following(tokens.are(Tag.NOUN))
    item = tokens.in_noun_phrase | coordinator | listed_verb | example | described
    list_ends = comma & ~following(item)
    # "On 3 May", "in Leeds" and "at age 82" say where and when, not what.
    when_or_where = tokens.are(Tag.NUMBER, Word.TIME) | tokens.vocabulary.proper.take(tokens.form)
    circumstance = tokens.are(Word.CIRCUMSTANCE) & following(when_or_where)

    ends = clauses.any_start | verb | next_predicate | list_ends | circumstance
    # The bracket of "1) fog 2) ice" only numbers an item.
    closing = tokens.are(Word.CLOSING_BRACKET) & ~(
        previous(tokens.are(Tag.NUMBER)) & following(item)
    )
    ends |= tokens.are(Tag.RELATIVE, Word.OPENING_BRACKET) | closing
    stops = Positions(ends)
    # "Caused by: fog".
    end = stops.next(tokens.find_other_than(Word.COLON, Word.BULLET, Word.COMMA).next(start) + 1)
    # "Caused a query, used by billing, to fail".
    aside_end = tokens.find(Word.COMMA).next(end + 1)
    resumes = tokens.is_a(end, Word.COMMA) & tokens.is_a(aside_end + 1, Word.TO)
    resumes &= aside_end < tokens.sentence_end(start)
    end = np.where(resumes, stops.next(aside_end + 1), end)
    return _without_and(tokens, np.minimum(end, tokens.sentence_end(start)))


def _without_and(tokens: Tokens, end: np.ndarray) -> np.ndarray:
    """The "and" before a new subject belongs to neither side."""
    return np.where(tokens.is_a(end - 1, Tag.COORDINATOR), end - 1, end)


def answer_starts(tokens: Tokens, start: np.ndarray) -> np.ndarray:
    """Where A starts in "the cause of B was later found to be A"."""
    reporting = (Word.FINDING, Word.AUXILIARY, Word.NEGATOR, Word.FILLER, Word.HEDGE)
    return tokens.find_other_than(*reporting).next(start)


def names_something(tokens: Tokens, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Whether what follows "the cause was" is an answer."""
    has_noun = tokens.find(Tag.NOUN, Tag.GERUND).within(
        start, np.minimum(start + _NOUN_WITHIN, end)
    )
    # "Was unknown", "was a mystery".
    unknown = tokens.is_a(start, Word.UNKNOWN) | tokens.is_a(start + 1, Word.UNKNOWN)
    # "Was fixed by", "was small in", "was under review", "was reported to staff".
    predicate = tokens.are(Tag.PARTICIPLE, Tag.ADJECTIVE) & following(tokens.are(Tag.PREPOSITION))
    predicate |= tokens.are(Tag.PREPOSITION) | previous(tokens.are(Word.TO))
    return has_noun & ~unknown & ~predicate[start]


def noun_phrase_ends(tokens: Tokens, start: np.ndarray) -> np.ndarray:
    """ "Heat-related [pump failures] were"."""
    return tokens.find_other_than(Tag.NOUN, Tag.ADJECTIVE).next(start + 1)
