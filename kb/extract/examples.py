"""Trying the examples that a preset gives beside its cues."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import polars as pl

from kb.extract.cues.cue_group import CueGroup, Guard
from kb.extract.explanation import Attempt, Sentence

# An example may mark its two slots: "[Rust] caused [a leak]."
_SLOT = re.compile(r"\[([^\]]*)\]")


@dataclass
class Example:
    group_number: int
    text: str
    # The guard that must reject it. None if it must give a statement.
    guard: Guard | None = None


def examples_of(groups: list[CueGroup]) -> Iterator[Example]:
    for number, group in enumerate(groups):
        yield from (Example(number, text) for text in group.examples)
        yield from (Example(number, text, Guard(key)) for key, text in group.rejects.items())


def failing(
    examples: list[Example], explain: Callable[[pl.Series], Iterable[Sentence]]
) -> Iterator[tuple[Example, str]]:
    """The examples that are not read as they should be, each with what happened instead."""
    attempts: dict[int, list[Attempt]] = defaultdict(list)
    for sentence in explain(pl.Series([_SLOT.sub(r"\1", e.text) for e in examples])):
        attempts[sentence.document] += sentence.attempts
    for number, example in enumerate(examples):
        own = [a for a in attempts[number] if a.rule.group_number == example.group_number]
        if problem := _problem(example, own):
            yield example, problem


def _problem(example: Example, attempts: list[Attempt]) -> str | None:
    statements = [attempt.statement for attempt in attempts if attempt.statement]
    reasons = [attempt.rejected for attempt in attempts]
    if not attempts:
        return "holds none of these cues"
    if example.guard and statements:
        return f"gives a statement, though `{example.guard}` should reject it"
    if example.guard and example.guard.reason in reasons:
        return None
    if not statements:
        return f"is rejected because {reasons[0]}"
    wanted = [slot.replace("\n", " ") for slot in _SLOT.findall(example.text)]
    found = list(map(_slots, statements))
    return f"gives the slots {found[0]}" if wanted and wanted not in found else None


def _slots(statement: dict) -> list[str]:
    spans = sorted((statement[f"{s}_start"], statement[f"{s}_end"]) for s in ("cause", "effect"))
    return [statement["text"][start:end] for start, end in spans]
