"""An open knowledge base. The commands, the site and Python programs all ask through this."""

import json
import os
from collections.abc import Iterable
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Self

from kb.errors import KbError
from kb.extract.polarity import POLARITIES
from kb.query import events, evidence, rankings
from kb.query.evidence import Where
from kb.query.results import Answer, Event, Evidence, Info, Pair, Score, ScoredPair, SourceInfo
from kb.spelling import event_text
from kb.store.opening import About, connect

if TYPE_CHECKING:
    from kb.scoring.engine import Engine
    from kb.vectors.estimates import UnitVectors


class KnowledgeBase:
    """A file, read-only, as it was when opened. With no path, the bundled starter."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        if path is None:
            from kb.store.bundled_starter import starter_path

            path = starter_path()
        self.path = Path(path).expanduser()
        self.db = connect(self.path)
        self.about = About.of(self.db)

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"KnowledgeBase({str(self.path)!r})"

    def event(self, text: str) -> Event:
        """The event that a word or phrase names, in any case or inflection; else UnknownEvent."""
        return events.resolve(self.db, str(text))

    @property
    def has_vectors(self) -> bool:
        return bool(self.db.execute("SELECT 1 FROM vector_training").fetchall())

    def query(
        self,
        cause: str,
        effect: str,
        limit: int = 5,
        where: Where | None = None,
        with_estimate: bool = True,
    ) -> Answer:
        """How strongly the cause leads to the effect, with up to `limit` statements of each kind.

        `where` narrows counts and evidence to documents with those values in their kept columns.
        """
        limit = self._checked(limit, where)
        one, other = self.event(cause), self.event(effect)
        tally = evidence.tally(self.db, one, other, where)
        shown = {
            polarity: evidence.statements(self.db, one, other, polarity, limit, where=where)
            if count
            else []
            for polarity, (count, _) in tally.items()
        }
        complete = self.about.evidence == "complete"
        parts = product(events.parts(self.db, one), events.parts(self.db, other))
        answer = Answer(
            **vars(self._pair(one, other, where)),
            reverse=self._pair(other, one, where),
            parts=[self._pair(*pair, where) for pair in parts if pair != (one, other)],
            evidence=shown["asserted"],
            denied=tally["denied"][0] if complete else None,
            prevented=tally["prevented"][0] if complete else None,
            counter_evidence=shown["denied"] + shown["prevented"],
            min_count=self.about.min_count,
        )
        if with_estimate and not (answer.count or where) and self.has_vectors:
            from kb.vectors.estimates import estimate

            answer.estimate = estimate(
                self.db, self.unit_vectors, one, other, answer.reverse, self._pair_of
            )
        return answer

    def evidence(
        self,
        cause: str,
        effect: str,
        limit: int = 20,
        offset: int = 0,
        polarity: str = "asserted",
        where: Where | None = None,
    ) -> list[Evidence]:
        """A page of a pair's "asserted", "denied" or "prevented" statements."""
        limit = self._checked(limit, where)
        if polarity not in POLARITIES:
            raise KbError(f"The polarity is one of: {', '.join(POLARITIES)}.")
        pair = self.event(cause), self.event(effect)
        return evidence.statements(self.db, *pair, polarity, limit, offset, where)

    def causes(
        self, event: str, limit: int = 20, sort: str = "strength", where: Where | None = None
    ) -> list[Pair]:
        """What leads to the event. `sort` is "strength", "cs" or "count"."""
        return self._ranked("effect", self.event(event), limit, sort, where)

    def effects(
        self, event: str, limit: int = 20, sort: str = "strength", where: Where | None = None
    ) -> list[Pair]:
        """What the event leads to. The options are those of `causes`."""
        return self._ranked("cause", self.event(event), limit, sort, where)

    def top(
        self, limit: int = 20, sort: str = "strength", where: Where | None = None
    ) -> list[Pair]:
        """The strongest of the file's frequent pairs. The options are those of `causes`."""
        return self._ranked(None, None, limit, sort, where)

    @cached_property
    def unit_vectors(self) -> "UnitVectors":
        """Where an estimate looks for similar events. It is loaded on first use, and kept."""
        from kb.vectors.estimates import read_unit_vectors

        return read_unit_vectors(self.db)

    @cached_property
    def scoring(self) -> "Engine":
        """What scores sentences. It is loaded on first use, and kept."""
        from kb.scoring.engine import Engine

        return Engine(self.db)

    def score(
        self, cause_text: str, effect_text: str, method: str = "cs", model: str | None = None
    ) -> Score:
        """How strongly one sentence causes another, and the event pairs behind that."""
        return self.scoring.score(cause_text, effect_text, method, model)

    def score_many(
        self, pairs: Iterable[tuple[str, str]], method: str = "cs", model: str | None = None
    ) -> list[ScoredPair]:
        """A row for each (cause, effect), in order."""
        return self.scoring.score_many(pairs, method, model)

    def mwps(self, words: str = "") -> dict[str, str]:
        """The lexicon's multiword predicates that hold these words, each with its source."""
        choices = [[word, *events.lemmas(self.db, word)] for word in event_text(words).split()]
        return {
            phrase: source
            for phrase, source in self.db.execute("SELECT phrase, source FROM mwp_lexicon")
            if all(any(f" {word}" in f" {phrase}" for word in choice) for choice in choices)
        }

    def info(self) -> Info:
        """What the file holds and how it was made."""
        db, about = self.db, self.about
        rows = db.execute("SELECT id, name, documents, statements FROM sources")
        sources = [SourceInfo(*row) for row in rows]
        tables = {"events": "events", "pairs": "pair_counts", "mwps": "mwp_lexicon"}
        return Info(
            format_version=db.execute("PRAGMA user_version").fetchone()[0],
            bytes=self.path.stat().st_size,
            preset=str(json.loads(about.preset)["name"]),
            analyzer=about.analyzer,
            extractor_version=about.extractor_version,
            evidence=about.evidence,
            min_count=about.min_count,
            terms_removed=bool(about.terms_removed),
            settings=dict(db.execute("SELECT name, value FROM settings")),
            documents=sum(source.documents for source in sources),
            statements=sum(source.statements for source in sources),
            kept_columns=evidence.kept_columns(db),
            sources=sources,
            credit=about.credit,
            **{
                key: db.execute(f"SELECT count(*) FROM {t}").fetchone()[0]
                for key, t in tables.items()
            },
        )

    def _checked(self, limit: int, where: Where | None) -> int:
        """The limit as SQLite takes it, if the question is one that this file can answer."""
        if not hasattr(limit, "__index__") or not 0 <= limit < 2**63:
            raise KbError("The limit must be a whole number, 0 or more.")
        if any(isinstance(value, list | tuple | set) for value in (where or {}).values()):
            raise KbError("`where` takes one value for each column.")
        if where and self.about.evidence != "complete":
            raise KbError(
                f"{self.path.name} does not hold all its evidence, so it cannot be narrowed by a "
                "column. Use a file built with --keep-column and with its evidence."
            )
        return int(limit)

    def _pair(self, cause: Event, effect: Event, where: Where | None) -> Pair:
        if where:
            counts = evidence.tally(self.db, cause, effect, where)["asserted"]
            return Pair(cause.text, effect.text, *counts, None, None, None, None)
        sql = (
            f"SELECT {rankings.COLUMNS} FROM pair_strengths "
            "WHERE multiword = 1 AND cause_id = ? AND effect_id = ?"
        )
        row = self.db.execute(sql, (cause.id, effect.id)).fetchone()
        unseen = (None,) * 6 if self.about.min_count > 1 else (0, 0, 0.0, 0.0, 0.0, 0.0)
        return self._pair_of(row or (cause.text, effect.text, *unseen))

    def _pair_of(self, row: tuple) -> Pair:
        pair = Pair(*row)
        if self.about.evidence != "complete":
            pair.documents = None
        return pair

    def _ranked(
        self, role: str | None, event: Event | None, limit: int, sort: str, where: Where | None
    ) -> list[Pair]:
        limit = self._checked(limit, where)
        if not where:
            return list(map(self._pair_of, rankings.ranked(self.db, role, event, sort, limit)))
        if sort == "cs":
            raise KbError("CS describes the whole file, so a narrowed ranking is sorted by count.")
        rows = rankings.ranked_where(self.db, role, event, where, limit)
        return [self._pair_of((*row, None, None, None, None)) for row in rows]
