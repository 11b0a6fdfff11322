"""From any phrase, or several, to the events that a slot must hold."""

import re
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from kb.errors import KbError
from kb.query import events
from kb.query.events import UnknownEvent
from kb.query.results import Event
from kb.resources import bundled_lines
from kb.spelling import event_text
from kb.store.aliases import Alias, rewritten, stored_aliases

# A word or phrase, or several, of which any will do.
Typed = str | Iterable[str]
# No slot has more words, and SQLite limits how many alternatives one query can hold.
_MOST_WORDS, _MOST_ALTERNATIVES = 50, 100
# Hardly a multiword event is longer.
_LONGEST_EVENT = 5


@dataclass
class Phrase:
    """It stands for the statements whose slot holds all its events."""

    text: str
    events: list[Event]


@dataclass
class Asked:
    """One side of a question: any of its phrases."""

    phrases: list[Phrase]
    # Alternatives that the file does not know.
    unknown: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return " or ".join(phrase.text for phrase in self.phrases)

    @property
    def events(self) -> list[Event]:
        return [event for phrase in self.phrases for event in phrase.events]

    @property
    def stored(self) -> Event | None:
        """The event, if it is a single one. Only then does the file hold its counts and CS."""
        return self.events[0] if len(self.events) == 1 else None


class PhraseReader:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    @cached_property
    def stop_words(self) -> frozenset[str]:
        sql = "SELECT value FROM about, json_each(preset, '$.stop_words')"
        own = [word for (word,) in self._db.execute(sql)]
        return frozenset(bundled_lines("stop-words.txt") + own)

    @cached_property
    def _aliases(self) -> list[Alias]:
        return stored_aliases(self._db)

    def asked(self, typed: Typed) -> Asked:
        """Alternatives come as a list, or joined by "or". One of them at least must be known."""
        texts = [typed] if isinstance(typed, str) or not isinstance(typed, Iterable) else typed
        alternatives = [part for text in texts for part in self._alternatives(str(text))]
        if not 0 < len(alternatives) <= _MOST_ALTERNATIVES:
            raise KbError(f"Name from 1 to {_MOST_ALTERNATIVES} events or phrases.")
        found = {text: self.find(text) for text in alternatives}
        phrases = {phrase.text: phrase for phrase in found.values() if phrase}
        if not phrases:
            raise UnknownEvent(alternatives[0], events.close_matches(self._db, alternatives[0]))
        return Asked(list(phrases.values()), tuple(text for text in found if not found[text]))

    def alias(self, typed: str, name: str) -> Alias:
        """What makes one phrase count as another. Both must be known, and differ."""
        sides = [self.asked([text]) for text in (typed, name)]
        if any(len(asked.phrases) + len(asked.unknown) > 1 for asked in sides):
            raise KbError("An alias joins one word or phrase to one other. Add each in turn.")
        one, other = ([event.text for event in asked.events] for asked in sides)
        if set(one) == set(other):
            raise KbError(f"'{typed}' and '{name}' already count as one.")
        return Alias(sides[0].text, sides[1].text, one, other)

    def _alternatives(self, text: str) -> list[str]:
        parts = re.split(r"(?i) or ", text)
        return [text] if len(parts) == 1 or events.find(self._db, text) else parts

    def find(self, typed: str) -> Phrase | None:
        """None if one of its words, stop words apart, is in no statement."""
        phrase = self._as_typed(typed)
        if not phrase or not self._aliases:
            return phrase
        own = [event.text for event in phrase.events]
        texts, _ = rewritten(self._aliases, own)
        if texts == own:
            return phrase
        from kb.query.naming import text_of

        found = list(filter(None, (events.exact(self._db, text) for text in texts)))
        return Phrase(text_of(tuple(texts)), found) if len(found) == len(texts) else None

    def _as_typed(self, typed: str) -> Phrase | None:
        """The same, before aliases."""
        if event := events.find(self._db, typed):
            return Phrase(event.text, [event])
        words = re.sub(r"'s\b|[,;:!?()]|\.$", " ", event_text(typed)).split()
        if len(words) > _MOST_WORDS:
            raise KbError(f"A phrase has at most {_MOST_WORDS} words, as a slot has.")
        found = self._events(words) or self._events(re.split(r"[-_/ ]+", " ".join(words)))
        if not found:
            return None
        return Phrase(found[0].text if len(found) == 1 else " ".join(words), found)

    def _events(self, words: list[str]) -> list[Event]:
        """The longest event that starts at each place. After a negator, its negation."""
        found: dict[str, Event] = {}
        place, negated, awaits_negation = 0, False, False
        while place < len(words):
            if events.negates(words[place]):
                place, negated, awaits_negation = place + 1, True, True
                continue
            prefixes = ["not "] if awaits_negation else ["not ", ""] if negated else [""]
            event, length = self._longest(words[place : place + _LONGEST_EVENT], prefixes)
            if event:
                found[event.text], awaits_negation = event, False
            elif words[place] not in self.stop_words and re.search(r"[^\W\d]", words[place]):
                return []
            place += length
        return list(found.values())

    def _longest(self, words: list[str], prefixes: list[str]) -> tuple[Event | None, int]:
        for length in range(len(words), 0, -1):
            for prefix in prefixes:
                event = events.spelt(self._db, words[:length], prefix)
                if event and event.kind != "particle":
                    return event, length
        return None, 1
