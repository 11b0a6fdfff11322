"""A `[[cues]]` table of a preset."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, Self


class Guard(StrEnum):
    """The keys of a group of cues that test the words around a cue, the cheap ones first."""

    CAUSE_VERB = auto()
    EFFECT_VERB = auto()
    TAGS = auto()
    NOT_AFTER = auto()
    BEFORE = auto()
    NOT_BEFORE = auto()
    THEN = auto()
    AFTER = auto()
    SUBJECT = auto()
    NOT_SUBJECT = auto()
    OBJECT = auto()
    NOT_OBJECT = auto()
    COMPLEMENT = auto()
    NOT_COMPLEMENT = auto()
    UNLESS = auto()

    @property
    def forbids(self) -> bool:
        return self.startswith("not_") or self is Guard.UNLESS

    @property
    def inflects(self) -> bool:
        """Guards that look at a noun accept its inflections; the others take words as spelt."""
        return self is Guard.AFTER or self.endswith(("subject", "object"))

    @property
    def looks_at(self) -> str:
        return {
            "cause_verb": "the verb of its cause",
            "effect_verb": "the verb of its effect",
            "tags": "its first word",
            "after": "the word before it",
            "before": "the word after it",
            "then": "the word after its second part",
            "subject": "the noun on its left",
            "object": "the noun on its right",
            "complement": "the word after its object",
            "unless": "a word of the sentence",
        }[self.removeprefix("not_")]

    @property
    def reason(self) -> str:
        """Why a candidate that fails this guard is rejected."""
        return f"{self.looks_at} is {'in' if self.forbids else 'not in'} `{self}`"


VERB_GUARDS = (Guard.CAUSE_VERB, Guard.EFFECT_VERB)


@dataclass(frozen=True)
class CueGroup:
    """Templates that share their grammar and their guards. docs/presets.md explains each key."""

    templates: list[str] = field(default_factory=list)
    polarity: str = "asserted"
    slot: str = "phrase"
    verb: bool = False
    noun: bool = False
    links: bool = False
    is_event: bool = False
    implied: bool = False
    learned: bool = False
    within: int = 20
    guards: dict[Guard, list[str]] = field(default_factory=dict)
    # Sentences that the group must read, and for a guard one that it must reject.
    examples: list[str] = field(default_factory=list, compare=False)
    rejects: dict[str, str] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, entry: str | dict[str, Any]) -> Self:
        """From what TOML holds: a table, or a template alone."""
        if isinstance(entry, str):
            return cls([entry])
        guards = {guard: entry[guard] for guard in Guard if entry.get(guard)}
        others = {key: value for key, value in entry.items() if key not in list(Guard)}
        return cls(**others, guards=guards)
