"""The second part of a cue in two parts: the "that" of "so salty that"."""

import numpy as np

from kb.arrays import marking, spread
from kb.extract.cues.candidates import Candidates
from kb.extract.cues.preset import Preset
from kb.extract.cues.templates import ASIDE, Template
from kb.extract.text.grammar import Word
from kb.extract.text.tags import Tag
from kb.extract.text.tokens import Tokens
from kb.extract.text.vocabulary import Vocabulary

# No divider is looked for further from its anchor, so that long sentences take linear time.
_FURTHEST = 50


class DividerFinder:
    def __init__(self, preset: Preset, vocabulary: Vocabulary) -> None:
        self._templates, self._paper_rules = preset.templates, preset.paper_rules
        dividers = {tuple(template.dividers) for template, _ in preset.templates} - {()}
        self._matchers = {phrases: vocabulary.matcher(list(phrases)) for phrases in dividers}

    def find(self, tokens: Tokens, found: Candidates, asides: np.ndarray) -> None:
        """Note in `found` the nearest divider of each that needs one, or reject it."""
        template_number = found.traits.template_number
        for number in np.unique(template_number[found.traits.divided]).tolist():
            template, group = self._templates[number]
            own = np.flatnonzero(template_number == number)
            reach = _FURTHEST if self._paper_rules else min(group.within, _FURTHEST)
            first, last = _window(tokens, found.start[own], found.end[own], template, reach)
            has_one, start, end = self._nearest(tokens, first, last, template)
            found.reject(own[~has_one], f'its second part, "{template.dividers[0]}", is not near')
            own = own[has_one]
            found.divider_start[own], found.divider_end[own] = start, end
            if template.trailing and not self._paper_rules:
                found.reject(own[~_follows_noun(tokens, start)], "no noun stands before its clause")
            if not self._paper_rules:
                after, before = (
                    (end, found.start[own]) if template.trailing else (found.end[own], start)
                )
                broken = _is_broken(tokens, asides, after, before, template)
                found.reject(own[broken], "another phrase or clause stands between its two parts")

    def _nearest(
        self, tokens: Tokens, first: np.ndarray, last: np.ndarray, template: Template
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Which windows hold a divider, and the start and end of the nearest in each of those."""
        # The windows are laid end to end and searched at once.
        window, place = spread(first, last + 1)
        hit, hit_end, _ = self._matchers[tuple(template.dividers)].find(tokens.form[place])
        in_one_window = window[hit] == window.take(hit_end - 1, mode="clip")
        hit, size = hit[in_one_window], (hit_end - hit)[in_one_window]
        nearest_first = np.lexsort([-size, -hit if template.trailing else hit])
        windows, first_hit = np.unique(window[hit[nearest_first]], return_index=True)
        chosen = nearest_first[first_hit]
        return marking(len(first), windows), place[hit[chosen]], place[hit[chosen]] + size[chosen]


def _window(
    tokens: Tokens, start: np.ndarray, end: np.ndarray, template: Template, reach: int
) -> tuple[np.ndarray, np.ndarray]:
    """The first and last token where a divider may stand. A slot takes at least one token."""
    if template.trailing:
        return np.maximum(tokens.sentence_start(start) + 1, start - reach), start - 1
    first = end if template.inner == ASIDE else end + 1
    return first, np.minimum(tokens.sentence_end(end), end + reach)


def _follows_noun(tokens: Tokens, divider: np.ndarray) -> np.ndarray:
    """As in "the DAMAGE that the storm caused", but not "the fact that the storm caused"."""
    noun = tokens.find_other_than(Word.COMMA, Word.RELATIVE).last(divider - 1)
    return tokens.is_a(noun, Tag.NOUN) & ~tokens.is_a(noun, Word.CLAIM, Word.BELIEF)


def _is_broken(
    tokens: Tokens, asides: np.ndarray, start: np.ndarray, end: np.ndarray, template: Template
) -> np.ndarray:
    """Between anchor and divider there may be one phrase or, for "_", a mere aside."""
    cue, place = spread(start, end)
    if template.inner == ASIDE:
        # "Caused mainly by", "caused in part by", "caused, he said, by".
        filler = tokens.is_a(place, Word.FILLER) & ~tokens.is_a(place, Word.TO)
        between_commas = tokens.is_a(start, Word.COMMA) & tokens.is_a(end - 1, Word.COMMA)
        stray = ~(tokens.is_a(place, Tag.ADVERB) | filler | asides[place] | between_commas[cue])
    else:
        stray = tokens.is_a(place, Word.COMMA, Tag.SUBORDINATOR, Tag.RELATIVE)
    return marking(len(start), cue[stray])
