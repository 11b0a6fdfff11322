"""The one serial step: from shards into the file, or out of the file again."""

import dataclasses
import math
import sqlite3
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path
from threading import Event

import numpy as np
import polars as pl

from kb.builder.counting import ROLES, Share, Tally
from kb.builder.overlap import OnOverlap, Verdict, judge
from kb.builder.shards import WORDING
from kb.builder.sharing import DOCUMENTS, Documents, SourceRow
from kb.builder.work_folder import WorkFolder
from kb.builder.workers import Workers
from kb.errors import KbError
from kb.extract.cues.preset import Preset
from kb.extract.recipe import EXTRACTOR_VERSION
from kb.store.bulk import frames, insert, json_array
from kb.store.draft import Draft, scratch_connection
from kb.store.event_table import add_events, refresh_word_forms
from kb.store.opening import About, sqlite_uri
from kb.store.pair_counts import add_pairs
from kb.store.schema import create_schema

_LATER = ["line", "implied", "cause_head", "effect_head"]
_OFFSETS = [f"{part}_{side}" for part in ("cause", "cue", "effect") for side in ("start", "end")]
_STORED = (
    {"source": pl.UInt32, "document": pl.Int64, "name": pl.String, "digest": pl.Int64}
    | dict.fromkeys(("kept", "text", "cue", "polarity", *ROLES, *_LATER[2:]), pl.String)
    | dict.fromkeys(("hedged", *_OFFSETS, *_LATER[:2]), pl.Int32)
)


