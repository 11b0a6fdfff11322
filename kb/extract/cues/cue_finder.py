"""Finding a preset's cues among tokens."""

import numpy as np
import polars as pl

from kb.arrays import Positions, cover, following, previous, spread
from kb.extract.cues.guards import Guards
from kb.extract.cues.matches import ASIDE_RULE, FALSE_FRIEND_RULE, Matches, traits_of
from kb.extract.cues.preset import Cues, Preset
from kb.extract.cues.templates import ASIDE, Template, spellings
from kb.extract.text.grammar import grammar
from kb.extract.text.phrase_matcher import PhraseMatcher, leftmost_longest
from kb.extract.text.tags import Tag
from kb.extract.text.tokens import Tokens
from kb.extract.text.vocabulary import Vocabulary

# No divider is looked for further from its anchor than this.
_FURTHEST_DIVIDER = 50


def _name(anchor: str, template: Template) -> str:
    """What a statement calls its cue: "because", "caused by", "so … that"."""
    name = anchor.replace(" ,", ",").strip(", ")
    if len(template.dividers) != 1 or not template.dividers[0].isalpha():
        return name
    return f"{name}{' ' if template.inner == ASIDE else ' … '}{template.dividers[0]}"


class CueFinder:
    """A rule is a template with its guards. One anchor phrase may serve several rules."""

    def __init__(self, preset: Preset, vocabulary: Vocabulary) -> None:
        self._rules, self._literal = preset.templates, preset.literal
        rules_of: dict[str, list[int]] = {}
        for pattern in preset.false_friends:
            rules_of |= {text: [FALSE_FRIEND_RULE] for text in spellings(pattern, preset.listed)}
        rules_of |= {text: [ASIDE_RULE] for text in grammar()["asides"] if not preset.literal}
        for rule, (template, _) in enumerate(self._rules):
            for anchor in template.anchors:
                rules_of.setdefault(anchor, []).append(rule)

        def matcher(phrases: list[str]) -> PhraseMatcher:
            return PhraseMatcher(*vocabulary.forms_of(phrases), len(vocabulary))

        self._anchors = matcher(list(rules_of))
        self._first_entry = np.cumsum([0, *map(len, rules_of.values())])
        no_rule = Template(None, [], None, [], ""), Cues()
        entries = [
            (anchor, rule, *(self._rules[rule] if rule >= 0 else no_rule))
            for anchor, rules in rules_of.items()
            for rule in rules
        ]
        self._traits = traits_of(entries)
        self.names = pl.Series([_name(anchor, template) for anchor, _, template, _ in entries])
        dividers = {tuple(template.dividers) for template, _ in self._rules} - {()}
        self._dividers = {phrases: matcher(list(phrases)) for phrases in dividers}
        self._guards = Guards(preset, vocabulary)

    def find(self, tokens: Tokens) -> tuple[Matches, np.ndarray]:
        """The cues, and which tokens are in asides such as "in turn"."""
        start, end, anchor = self._anchors.find(tokens.form)
        match, entry = spread(self._first_entry[anchor], self._first_entry[anchor + 1])
        found = Matches(self._traits, entry, start[match], *np.tile(end[match], (3, 1)))
        rule, anchor_start = found.trait("rule"), found.start.copy()
        asides = cover(len(tokens), found.start, found.end * (rule == ASIDE_RULE))

        nouns = found.trait("noun")
        found.start[nouns] = _modifier_starts(tokens, found.start[nouns])
        passed = rule >= 0
        for divided in np.unique(rule[found.trait("divided")]).tolist():
            own = np.flatnonzero(rule == divided)
            passed[own] = self._find_dividers(tokens, found, own, asides, *self._rules[divided])
        passed[passed] = self._guards.passed(tokens, found[passed])
        if not self._literal:
            passed &= ~_is_passive(tokens, found)
        else:
            # Where "because" opens a clause, it is "because A, B" and not "B because A".
            before = found.start - 1
            opening = tokens.tagged(Tag.COORDINATOR, Tag.SUBORDINATOR)[before]
            opening = tokens.edge[before] | opening & found.trait("cause_on_right")
            passed &= ~(found.trait("has_left") & opening)
        passed |= rule == FALSE_FRIEND_RULE
        found, anchor_start, rule = found[passed], anchor_start[passed], rule[passed]

        # What follows "caused" decides between "A caused B" and "B caused, he said, by A".
        reach = np.where(found.trait("inner_is_aside"), found.divider_end, found.end)
        preferred = found.trait("has_left" if self._literal else "divided")
        chosen = leftmost_longest(anchor_start, reach, ~preferred, rule)
        found = found[chosen[rule[chosen] >= 0]]
        found.start[1:] = np.maximum(found.start[1:], found.end[:-1])
        return found, asides

    def _find_dividers(
        self,
        tokens: Tokens,
        found: Matches,
        own: np.ndarray,
        asides: np.ndarray,
        template: Template,
        cues: Cues,
    ) -> np.ndarray:
        """Note in `found` the nearest divider of one rule's matches, and say which have one."""
        start, end = found.start[own], found.end[own]
        if template.trailing:
            first, last = (
                np.maximum(tokens.edges.last(start) + 2, start - _FURTHEST_DIVIDER),
                start - 1,
            )
        else:
            reach = _FURTHEST_DIVIDER if self._literal else min(cues.within, _FURTHEST_DIVIDER)
            first = end + (template.inner != ASIDE)
            last = np.minimum(tokens.edges.next(end), end + reach)
        owner, place = spread(first, last + 1)
        hit, hit_end, _ = self._dividers[tuple(template.dividers)].find(tokens.form[place])
        inside = owner[hit] == owner.take(hit_end - 1, mode="clip")
        hit, size = hit[inside], (hit_end - hit)[inside]
        order = np.lexsort([-size, -hit if template.trailing else hit])
        owners, nearest = np.unique(owner[hit[order]], return_index=True)
        at = place[hit[order[nearest]]]
        found.divider_start[own[owners]] = at
        found.divider_end[own[owners]] = at + size[order[nearest]]
        complete = np.zeros(len(own), bool)
        complete[owners] = self._literal or _is_unbroken(tokens, asides, end[owners], at, template)
        return complete


