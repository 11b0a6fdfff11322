"""Telling a cue from its false friends by the words around it."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from kb.extract.columns import Places, following, previous
from kb.extract.preset import Cues, Preset
from kb.extract.tags import NOMINALS, VERBS, Tag, tag_set
from kb.extract.tokens import Tokens
from kb.extract.vocabulary import EDGE, Vocabulary

if TYPE_CHECKING:
    from kb.extract.cues import Matches

# Guards that look at a noun accept its plural; the others take words as they are spelt.
_NOUN_GUARDS = ("after", "subject", "not_subject", "object", "not_object")
_GUARDS = (
    *_NOUN_GUARDS,
    "tags",
    "not_after",
    "before",
    "not_before",
    "then",
    "complement",
    "unless",
)


class WordClass:
    """Words, tags such as NOUN, senses such as noun.state, and ^ for a sentence's edge."""

    def __init__(self, items: list[str], vocabulary: Vocabulary, inflected: bool) -> None:
        self._tags = tag_set(*(Tag[item] for item in items if item in Tag.__members__))
        self.forms = vocabulary.among((i for i in items if i not in Tag.__members__), inflected)
        self.forms[EDGE] = "^" in items

    def holds(self, tokens: Tokens, at: np.ndarray) -> np.ndarray:
        return self.forms[tokens.form[at]] | self._tags[tokens.tag[at]]


class _Surroundings:
    """The places that guards look at, for every match. A missing noun gives an edge."""

    def __init__(self, tokens: Tokens, found: "Matches") -> None:
        self.tokens, self.start, self.end = tokens, found.start, found.end

    @cached_property
    def _heads(self) -> Places:
        noun = self.tokens.tagged(Tag.NOUN)
        return Places(noun & ~following(noun) | self.tokens.edge)

    @cached_property
    def after_adverbs(self) -> np.ndarray:
        return Places(~self.tokens.tagged(Tag.ADVERB)).last(self.start - 1)

    @cached_property
    def subjects(self) -> tuple[np.ndarray, np.ndarray]:
        """The nearest noun or pronoun, and the head of its phrase: "the PATH through the WOOD"."""
        tokens = self.tokens
        nearest = Places(tokens.tagged(Tag.NOUN, Tag.PRONOUN) | tokens.edge).last(self.start - 1)
        outside = ~(tokens.in_noun_phrase() | tokens.tagged(Tag.PREPOSITION))
        return nearest, np.minimum(self._heads.next(Places(outside).last(nearest) + 1), nearest)

    @cached_property
    def _object_end(self) -> np.ndarray:
        tokens = self.tokens
        inside = tokens.in_noun_phrase() | tokens.tagged(Tag.ADVERB) | tokens["of"]
        return Places(~inside).next(self.end + self.tokens["commas"][self.end])

    @cached_property
    def object(self) -> np.ndarray:
        head = self._heads.next(self.end)
        return np.where(head <= self._object_end + 2, head, 0)

    @cached_property
    def complement(self) -> np.ndarray:
        """What follows the object: "made the road SLIPPERY", "so the cook BORROWED"."""
        tokens, tag = self.tokens, self.tokens.tag
        named = Places(NOMINALS.take(tag)).next(self.end) < self._object_end
        # A phrase may stand between a subject and its verb.
        passable = tokens.in_noun_phrase() | tokens.tagged(Tag.ADVERB, Tag.PREPOSITION)
        verb = Places(~passable).next(self._object_end)
        after = np.where((tag[verb] == Tag.FINITE) & VERBS[tag[verb]], verb, self._object_end)
        trailing_adjective = (
            tokens.tagged(Tag.ADJECTIVE) & ~following(tokens.in_noun_phrase())
        ) & ~previous(tokens.tagged(Tag.DETERMINER) & ~tokens["possessives"])
        last = self._object_end - 1
        return np.where(named, np.where(trailing_adjective[last], last, after), 0)


class Guards:
    def __init__(self, preset: Preset, cues: list[Cues], vocabulary: Vocabulary) -> None:
        groups = list({id(group): group for group in cues}.values())
        self._group_of_rule = np.array([[g is group for g in groups].index(True) for group in cues])
        self._groups, self._classes = groups, []
        classes: dict[tuple, WordClass] = {}
        for group in groups:
            guards = {}
            for name in filter(group.__getattribute__, _GUARDS):
                items, inflected = preset.listed(getattr(group, name)), name in _NOUN_GUARDS
                key = (*items, inflected)
                if key not in classes:
                    classes[key] = WordClass(items, vocabulary, inflected)
                guards[name] = classes[key]
            self._classes.append(guards)

    def passed(self, tokens: Tokens, found: "Matches") -> np.ndarray:
        around = _Surroundings(tokens, found)
        passed = np.ones(len(found), bool)
        group_of = self._group_of_rule[found.rule]
        for number in np.unique(group_of).tolist():
            own = np.flatnonzero(group_of == number)
            for name, words in self._classes[number].items():
                if len(own := own[passed[own]]):
                    noun = self._groups[number].noun
                    met = _met(name.removeprefix("not_"), words, around, found, own, noun)
                    passed[own] = met != (name.startswith("not_") or name == "unless")
        return passed


def _met(
    guard: str,
    words: WordClass,
    around: _Surroundings,
    found: "Matches",
    own: np.ndarray,
    noun: bool,
) -> np.ndarray:
    tokens = around.tokens
    match guard:
        case "unless":
            start, edges = found.start[own], tokens.edges
            return Places(words.forms.take(tokens.form)).within(
                edges.last(start) + 1, edges.next(start)
            )
        case "subject":
            nearest, head = around.subjects
            return words.holds(tokens, nearest[own]) | words.holds(tokens, head[own])
        case "after":
            places = around.after_adverbs if noun else found.start - 1
        case "tags":
            places = found.start
        case "before":
            places = found.end
        case "then":
            places = found.divider_end
        case _:
            places = getattr(around, guard)
    return words.holds(tokens, places[own])