@dataclass
class Loader:
    draft: Draft
    work: WorkFolder
    workers: Workers
    preset: Preset

    def _next_id(self, table: str) -> int:
        return self.draft.db.execute(f"SELECT coalesce(max(id), 0) + 1 FROM {table}").fetchone()[0]

    def number(self, sources: Iterable[SourceRow]) -> None:
        """Give new sources their ids."""
        for number, source in enumerate(sources, self._next_id("sources")):
            source.id = number

    def add(
        self,
        shards: list[str],
        sources: dict[int, SourceRow],
        on_overlap: OnOverlap,
        dedupe: bool = False,
        max_evidence: int | None = None,
    ) -> Verdict:
        """Add the shards' statements that are from these sources, keyed as the shards know them.

        The rows get their ids and their counts of statements.
        """
        self.number(sources.values())
        with_text = About.of(self.draft.db).evidence != "none"
        for source in sources.values():
            source.has_ids = source.has_ids and with_text  # without it, no ids are stored
        ids = np.zeros(max(sources, default=0) + 2, np.int64)
        ids[list(sources)] = [source.id for source in sources.values()]
        documents = partial(self.workers.map, _documents, shards, work=self.work, ids=ids)
        verdict = self.settle(list(sources.values()), documents, on_overlap)
        ids[np.isin(ids, list(verdict.dropped))] = 0
        shares, statements, surveyed = self._shares(shards, ids, dedupe)
        kept = [source for source in sources.values() if source.id not in verdict.dropped]
        for source in kept:
            source.statements = statements[source.id]
        self.add_sources(kept)

        stride = int(with_text)
        if stride and max_evidence is not None and statements.total() > max_evidence:
            stride = math.ceil(surveyed / max_evidence)
            self.draft.db.execute("UPDATE about SET evidence = 'partial'")
        if shares:
            self._load([dataclasses.replace(share, stride=stride) for share in shares], ids)
        return verdict

    def _shares(
        self, shards: list[str], ids: np.ndarray, dedupe: bool
    ) -> tuple[list[Share], Counter[int], int]:
        """What counts of each shard, how much of each source, and how many rows there are."""
        wordings = list(self.workers.map(_wordings, shards * dedupe, work=self.work))
        first = pl.concat(wordings).is_first_distinct() if wordings else None
        shares, statements, start = [], Counter[int](), 0
        statement, document = self._next_id("statements"), self._next_id("documents")
        surveys = self.workers.map(_survey, shards, work=self.work, ids=ids)
        for shard, (source_ids, documents) in zip(shards, surveys, strict=True):
            counted = source_ids > 0
            if first is not None:
                counted &= first[start : start + len(counted)].to_numpy()
            statements.update(dict(pl.Series(source_ids[counted]).value_counts().rows()))
            if counted.any():
                shares.append(Share(shard, np.flatnonzero(~counted), statement + start, document))
            start, document = start + len(counted), document + documents
        return shares, statements, start

    def settle(
        self, incoming: list[SourceRow], documents: Documents, on_overlap: OnOverlap
    ) -> Verdict:
        """Judge the incoming sources, and take out the stored ones that they supersede."""
        verdict = judge(self.draft.db, incoming, documents, on_overlap)
        if superseded := verdict.dropped - {source.id for source in incoming}:
            if About.of(self.draft.db).evidence != "complete":
                raise KbError(
                    f"{verdict.notes[0]} But {self.draft.path.name} lacks the evidence that is "
                    "needed to take a source out. Build a new file."
                )
            self.remove(superseded)
        return verdict

    def add_sources(self, sources: list[SourceRow]) -> None:
        rows = map(dataclasses.astuple, sources)
        self.draft.db.executemany(
            f"INSERT INTO sources VALUES (?1, ?2, ?3, ?4, ?6, ?7, ?6, ?7, 0, "
            f"{EXTRACTOR_VERSION}, ?5, ?8)",
            rows,
        )

    def _start_counting(self, shares: list[Share]) -> tuple[Tally, pl.DataFrame]:
        """The running tally, and the rows of its events."""
        tally = Tally(shares, self.work, self.workers)
        events = add_events(self.draft.db, tally.event_texts, self.preset)
        tally.count(events)
        return tally, events

    def _load(self, shares: list[Share], source_ids: np.ndarray) -> None:
        db, about = self.draft.db, About.of(self.draft.db)
        tally, events = self._start_counting(shares)
        # SQLite writes a file on one core, so the evidence goes into a second file meanwhile.
        side, stop = self.draft.folder / "evidence.db", Event()
        with ThreadPoolExecutor(1) as thread:
            evidence = thread.submit(
                self._write_evidence, side, shares, source_ids, tally, about, stop
            )
            try:
                pairs = tally.pairs()
                if about.evidence != "complete":
                    pairs = (chunk.with_columns(documents=0) for chunk in pairs)
                add_pairs(db, pairs, events, tally.size, about.min_count)
                evidence.result()
            finally:
                stop.set()
        db.execute("ATTACH ? AS side", (sqlite_uri(side),))
        for table in ("documents", "statements", "statement_events"):
            db.execute(f"INSERT INTO main.{table} SELECT * FROM side.{table}")
        db.commit()
        db.execute("DETACH side")
        side.unlink()

    def _write_evidence(
        self,
        path: Path,
        shares: list[Share],
        source_ids: np.ndarray,
        tally: Tally,
        about: About,
        stop: Event,
    ) -> None:
        path.unlink(missing_ok=True)
        with closing(scratch_connection(path)) as db:
            create_schema(db)
            for share in takewhile(lambda _: not stop.is_set(), shares):
                _insert_evidence(db, share.read(self.work), source_ids, about.evidence != "none")
            for postings in takewhile(lambda _: not stop.is_set(), tally.postings()):
                insert(db, "statement_events", postings)
            db.commit()

    def remove(self, source_ids: set[int]) -> None:
        """Subtract the sources' stored events, and leave nothing of them in the file's bytes."""
        db, gone = self.draft.db, json_array(pl.Series(list(source_ids)))
        shards = self.to_shards(db, gone)
        documents = (
            "SELECT id FROM documents WHERE source_id IN (SELECT value FROM json_each(:gone))"
        )
        statements = f"SELECT id FROM statements WHERE document_id IN ({documents})"
        if shards:
            shares = [
                Share(name, np.empty(0), 0, n << 32, stride=0) for n, name in enumerate(shards)
            ]
            tally, events = self._start_counting(shares)
            negated = (chunk.with_columns(-pl.col("count", "documents")) for chunk in tally.pairs())
            add_pairs(db, negated, events, tally.size)
        for sql in (
            f"DELETE FROM statement_events WHERE statement_id IN ({statements})",
            f"DELETE FROM statements WHERE document_id IN ({documents})",
            f"DELETE FROM documents WHERE id IN ({documents})",
            "DELETE FROM sources WHERE id IN (SELECT value FROM json_each(:gone))",
            "DELETE FROM pair_counts WHERE count = 0",
            "DELETE FROM events WHERE NOT EXISTS "
            "(SELECT 1 FROM statement_events WHERE event_id = id)",
            "DELETE FROM event_vectors WHERE event_id NOT IN (SELECT id FROM events)",
        ):
            db.execute(sql, {"gone": gone})
        refresh_word_forms(db)
        self.draft.holds_deleted_text = True

    def to_shards(self, db: sqlite3.Connection, source_ids: str) -> list[str]:
        """A file's statements from some sources (a JSON array) as shards again."""
        names = []
        for shard in _stored_statements(db, source_ids):
            names.append(f"{uuid.uuid4().hex}.arrow")
            self.work.write_frame(names[-1], shard)
        return names


