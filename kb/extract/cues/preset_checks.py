"""Finding the mistakes in a user's preset, and the lines that they are on."""

import difflib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any, get_args, get_origin

from kb.errors import KbError
from kb.extract.cues.cue_group import VERB_GUARDS, CueGroup, Guard
from kb.extract.cues.templates import CAUSE, Lists, Template, parse_template, spellings
from kb.extract.cues.verb_classes import Member
from kb.extract.cues.word_sets import KINDS, SENTENCE_EDGE
from kb.extract.text.vocabulary import SENSE_PREFIX, bundled_senses
from kb.extract.text.words import split_words
from kb.spelling import event_text, fold

MOST_SLOT_WORDS = 50
_PRESET_KEYS: dict[str, Any] = {
    "cues": list,
    "false_friends": list[str],
    "phrases": list[str],
    "stop_words": list[str],
    "aliases": dict[str, str],
    "words": dict[str, list[str]],
    "slot_words": int,
    "jargon": bool,
    "paper_rules": bool,
}
_CUE_KEYS: dict[str, Any] = {
    **{key.name: key.type for key in fields(CueGroup) if key.name != "guards"},
    **dict.fromkeys(Guard, list[str]),
}
_CHOICES = {"polarity": ("asserted", "prevented"), "slot": ("phrase", "clause", "compound")}
_TYPE_NAMES = {
    bool: "true or false",
    int: "a whole number",
    str: "text in quotes",
    list: "a list",
    list[str]: "a list of texts in quotes",
    dict[str, str]: "a table of texts in quotes",
    dict[str, list[str]]: "a table of lists of texts in quotes",
}
# A word in capitals this like a tag is a slip, such as VERBS; one less like it is a word, as APU.
_LIKENESS = 0.82


@dataclass(frozen=True)
class PresetFile:
    name: str
    text: str

    def mistake(self, sought: str, message: str, group: int | None = None) -> KbError:
        """An error with the line of a key or text. A TOML parser keeps no lines, so it is sought.

        With the number of a `[[cues]]` table, the search starts there.
        """
        text = re.sub(r"(?m)^[ \t]*#.*", "", self.text)
        tables = [table.start() for table in re.finditer(r"\[\[\s*cues\s*\]\]", text)]
        start = tables[group] if group is not None and group < len(tables) else 0
        whole = re.compile(rf"(?<![\w.]){re.escape(sought)}(?!\w)")
        found = whole.search(text, start) or whole.search(text)
        line = text.count("\n", 0, found.start() if found else start) + 1
        return KbError(f"{self.name}, line {line}: {message}")

    @contextmanager
    def locating(self, sought: str, group: int | None = None) -> Iterator[None]:
        try:
            yield
        except KbError as error:
            raise self.mistake(sought, str(error), group) from error


def _has_type(value: Any, kind: Any) -> bool:
    if type(value) is not (get_origin(kind) or kind):
        return False
    if not get_args(kind):
        return True
    items = value.values() if isinstance(value, dict) else value
    return all(_has_type(item, get_args(kind)[-1]) for item in items)


def _check_table(table: dict, keys: dict, file: PresetFile, group: int | None = None) -> None:
    for key, value in table.items():
        if key not in keys:
            raise file.mistake(
                key, f"This has the unknown key '{key}'. Keys: {', '.join(keys)}.", group
            )
        if not _has_type(value, keys[key]):
            raise file.mistake(key, f"'{key}' must be {_TYPE_NAMES[keys[key]]}.", group)
        if key in _CHOICES and value not in _CHOICES[key]:
            raise file.mistake(key, f"'{key}' is {' or '.join(_CHOICES[key])}.", group)


def check_types(own: dict[str, Any], file: PresetFile) -> None:
    """Refuse what is not shaped like a preset."""
    _check_table(own, _PRESET_KEYS, file)
    for number, entry in enumerate(own.get("cues", [])):
        if not isinstance(entry, str | dict):
            raise file.mistake("cues", "Each cue is a text in quotes, or a table.")
        if isinstance(entry, dict):
            _check_table(entry, _CUE_KEYS, file, number)
    if not 0 < own.get("slot_words", 1) <= MOST_SLOT_WORDS:
        raise file.mistake("slot_words", f"slot_words must be from 1 to {MOST_SLOT_WORDS}.")
    texts = {key: own.get(key, []) for key in ("phrases", "stop_words")}
    texts["aliases"] = [text for pair in own.get("aliases", {}).items() for text in pair]
    for key, listed in texts.items():
        if not all(map(event_text, listed)):
            raise file.mistake(key, f"'{key}' holds an empty text. Remove it.")


def check_cues(own: dict[str, Any], file: PresetFile, listed: Lists, paper_rules: bool) -> None:
    """Refuse a cue or guard that could never match."""
    for pattern in own.get("false_friends", []):
        with file.locating(pattern):
            spellings(pattern, listed)
    for number, group in enumerate(map(CueGroup.of, own.get("cues", []))):
        templates = []
        for text in group.templates:
            with file.locating(text, number):
                templates.append(_checked_template(text, listed, paper_rules or group.verb))
        if not templates:
            raise file.mistake("[[cues]]", "This table of cues has no `templates`.", number)
        for guard, items in group.guards.items():
            with file.locating(guard, number):
                items = listed(items)
            for item in items:
                if problem := _problem_of(item, guard, templates):
                    raise file.mistake(item, problem, number)
        if group.implied and not all(map(group.guards.get, _left_verbs(templates))):
            message = (
                "An implied cue needs `cause_verb` or `effect_verb` for the clause on its left."
            )
            raise file.mistake("implied", message, number)
        for key in group.rejects.keys() - group.guards.keys():
            raise file.mistake(
                "rejects", f"`rejects` names '{key}', which is no guard here.", number
            )


def _left_verbs(templates: list[Template]) -> set[Guard]:
    return {Guard.EFFECT_VERB if t.right == CAUSE else Guard.CAUSE_VERB for t in templates}


def _checked_template(text: str, listed: Lists, may_trail: bool) -> Template:
    template = parse_template(text, listed)
    if template.trailing and not may_trail:
        raise KbError("A cue that is no verb must stand before or between A and B, not after both.")
    return template


def _problem_of(item: str, guard: Guard, templates: list[Template]) -> str | None:
    """Why an item of a guard could never match, if it could not."""
    if guard in VERB_GUARDS:
        return None if Member.of(item) else f"'{item}' is not a verb with at most one further word."
    is_kind = item in (*KINDS, SENTENCE_EDGE)
    if is_kind and guard is Guard.UNLESS:
        return f"`unless` takes words, and {item} is none."
    if guard is Guard.THEN and not any(template.dividers for template in templates):
        return "`then` looks after a cue's second part, and these cues have only one."
    if is_kind:
        return None
    if item.lower().startswith((SENSE_PREFIX, "verb.")):
        if item in bundled_senses():
            return None
        return f"There is no kind of noun '{item}'. Kinds: {', '.join(bundled_senses())}."
    like_a_tag = item.isupper() and difflib.get_close_matches(item, KINDS, 1, _LIKENESS)
    first_words = {anchor.split()[0] for template in templates for anchor in template.anchors}
    if like_a_tag or (guard is Guard.TAGS and fold(item) not in first_words):
        return f"There is no tag '{item}'. Tags: {', '.join(KINDS)}. Write words in lower case."
    if len(split_words(item.removeprefix("'")).start) != 1:
        return (
            f"`{guard}` looks at one word, {guard.looks_at}, so '{item}' cannot match. "
            "Name one word of it, or put the phrase in the template."
        )
    return None
