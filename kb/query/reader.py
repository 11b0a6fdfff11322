"""A pair's numbers: stored where the file has them, and otherwise counted from its statements."""

import sqlite3
from dataclasses import dataclass

from kb.errors import KbError
from kb.query import matching, rankings
from kb.query.kept_columns import Columns
from kb.query.phrases import Asked, PhraseReader
from kb.query.results import Pair
from kb.query.scope import Scope
from kb.store.opening import About


@dataclass
class Reader:
    """An open file, with what its questions share."""

    db: sqlite3.Connection
    about: About
    name: str

    def __post_init__(self) -> None:
        self.phrases, self.columns = PhraseReader(self.db), Columns(self.db)

    @property
    def has_evidence(self) -> bool:
        return self.about.evidence == "complete"

    def require_evidence(self, action: str, remedy: str = "Use a file that holds it.") -> None:
        if not self.has_evidence:
            raise KbError(
                f"{self.name} does not hold all its evidence, so it cannot {action}. {remedy}"
            )

    def require_single_events(self, asked: Asked) -> None:
        """Counts are kept for pairs of events. Only statements tell what else a slot held."""
        for phrase in asked.phrases:
            if len(phrase.events) > 1:
                words = ", ".join(event.text for event in phrase.events)
                self.require_evidence(f"count '{phrase.text}'", f"Ask for one of: {words}.")

    def stored(self, row: tuple) -> Pair:
        """From rankings.COLUMNS."""
        pair = Pair(*row)
        if not self.has_evidence:
            pair.documents = None
        return pair

    def pair(
        self, cause: Asked, effect: Asked, scope: Scope, counts: tuple[int, int] | None = None
    ) -> Pair:
        """`counts` are its statements and documents, if the caller has counted them already."""
        if cause.stored and effect.stored and scope.is_whole_file:
            row = rankings.stored_pair(self.db, cause.stored, effect.stored)
            unseen = (None,) * 6 if self.about.min_count > 1 else (0, 0, 0.0, 0.0, 0.0, 0.0)
            return self.stored(row or (cause.text, effect.text, *unseen))
        if counts is None:
            found = matching.by_polarity(self.db, (cause, effect), scope)["asserted"]
            counts = len(found), len(set(found.values()))
        return Pair(cause.text, effect.text, *counts, None, None, None, None)
