"""Finding a preset's cues among tokens."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import polars as pl

from kb.extract.columns import Places, cover, following, spread
from kb.extract.guards import Guards
from kb.extract.phrases import PhraseMatcher, leftmost_longest
from kb.extract.preset import Preset, grammar
from kb.extract.tags import Tag
from kb.extract.templates import ASIDE, CAUSE, spellings
from kb.extract.tokens import Tokens
from kb.extract.vocabulary import Vocabulary

_FALSE_FRIEND, _ASIDE = -1, -2


@dataclass
class Matches:
    """Cues in order of place. With no divider, its start and end are the anchor's end."""

    rule: np.ndarray
    phrase: np.ndarray
    start: np.ndarray
    end: np.ndarray
    divider_start: np.ndarray
    divider_end: np.ndarray

    def __len__(self) -> int:
        return len(self.rule)

    def __getitem__(self, chosen: np.ndarray) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[chosen] for f in fields(self)})


class Rules:
    """A preset's templates, with what the later steps ask about them as arrays."""

    def __init__(self, preset: Preset) -> None:
        self.templates, self.cues = map(list, zip(*preset.templates(), strict=True))
        templates, cues = self.templates, self.cues
        self.cause_on_right = np.array([t.right == CAUSE for t in templates])
        self.has_left = np.array([t.left is not None for t in templates])
        self.trailing = np.array([t.trailing for t in templates])
        self.divided = np.array([t.inner is not None for t in templates])
        self.inner_is_aside = np.array([t.inner == ASIDE for t in templates])
        self.inner_is_left = np.array([t.inner not in (None, ASIDE, t.right) for t in templates])
        self.verb = np.array([group.verb for group in cues])
        self.noun = np.array([group.noun for group in cues])
        self.links = np.array([group.links for group in cues])
        self.is_event = np.array([group.is_event for group in cues])
        self.takes_clause = np.array([group.slot == "clause" for group in cues])
        self.prevents = np.array([group.polarity == "prevented" for group in cues])
        self.within = np.array([min(group.within, 50) for group in cues])

    def phrases(self) -> list[str]:
        return [phrase for t in self.templates for phrase in (*t.anchors, *t.dividers)]


def _matcher(vocabulary: Vocabulary, phrases: list[str]) -> PhraseMatcher:
    return PhraseMatcher(*vocabulary.forms_of(phrases), len(vocabulary))


def _name(anchor: str, rules: Rules, rule: int) -> str:
    """What a statement calls its cue: "because", "caused by", "so … that"."""
    name = anchor.replace(" ,", ",").strip(", ")
    dividers = rules.templates[rule].dividers if rule >= 0 else []
    if len(dividers) != 1 or not dividers[0].isalpha():
        return name
    return f"{name} {dividers[0]}" if rules.inner_is_aside[rule] else f"{name} … {dividers[0]}"


