"""Telling a cue from its false friends by the words around it."""

from functools import cached_property

import numpy as np

from kb.arrays import Positions, following, previous
from kb.extract.cues.matches import Matches
from kb.extract.cues.preset import Preset
from kb.extract.text.tags import NOMINALS, VERBS, Tag, tag_set
from kb.extract.text.tokens import Tokens
from kb.extract.text.vocabulary import EDGE, Vocabulary

# Guards that look at a noun accept its plural; the others take words as they are spelt.
_ON_NOUNS = ("after", "subject", "not_subject", "object", "not_object")
_ON_WORDS = ("tags", "not_after", "before", "not_before", "then")
# The cheap ones come first.
_GUARDS = (*_ON_WORDS, *_ON_NOUNS, "complement", "unless")


def _is_verb(tokens: Tokens, at: np.ndarray) -> np.ndarray:
    """After a cue's "to", where taggers see too many: "due to arrive", not "due to wear"."""
    vocabulary, form = tokens.vocabulary, tokens.form[at]
    infinitive = tokens.tag[at] == Tag.INFINITIVE
    has_object = np.isin(tokens.tag[at + 1], [Tag.DETERMINER, Tag.PRONOUN]) & infinitive
    dated = tokens["times"] | tokens.tagged(Tag.NUMBER)
    scheduled = dated[at + 1] | tokens["circumstances"][at + 1] & dated[at + 2]
    # "Is due to land at noon", but "was due to rain on Monday".
    scheduled &= tokens["copulas"][tokens.past_adverbs(at - 3)] & ~vocabulary.is_condition[form]
    only_verb = infinitive & ~vocabulary.may_be_noun[form]
    return vocabulary.may_be_verb[form] & (only_verb | has_object | scheduled)


def _is_attribute(tokens: Tokens, at: np.ndarray) -> np.ndarray:
    """An adjective that needs a noun after it: "genetic causes", not "being ill causes"."""
    adjective = (tokens.tag[at] == Tag.ADJECTIVE) & ~tokens.vocabulary.may_be_noun[tokens.form[at]]
    return adjective & ~VERBS[tokens.tag[tokens.past_adverbs(at - 1)]]


_TESTS = {"VERB": _is_verb, "ATTRIBUTE": _is_attribute}


class WordClass:
    """Words, tags such as NOUN, senses such as noun.state, and ^ for a sentence's edge."""

    def __init__(self, items: list[str], vocabulary: Vocabulary, inflected: bool) -> None:
        self._tags = tag_set(*(Tag[item] for item in items if item in Tag.__members__))
        self._tests = [_TESTS[item] for item in items if item in _TESTS]
        words = (item for item in items if item not in (*Tag.__members__, *_TESTS))
        self.forms = vocabulary.among(words, inflected)
        self.forms[EDGE] = "^" in items

    def holds(self, tokens: Tokens, at: np.ndarray) -> np.ndarray:
        held = self.forms[tokens.form[at]] | self._tags[tokens.tag[at]]
        for test in self._tests:
            held |= test(tokens, at)
        return held


