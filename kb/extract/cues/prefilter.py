"""Patterns that find where a cue may be, before any text is cut into words.

They only save time: a sentence that they pass over would have given no statement. So they are made
from the very rules and word sets that the later steps use, and err on the side of matching.

They are for Polars, whose engine takes linear time, and they hold a preset's words only as letters
and digits, so a cue is never run as a pattern.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from kb.extract.cues.cue_finder import CueFinder
from kb.extract.cues.cue_group import Guard
from kb.extract.cues.preset import Preset
from kb.extract.cues.word_sets import WordSet
from kb.extract.text.grammar import Word
from kb.extract.text.vocabulary import Vocabulary

# "And so THIS caused": a pointer later in its sentence does not reach the sentence before.
WORDS_BEFORE_POINTER = 2

# A cue with any other guard is mostly something else, as is the "made" of "It made sense".
_MILD_GUARDS = {Guard.TAGS, *(guard for guard in Guard if guard.forbids)}

# ASCII classes keep the automaton small.
_WORD_EDGE = r"(?-u:\b)"
# Between two tokens there may be spaces of any kind, quotes and an abbreviation's full stop.
_GAP = r"[^a-zA-Z0-9]+"
_MARK = r"[^\x00- a-zA-Z0-9]"


@dataclass(frozen=True)
class Prefilter:
    # Finds every cue's anchor in running text.
    anchor: str
    # Holds of a sentence that may need the one before it.
    linking: str | None

    @classmethod
    def of(cls, preset: Preset, finder: CueFinder, vocabulary: Vocabulary) -> "Prefilter":
        def written_out(words: WordSet | None) -> tuple[str, ...]:
            """A guard's words, or none if it names a tag or a sense."""
            if words is None or not words.only_words:
                return ()
            spelt = vocabulary.spellings(words.forms)
            return tuple(spelt) if all(word[0].isalnum() for word in spelt) else ()

        # The words that must stand beside a cue spare the many other uses of "from" or "make".
        anchors: dict[tuple, list[str]] = defaultdict(list)
        for (number, noun), rules in groupby(
            finder.rules, lambda r: (r.group_number, r.group.noun)
        ):
            guards = finder.guards.of_group[number]
            # A noun's modifiers stand between it and the word before it.
            left = () if noun else written_out(guards.get(Guard.AFTER))
            anchors[left, written_out(guards.get(Guard.BEFORE))] += (rule.anchor for rule in rules)
        branches = (
            _GAP.join(_any_of(part) for part in (left, some, right) if part)
            for (left, right), some in anchors.items()
        )
        pointing = rf"^\W*(?:\w\S*\s\W*){{0,{WORDS_BEFORE_POINTER}}}{_any_of(Word.POINTER.listed)}"
        links = [rule.anchor for rule in finder.rules if rule.group.links]
        linking = f"(?i){pointing}|{_any_of(links)}" if links else f"(?i){pointing}"
        return cls(f"(?i){'|'.join(branches)}", None if preset.paper_rules else linking)


def _steps(phrase: str) -> tuple[str, ...]:
    """The pieces of the pattern for one phrase. Its marks are left to the gaps between words."""
    words = re.findall(r"[a-z0-9]+", phrase)
    if not words:
        return (_MARK,)
    steps = [_WORD_EDGE, *words[0]]
    for word in words[1:]:
        steps += [_GAP, *word]
    return (*steps, _WORD_EDGE)


def _any_of(phrases: Iterable[str]) -> str:
    return f"(?:{_trie(sorted(set(map(_steps, phrases))), 0)})"


def _trie(phrases: list[tuple[str, ...]], depth: int) -> str:
    """With shared beginnings written once, the search runs twice as fast."""
    if len(phrases) == 1 or len(phrases[0]) == depth:
        return "".join(phrases[0][depth:])
    groups = groupby(phrases, itemgetter(depth))
    branches = [step + _trie(list(group), depth + 1) for step, group in groups]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


def link_pattern(preset: Preset) -> str:
    """Matches the opening of a sentence that leans on the one before: "As a result", "This led".

    Python and Polars both take it. Readers use it so as not to cut a text at such a place.
    """
    links, verbs = set(), set()
    for template, group in preset.templates:
        if group.links:
            modifiers = "(?:the |a )?(?:root )?" if group.noun else ""
            links |= {modifiers + _plain(anchor) for anchor in template.anchors}
        elif template.left and group.guards.keys() <= _MILD_GUARDS and not template.dividers:
            verbs |= set(map(_plain, template.anchors))
    pointers = "|".join([*Word.POINTER.listed, "which"])
    pointing = f"(?:{pointers})(?:,? [a-z]{{1,12}}){{0,3}},? (?:{'|'.join(sorted(verbs - {''}))})"
    return f"(?i:{'|'.join([*sorted(links - {''}), pointing])})[ ,:]"


def _plain(phrase: str) -> str:
    return " ".join(re.findall("[a-z0-9]+", phrase))