class CueFinder:
    def __init__(self, preset: Preset, rules: Rules, vocabulary: Vocabulary) -> None:
        self._rules, self._literal = rules, preset.literal
        rules_of: dict[str, list[int]] = {}
        for pattern in preset.false_friends:
            rules_of |= {phrase: [_FALSE_FRIEND] for phrase in spellings(pattern, preset.listed)}
        rules_of |= {phrase: [_ASIDE] for phrase in grammar()["asides"] if not preset.literal}
        for number, template in enumerate(rules.templates):
            for anchor in template.anchors:
                rules_of.setdefault(anchor, []).append(number)
        self._anchors = _matcher(vocabulary, list(rules_of))
        self._rule_ends = np.cumsum([0, *map(len, rules_of.values())])
        self._rule_lists = np.concatenate(list(rules_of.values()))
        self.names = pl.Series(
            [_name(anchor, rules, rule) for anchor, listed in rules_of.items() for rule in listed]
        )
        self._dividers = {
            dividers: _matcher(vocabulary, list(dividers))
            for dividers in {tuple(template.dividers) for template in rules.templates} - {()}
        }
        self._guards = Guards(preset, rules.cues, vocabulary)

    def find(self, tokens: Tokens) -> tuple[Matches, np.ndarray]:
        """The cues, and which tokens are in asides such as "in turn"."""
        start, end, phrase = self._anchors.find(tokens.form)
        match, listed = spread(self._rule_ends[phrase], self._rule_ends[phrase + 1])
        found = Matches(
            self._rule_lists[listed], listed, start[match], *np.tile(end[match], (3, 1))
        )
        is_aside = found.rule == _ASIDE
        asides = cover(len(tokens), found.start[is_aside], found.end[is_aside])
        found = found[~is_aside]

        passed = found.rule == _FALSE_FRIEND
        real = np.flatnonzero(~passed)
        anchor_start = found.start.copy()
        self._take_in_modifiers(tokens, found, real[self._rules.noun[found.rule[real]]])
        passed[real] = self._find_dividers(tokens, found, real, asides)
        real = real[passed[real]]
        passed[real] = self._guards.passed(tokens, found[real])
        found, anchor_start = found[passed], anchor_start[passed]

        # What follows "caused" decides between "A caused B" and "B caused, he said, by A".
        reach = np.where(self._rules.inner_is_aside[found.rule], found.divider_end, found.end)
        reach = np.where(found.rule < 0, found.end, reach)
        undivided = found.divider_end == found.end
        found = found[leftmost_longest(anchor_start, reach, undivided, found.rule)]
        found = found[found.rule >= 0]
        found.start[1:] = np.maximum(found.start[1:], found.end[:-1])
        return found, asides

    def _take_in_modifiers(self, tokens: Tokens, found: Matches, nouns: np.ndarray) -> None:
        """ "One of the main causes of" is all cue."""
        if len(nouns):
            modifier = tokens.tagged(Tag.DETERMINER, Tag.ADJECTIVE) | tokens["modifiers"]
            partitive = tokens["partitives"] & following(tokens["of"])
            modifier[1:] |= partitive[:-1]
            modifier = (modifier | partitive) & ~tokens["negators"]
            found.start[nouns] = Places(~modifier).last(found.start[nouns] - 1) + 1

    def _find_dividers(
        self, tokens: Tokens, found: Matches, real: np.ndarray, asides: np.ndarray
    ) -> np.ndarray:
        """Note the dividers in `found`, and say which matches lack none."""
        rules, complete = self._rules, np.ones(len(found), bool)
        divided = real[rules.divided[found.rule[real]]]
        for rule in np.unique(found.rule[divided]).tolist():
            own = divided[found.rule[divided] == rule]
            start, end = found.start[own], found.end[own]
            if rules.trailing[rule]:
                first, limit = tokens.edges.last(start) + 2, start - 1
            else:
                first = end + (not rules.inner_is_aside[rule])
                reach = 50 if self._literal else rules.within[rule]
                limit = np.minimum(tokens.edges.next(end), end + reach + 1)
            owner, place = spread(np.maximum(first, limit - 50), limit + 1)
            matcher = self._dividers[tuple(rules.templates[rule].dividers)]
            hit, hit_end, _ = matcher.find(tokens.form[place])
            inside = owner[hit] == owner[hit_end - 1]
            hit, size = hit[inside], (hit_end - hit)[inside]
            order = np.lexsort([-size, -hit if rules.trailing[rule] else hit])
            owners, nearest = np.unique(owner[hit[order]], return_index=True)
            complete[own] = False
            own, at = own[owners], place[hit[order[nearest]]]
            found.divider_start[own], found.divider_end[own] = at, at + size[order[nearest]]
            complete[own] = self._literal or _plain_inside(
                tokens, asides, found[own], rules.inner_is_aside[rule]
            )
        return complete[real]


def _plain_inside(tokens: Tokens, asides: np.ndarray, found: Matches, aside: bool) -> np.ndarray:
    """Whether what stands between anchor and divider is one phrase, or else a mere aside."""
    match, place = spread(found.end, found.divider_start)
    tag, comma = tokens.tag[place], tokens["commas"]
    if aside:
        bracketed = comma[found.end] & comma[found.divider_start - 1]
        stray = (tag != Tag.ADVERB) & ~asides[place] & ~bracketed[match]
    else:
        stray = comma[place] | np.isin(tag, [Tag.SUBORDINATOR, Tag.RELATIVE])
    return np.bincount(match[stray], minlength=len(found)) == 0
