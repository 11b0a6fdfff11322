"""Which sentences lean on the one before them."""

import re

from kb.extract.cues.cue_group import Guard
from kb.extract.cues.preset import Preset
from kb.extract.text.grammar import Word

# "And so THIS caused": a pointer later in its sentence does not reach the sentence before.
WORDS_BEFORE_POINTER = 2
# "The root cause was" explains no sentence that starts more characters before it than this.
LOOK_BACK = 600
# A cue with any other guard is mostly something else, as is the "made" of "It made sense".
_MILD_GUARDS = {Guard.TAGS, *(guard for guard in Guard if guard.forbids)}


def link_pattern(preset: Preset) -> str:
    """Matches the opening of a sentence that leans on the one before: "As a result", "This led".

    Python and Polars both take it. Readers use it so as not to cut a text at such a place.
    """
    links, verbs = set(), set()
    for template, group in preset.templates:
        if group.links:
            modifiers = "(?:the |a )?(?:root )?" if group.noun else ""
            links |= {modifiers + _plain(anchor) for anchor in template.anchors}
        elif (
            template.left
            and not group.implied
            and not group.learned
            and group.guards.keys() <= _MILD_GUARDS
            and not template.dividers
        ):
            verbs |= set(map(_plain, template.anchors))
    pointers = "|".join([*Word.POINTER.listed, "which"])
    pointing = f"(?:{pointers})(?:,? [a-z]{{1,12}}){{0,3}},? (?:{'|'.join(sorted(verbs - {''}))})"
    return f"(?i:{'|'.join([*sorted(links - {''}), pointing])})[ ,:]"


def _plain(phrase: str) -> str:
    return " ".join(re.findall("[a-z0-9]+", phrase))
