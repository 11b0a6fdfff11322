"""Patterns that find where a preset's cues may be, before any text is cut into words.

They are for Polars, whose engine takes linear time, and they hold a preset's words only as
letters and digits, so a cue is never run as a pattern.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from kb.extract.preset import Cues, Preset, grammar
from kb.extract.templates import Template

# ASCII classes keep the automaton small. The one other space that text often holds is added.
_FLAGS, _EDGE, _SPACE = "(?is)", r"(?-u:\b)", r"[\x00- \xa0]"
_VISIBLE = r"[^\x00- \xa0]"


@dataclass(frozen=True)
class Triggers:
    # Finds every cue's anchor in running text.
    anchor: str
    # Holds of a sentence that has all the words of some cue.
    whole: str
    # Holds of a sentence that may need the one before it.
    linking: str | None

    @classmethod
    def of(cls, preset: Preset) -> "Triggers":
        anchors = [_anchor(template, cues, preset) for template, cues in preset.templates]
        rules = list(zip(anchors, preset.templates, strict=True))
        whole = [anchor + _rest(template, cues, preset) for anchor, (template, cues) in rules]
        pointing = rf"^\W*(?:\w+\W+)?{_any_of(grammar()['anaphors'])}{_EDGE}"
        linking = [pointing, *(anchor for anchor, (_, cues) in rules if cues.links)]
        patterns = (_FLAGS + "|".join(dict.fromkeys(some)) for some in (anchors, whole, linking))
        return cls(next(patterns), next(patterns), None if preset.literal else next(patterns))


def _any_of(phrases: Iterable[str]) -> str:
    patterns = set()
    for phrase in phrases:
        # The tokenizer folds apostrophes and dashes, so any mark may stand for one.
        words = re.findall(r"[a-z0-9]+|[^a-z0-9\s]", phrase.strip(", ") or phrase)
        escaped = (word if word.isalnum() and word.isascii() else _VISIBLE for word in words)
        patterns.add(f"{_SPACE}*".join(escaped))
    return f"(?:{'|'.join(sorted(patterns, reverse=True))})"


def _spelt_out(guard: list[str], preset: Preset) -> list[str]:
    """A guard's words, if it names no tag or sense."""
    words = preset.listed(guard)
    return words if all(word.isalpha() and word.islower() for word in words) else []


def _anchor(template: Template, cues: Cues, preset: Preset) -> str:
    """With the words that must stand beside it, which spares the many uses of "from" or "make"."""
    pattern = _any_of(template.anchors)
    if not cues.noun and (after := _spelt_out(cues.after, preset)):
        plurals = [word.removesuffix("y") + "ies" for word in after if word.endswith("y")]
        pattern = f"{_any_of(after + plurals)}(?:e?s)?{_SPACE}+{pattern}"
    if before := _spelt_out(cues.before, preset):
        pattern = f"{pattern}{_SPACE}+{_any_of(before)}"
    start = all(re.match(r"[, ]*[a-z0-9]", anchor) for anchor in template.anchors)
    end = all(re.search(r"[a-z0-9][, ]*$", anchor) for anchor in template.anchors)
    return _EDGE * start + pattern + _EDGE * end


def _rest(template: Template, cues: Cues, preset: Preset) -> str:
    """What must come later in the sentence."""
    if template.trailing:
        return ""
    if dividers := _spelt_out(template.dividers, preset):
        near = cues.within < 10 and not preset.literal
        gap = f"(?:{_VISIBLE}*{_SPACE}+){{0,{max(cues.within, 0) + 1}}}" if near else ".*"
        return f"{gap}{_EDGE}{_any_of(dividers)}{_EDGE}"
    objects = _spelt_out(cues.object, preset)
    return f".*{_any_of(word.removesuffix('y') or word for word in objects)}" if objects else ""