class _Surroundings:
    """The places that guards look at, for every match. A missing word gives an edge."""

    def __init__(self, tokens: Tokens, found: Matches) -> None:
        self.tokens, self.found = tokens, found
        self.tags, self.before, self.then = found.start, found.end, found.divider_end

    def meets(self, guard: str, words: WordClass, own: np.ndarray) -> np.ndarray:
        tokens = self.tokens
        if guard == "unless":
            start, edges = self.found.start[own], tokens.edges
            listed = Positions(words.forms.take(tokens.form))
            return listed.within(edges.last(start) + 1, edges.next(start))
        if guard == "subject":
            return np.logical_or(*(words.holds(tokens, places[own]) for places in self.subjects))
        return words.holds(tokens, getattr(self, guard)[own])

    @cached_property
    def after(self) -> np.ndarray:
        """Adverbs may part a noun cue from its verb: "is often the cause of"."""
        last = self.found.start - 1
        return np.where(self.found.trait("noun"), self.tokens.past_adverbs(last), last)

    @cached_property
    def _heads(self) -> Positions:
        noun = self.tokens.tagged(Tag.NOUN)
        return Positions(noun & ~following(noun) | self.tokens.edge)

    @cached_property
    def subjects(self) -> tuple[np.ndarray, np.ndarray]:
        """The nearest noun or pronoun, and the head of its phrase: "the PATH by the WOOD"."""
        tokens = self.tokens
        named = Positions(tokens.tagged(Tag.NOUN, Tag.PRONOUN) | tokens.edge)
        nearest = named.last(self.found.start - 1)
        outside = Positions(~(tokens.in_noun_phrase | tokens.tagged(Tag.PREPOSITION)))
        return nearest, np.minimum(self._heads.next(outside.last(nearest) + 1), nearest)

    @cached_property
    def _object_end(self) -> np.ndarray:
        tokens, start = self.tokens, self.found.end
        inside = tokens.in_noun_phrase | tokens.tagged(Tag.ADVERB) | tokens["of"]
        return Positions(~inside).next(start + tokens["commas"][start])

    @cached_property
    def object(self) -> np.ndarray:
        head = self._heads.next(self.found.end)
        return np.where(head <= self._object_end + 2, head, 0)

    @cached_property
    def complement(self) -> np.ndarray:
        """What follows the object: "made the road SLIPPERY", "so the cook BORROWED"."""
        tokens, end = self.tokens, self._object_end
        # A phrase may stand between a subject and its verb, but not a second subject.
        passable = tokens.in_noun_phrase | tokens.tagged(Tag.ADVERB, Tag.PREPOSITION)
        verb = Positions(~passable).next(end)
        new_subject = tokens.tagged(Tag.DETERMINER, Tag.PRONOUN) & ~tokens.attached
        new_subject &= previous(tokens.tagged(Tag.NOUN, Tag.NUMBER))
        two_subjects = Positions(new_subject).within(self.found.end + 1, verb)
        after = np.where((tokens.tag[verb] == Tag.FINITE) & ~two_subjects, verb, end)

        # "Made the best of it" has no complement; "made her sick" has.
        article = (tokens.tag[end - 2] == Tag.DETERMINER) & ~tokens["possessives"][end - 2]
        tags = tokens.tag[end - 1], tokens.vocabulary.tag[tokens.form[end - 1]]
        adjective = np.equal(tags, Tag.ADJECTIVE).any(axis=0) & ~article
        named = Positions(NOMINALS.take(tokens.tag)).next(self.found.end) < end
        return np.select([adjective & named, named & ~two_subjects], [end - 1, after], 0)


class Guards:
    def __init__(self, preset: Preset, vocabulary: Vocabulary) -> None:
        sizes = [len(group.templates) for group in preset.cues]
        self._group_of_rule = np.repeat(np.arange(len(sizes)), sizes)
        self._groups: list[dict[str, WordClass]] = []
        made: dict[tuple, WordClass] = {}
        for group in preset.cues:
            self._groups.append({})
            for name in filter(group.__getattribute__, _GUARDS):
                key = tuple(preset.listed(getattr(group, name))), name in _ON_NOUNS
                if key not in made:
                    made[key] = WordClass(list(key[0]), vocabulary, key[1])
                self._groups[-1][name] = made[key]

    def passed(self, tokens: Tokens, found: Matches) -> np.ndarray:
        around = _Surroundings(tokens, found)
        passed = np.ones(len(found), bool)
        group_of = self._group_of_rule[found.trait("rule")]
        for group in np.unique(group_of).tolist():
            own = np.flatnonzero(group_of == group)
            for name, words in self._groups[group].items():
                if len(own := own[passed[own]]):
                    forbids = name.startswith("not_") or name == "unless"
                    passed[own] = around.meets(name.removeprefix("not_"), words, own) != forbids
        return passed