def _is_passive(tokens: Tokens, found: Matches) -> np.ndarray:
    """Read as "A caused B", "the fire was caused in the night" would point the wrong way."""
    form = tokens.form[found.start]
    participle = (tokens.vocabulary.verb[form] != form) & ~found.trait("gerund")
    forward = found.trait("verb") & ~found.trait("cause_on_right")
    return forward & participle & tokens["copulas"][tokens.past_adverbs(found.start - 1)]


def _modifier_starts(tokens: Tokens, nouns: np.ndarray) -> np.ndarray:
    """All of "one of the main causes of" is cue."""
    modifier = tokens.tagged(Tag.DETERMINER, Tag.ADJECTIVE) | tokens["modifiers"]
    partitive = tokens["partitives"] & following(tokens["of"])
    modifier = (modifier | partitive | previous(partitive)) & ~tokens["negators"]
    return Positions(~modifier).last(nouns - 1) + 1


def _is_unbroken(
    tokens: Tokens, asides: np.ndarray, start: np.ndarray, end: np.ndarray, template: Template
) -> np.ndarray:
    """Whether what stands between anchor and divider is one phrase, or else a mere aside."""
    match, place = spread(start, end)
    tag, comma = tokens.tag[place], tokens["commas"]
    if template.inner == ASIDE:
        stray = (
            (tag != Tag.ADVERB)
            & ~(asides | tokens["fillers"] & ~tokens["to"])[place]
            & ~(comma[start] & comma[end - 1])[match]
        )
    else:
        stray = comma[place] | (tag == Tag.SUBORDINATOR) | (tag == Tag.RELATIVE)
    return np.bincount(match[stray], minlength=len(start)) == 0
