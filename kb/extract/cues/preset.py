"""Presets: which cues to look for and which words are events. They are data, never code."""

import json
import tomllib
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from kb.errors import KbError
from kb.extract.cues.templates import Template, parse_template, spellings
from kb.resources import DATA, bundled_lines
from kb.spelling import event_text

BUNDLED = ("paper", "standard", "broad")
MOST_SLOT_WORDS = 50


@dataclass(frozen=True)
class Cues:
    """Templates that share their grammar and their guards. docs/presets.md explains each."""

    templates: list[str] = field(default_factory=list)
    polarity: str = "asserted"
    slot: str = "phrase"
    verb: bool = False
    noun: bool = False
    links: bool = False
    is_event: bool = False
    within: int = 20
    tags: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    not_after: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    not_before: list[str] = field(default_factory=list)
    then: list[str] = field(default_factory=list)
    complement: list[str] = field(default_factory=list)
    subject: list[str] = field(default_factory=list)
    not_subject: list[str] = field(default_factory=list)
    object: list[str] = field(default_factory=list)
    not_object: list[str] = field(default_factory=list)
    unless: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Preset:
    # The bundled preset that this is, or extends.
    name: str = "standard"
    # The paper's way: slots run to the sentence's edge, and no grammar is consulted.
    literal: bool = False
    slot_words: int = 10
    jargon: bool = False
    cues: list[Cues] = field(default_factory=list)
    false_friends: list[str] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)
    stop_words: list[str] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)
    words: dict[str, list[str]] = field(default_factory=dict)

    def listed(self, items: list[str]) -> list[str]:
        """The items, with each "@name" replaced by the list of that name."""
        for _ in range(3):
            items = [word for item in items for word in self._named(item)][:100_000]
        return items

    def _named(self, item: str) -> list[str]:
        if item.startswith("@") and item[1:] not in self.words:
            raise KbError(f"The preset has no list {item}. Define {item[1:]} under [words].")
        return self.words[item[1:]] if item.startswith("@") else [item]

    @cached_property
    def templates(self) -> list[tuple[Template, Cues]]:
        return [
            (parse_template(t, self.listed), cues) for cues in self.cues for t in cues.templates
        ]

    def named(self) -> list[str]:
        """Every word and phrase that the extractor must be able to recognise."""
        named = [*self.phrases, *self.stop_words, *self.aliases, *chain(*self.words.values())]
        for template, _ in self.templates:
            named += template.anchors + template.dividers
        for cues in self.cues:
            guards = (words for words in vars(cues).values() if isinstance(words, list))
            named += [
                w for words in guards if words is not cues.templates for w in words if w.islower()
            ]
        for pattern in self.false_friends:
            named += spellings(pattern, self.listed)
        return named

    def all_stop_words(self) -> frozenset[str]:
        return frozenset(bundled_lines("stop-words.txt") + self.stop_words)

    def to_json(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)


def load_preset(name: str) -> Preset:
    """A bundled preset by name, or a user's TOML file."""
    return _checked(_settings(name), name)


def preset_from_json(text: str) -> Preset:
    try:
        return _checked(dict(json.loads(text)), "the stored preset")
    except (ValueError, TypeError) as error:
        raise KbError("The file's stored preset is damaged. Build the file again.") from error


def _settings(name: str) -> dict[str, Any]:
    if name in BUNDLED:
        text = (DATA / "presets" / f"{name}.toml").read_text("utf-8")
    elif Path(name).is_file():
        from kb.sources import open_text

        with open_text(name) as stream:
            text = stream.read()
    else:
        raise KbError(f"There is no preset '{name}'. Use {', '.join(BUNDLED)} or a TOML file.")
    try:
        own = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise KbError(f"The preset {name} is not valid TOML: {error}") from error
    base = own.pop("extends", None if name in BUNDLED else "standard")
    if name in BUNDLED:
        own["name"] = name
    elif "name" in own:
        raise KbError(f"{name} has the key 'name', which a preset cannot set. Remove it.")
    if base is None:
        return own
    base = str(base).lower()
    if base not in BUNDLED:
        raise KbError(f"{name} extends '{base}'. It can extend {', '.join(BUNDLED)}.")
    merged = _settings(base)
    for key, value in own.items():
        inherited = merged.get(key)
        if isinstance(value, list) and isinstance(inherited, list):
            value = value + inherited  # of two cues that match alike, the first wins
        elif isinstance(value, dict) and isinstance(inherited, dict):
            value = inherited | value
        merged[key] = value
    return merged


def _check_keys(settings: dict[str, Any], model: Any, where: str) -> None:
    known = [entry.name for entry in fields(model)]
    for key, value in settings.items():
        if key not in known:
            raise KbError(f"{where} has the unknown key '{key}'. Keys: {', '.join(known)}.")
        expected = type(getattr(model, key))
        if type(value) is not expected:
            kind = {dict: "table", bool: "true or false", int: "number", str: "string"}
            raise KbError(f"In {where}, '{key}' must be a {kind.get(expected, 'list')}.")
        items = list(value.values()) if isinstance(value, dict) else value
        if key == "words":
            items = [word for words in items for word in (words if type(words) is list else [0])]
        if key != "cues" and isinstance(items, list) and not all(type(i) is str for i in items):
            raise KbError(f"In {where}, '{key}' must hold text in quotes.")


def _checked(settings: dict[str, Any], where: str) -> Preset:
    _check_keys(settings, Preset(), where)
    groups = []
    for entry in settings.get("cues", []):
        entry = entry if isinstance(entry, dict) else {"templates": [entry]}
        _check_keys(entry, Cues(), f"a cue of {where}")
        group = Cues(**entry)
        if group.polarity not in ("asserted", "prevented") or group.slot not in (
            "phrase",
            "clause",
        ):
            raise KbError(
                f"In {where}, a cue's polarity is asserted or prevented, and its slot is phrase "
                "or clause."
            )
        groups.append(group)
    plain: dict[str, Any] = {
        key: [event_text(text) for text in settings.get(key, [])]
        for key in ("phrases", "stop_words")
    }
    aliases = {
        event_text(alias): event_text(event) for alias, event in settings.get("aliases", {}).items()
    }
    if not all([*plain["phrases"], *plain["stop_words"], *aliases, *aliases.values()]):
        raise KbError(f"{where} has an empty phrase, stop word or alias. Remove it.")
    preset = replace(Preset(**settings | plain), cues=groups, aliases=aliases)
    if not 0 < preset.slot_words <= MOST_SLOT_WORDS:
        raise KbError(f"In {where}, slot_words must be from 1 to {MOST_SLOT_WORDS}.")
    if not preset.templates:
        raise KbError(f"{where} has no cues. Add some, or let it extend a bundled preset.")
    if not preset.literal and any(template.trailing for template, _ in preset.templates):
        raise KbError(f"In {where}, a cue must stand before or between A and B, not after both.")
    return preset
