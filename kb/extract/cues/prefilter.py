"""Patterns that find where a preset's cues may be, before any text is cut into words.

They are for Polars, whose engine takes linear time, and they hold a preset's words only as
letters and digits, so a cue is never run as a pattern.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from kb.extract.cues.preset import Preset
from kb.extract.text.grammar import grammar

# ASCII classes keep the automaton small; \xa0 is the no-break space.
_EDGE, _SPACE = r"(?-u:\b)", r"[\x00- \xa0]"
_VISIBLE = r"[^\x00- \xa0]"


@dataclass(frozen=True)
class Triggers:
    # Finds every cue's anchor in running text.
    anchor: str
    # Holds of a sentence that may need the one before it.
    linking: str | None

    @classmethod
    def of(cls, preset: Preset) -> "Triggers":
        # For each list of words that must stand before a cue, the cues. Most need none.
        phrases: dict[tuple[str, ...], list[str]] = defaultdict(list)
        linking = []
        for template, cues in preset.templates:
            # The words beside a cue spare the many other uses of "from" or "make".
            after = [] if cues.noun else _spelt_out(cues.after, preset)
            before = _spelt_out(cues.before, preset) or [""]
            phrases[tuple(after)] += [f"{a} {word}" for a in template.anchors for word in before]
            linking += template.anchors * cues.links
        anchor = "|".join(_preceded(after) + _any_of(some) for after, some in phrases.items())
        pointing = rf"^\W*(?:\w+\W+)?{_any_of(grammar()['anaphors'])}"
        link = "|".join([f"(?i){pointing}", *([_any_of(linking)] if linking else [])])
        return cls(f"(?i){anchor}", None if preset.literal else link)


def _spelt_out(guard: list[str], preset: Preset) -> list[str]:
    """A guard's words, if it names no tag or sense."""
    words = preset.listed(guard)
    return words if all(word.isalpha() and word.islower() for word in words) else []


def _preceded(words: tuple[str, ...]) -> str:
    """Any of the words or their plurals, and a space."""
    stems = [word.removesuffix("y") + "ie" if word.endswith("y") else word + "e" for word in words]
    plurals = [stem + "s" for stem in (*words, *stems)]
    return f"{_any_of([*words, *plurals])}{_SPACE}+" if words else ""


def _steps(phrase: str) -> tuple[str, ...]:
    """The pieces of the pattern for one phrase."""
    words = re.findall(r"[a-z0-9]+|[^a-z0-9\s]", phrase.strip(", ") or phrase.strip())
    is_word = [word.isalnum() and word.isascii() for word in words]
    steps = [_EDGE] * is_word[0]
    for place, word in enumerate(words):
        if place:
            steps.append(_SPACE + ("+" if is_word[place - 1] and is_word[place] else "*"))
        # The tokenizer folds apostrophes and dashes, so any mark may stand for one.
        steps += word if is_word[place] else [_VISIBLE]
    return (*steps, *[_EDGE] * is_word[-1])


def _any_of(phrases: Iterable[str]) -> str:
    return _trie(sorted(set(map(_steps, phrases))), 0)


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
    for template, cues in preset.templates:
        opening = "(?:the |a )?(?:root )?" * cues.noun
        if cues.links:
            links |= {opening + _plain(anchor) for anchor in template.anchors}
        elif template.left and not cues.after:
            verbs |= {_plain(anchor.split()[0]) for anchor in template.anchors}
    pointers = "|".join([*grammar()["anaphors"], "which"])
    pointing = f"(?:{pointers})(?:,? [a-z]{{1,12}}){{0,3}},? (?:{'|'.join(sorted(verbs - {''}))})"
    return f"(?i:{'|'.join(sorted(links - {''}))}|{pointing})[ ,:]"


def _plain(phrase: str) -> str:
    return " ".join(re.findall("[a-z0-9]+", phrase))