def _survey(shard: str, work: WorkFolder, ids: np.ndarray) -> tuple[np.ndarray, int]:
    """Each statement's source id, 0 where it is not to count; and how many documents there are."""
    rows = work.read_frame(shard, ["source", "document"])
    return ids.take(rows["source"].to_numpy(), mode="clip"), rows["document"].n_unique()


def _documents(shard: str, work: WorkFolder, ids: np.ndarray) -> pl.DataFrame:
    rows = work.read_frame(shard, ["source", "document", "name", "digest", "kept"])
    rows = rows.with_columns(source_id=ids.take(rows["source"].to_numpy(), mode="clip"))
    first = pl.col("document").is_first_distinct()
    return rows.filter(first, pl.col("source_id") > 0).select(list(DOCUMENTS))


def _wordings(shard: str, work: WorkFolder) -> pl.Series:
    return work.read_frame(shard, ["source", "text", "cue_start"]).select(WORDING).to_series()


def _insert_evidence(
    db: sqlite3.Connection, rows: pl.DataFrame, source_ids: np.ndarray, with_text: bool
) -> None:
    documents = rows.filter(pl.col("document").is_first_distinct())
    documents = documents.select(
        "digest",
        *["name", "kept"] * with_text,
        id="document",
        source_id=pl.Series(source_ids[documents["source"].to_numpy()]),
    )
    insert(db, "documents", documents)
    lists = (pl.format('["{}"]', pl.col(role).list.join('","')).alias(role) for role in ROLES)
    columns = pl.col("id", "text", "cue", "polarity", "hedged", *_OFFSETS, *_LATER)
    insert(db, "statements", rows.filter("stored").select(columns, *lists, document_id="document"))


def _stored_statements(db: sqlite3.Connection, source_ids: str) -> Iterator[pl.DataFrame]:
    """Shards of whole documents, since a pair's documents are counted shard by shard."""
    sql = (
        f"SELECT source_id, document_id, "
        f"{', '.join(list(_STORED)[2:]).replace('line', 'statements.line')} "
        "FROM statements CROSS JOIN documents ON documents.id = document_id "
        "WHERE source_id IN (SELECT value FROM json_each(?)) ORDER BY statements.id"
    )

    def shard(rows: pl.DataFrame) -> pl.DataFrame:
        lists = pl.col(*ROLES).str.json_decode(pl.List(pl.String))
        return rows.with_columns(lists, pl.col("document").rle_id())

    unfinished = pl.DataFrame(schema=_STORED)
    for rows in frames(db, sql, _STORED, [source_ids]):
        rows = pl.concat([unfinished, rows])
        last = pl.col("document") == rows["document"][-1]
        unfinished = rows.filter(last)
        if len(unfinished) < len(rows):
            yield shard(rows.filter(~last))
    if len(unfinished):
        yield shard(unfinished)
