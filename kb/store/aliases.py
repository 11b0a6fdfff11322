"""Names that count as another. One rule rewrites the slots of statements and of questions."""

import json
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple


class Alias(NamedTuple):
    """A slot that holds all the `events` of the alias holds those of the name in their place."""

    text: str
    name: str
    events: list[str]
    name_events: list[str]

    def negated(self) -> "Alias":
        def each(events: list[str]) -> list[str]:
            return [f"not {event}" for event in events]

        text, name = each([self.text, self.name])
        return Alias(text, name, each(self.events), each(self.name_events))

    def rewritten(self, events: list[str], head: str | None) -> tuple[list[str], str | None]:
        """Of a slot that holds the alias. The words of "give way" go with it."""
        gone = {*self.events, *(word for event in self.events for word in _words(event))}
        if head and not gone.isdisjoint(_words(head)):
            is_simple = len(self.events) == len(self.name_events) == 1
            partial = f" {head} ".replace(f" {self.events[0]} ", f" {self.name_events[0]} ").strip()
            head = partial if is_simple and partial != head else _head(self.name_events)
        at = min(map(events.index, self.events))
        before, after = ([e for e in part if e not in gone] for part in (events[:at], events[at:]))
        return list(dict.fromkeys([*before, *self.name_events, *after])), head


def _words(event: str) -> list[str]:
    words = event.removeprefix("not ").split()
    return [f"not {word}" for word in words] if event.startswith("not ") else words


def _head(events: list[str]) -> str:
    """A head has at most two events, and "not" stands once."""
    first, *more = events[:2]
    is_negated = first.startswith("not ")
    return " ".join([first, *(e.removeprefix("not ") if is_negated else e for e in more)])


def stored_aliases(db: sqlite3.Connection) -> list[Alias]:
    """In the order in which they were added, each with its negation after it."""
    sql = "SELECT alias, name, alias_events, name_events FROM aliases ORDER BY rowid"
    aliases = []
    for text, name, events, name_events in db.execute(sql):
        alias = Alias(text, name, json.loads(events), json.loads(name_events))
        aliases.append(alias)
        if not any(event.startswith("not ") for event in alias.events + alias.name_events):
            aliases.append(alias.negated())
    return aliases


def store_alias(db: sqlite3.Connection, alias: Alias) -> None:
    lists = (json.dumps(events) for events in (alias.events, alias.name_events))
    db.execute("INSERT INTO aliases VALUES (?, ?, ?, ?)", [alias.text, alias.name, *lists])


def rewritten(
    aliases: Sequence[Alias], events: list[str], head: str | None = None
) -> tuple[list[str], str | None]:
    """A slot under all aliases. One may complete an earlier one, so they go round until done."""
    for _ in aliases:
        before = events
        for alias in aliases:
            if all(event in events for event in alias.events):
                events, head = alias.rewritten(events, head)
        if events == before:
            break
    return events, head
