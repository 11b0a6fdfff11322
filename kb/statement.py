"""One statement, as Python programs get it from a text or from a file."""

from collections.abc import Mapping
from dataclasses import dataclass
from json import loads
from typing import Any


@dataclass
class Statement:
    """Spans are (start, end) in the characters of `text`."""

    text: str
    # The words of each slot, and the cue that links them.
    cause: str
    effect: str
    cue: str
    # "asserted", "denied" or "prevented".
    polarity: str
    hedged: bool
    implied: bool
    cause_events: list[str]
    effect_events: list[str]
    cause_head: str | None
    effect_head: str | None
    cause_span: tuple[int, int]
    cue_span: tuple[int, int]
    effect_span: tuple[int, int]
    # As evidence names them. A text in memory has no source, and its place from 0 as document.
    source: str | None
    document: str | int
    kept: dict[str, str | None]

    @classmethod
    def of(cls, row: Mapping[str, Any], source: str | None, document: str | int) -> "Statement":
        """From the columns of the table `statements`, and perhaps `kept`."""
        cause, cue, effect = (
            (row[f"{p}_start"], row[f"{p}_end"]) for p in ("cause", "cue", "effect")
        )
        return cls(
            text=row["text"],
            cause=row["text"][slice(*cause)],
            effect=row["text"][slice(*effect)],
            cue=row["cue"],
            polarity=row["polarity"],
            hedged=bool(row["hedged"]),
            implied=bool(row["implied"]),
            cause_events=row["causes"],
            effect_events=row["effects"],
            cause_head=row["cause_head"],
            effect_head=row["effect_head"],
            cause_span=cause,
            cue_span=cue,
            effect_span=effect,
            source=source,
            document=document,
            kept=loads(row.get("kept") or "{}"),
        )
