"""What to do when sources share documents, so that no report counts twice."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain, pairwise
from operator import itemgetter
from typing import Literal

import polars as pl

from kb.errors import KbError
from kb.store.loading import frame, json_array

DOCUMENTS = {"source_id": pl.Int64, "name": pl.String, "digest": pl.Int64, "kept": pl.String}
# Gives the incoming sources' DOCUMENTS in parts, each time that it is called.
Documents = Callable[[], Iterable[pl.DataFrame]]
OnOverlap = Literal["refuse", "replace", "keep-both"]


@dataclass
class SourceRow:
    """A row of the table `sources`."""

    id: int
    name: str
    digest: str
    options: str
    has_ids: bool = False
    documents: int = 0
    statements: int = 0

    @property
    def identity(self) -> tuple[str, str]:
        """A source is its content and its reading options."""
        return self.digest, self.options

    def columns(self, kind: str) -> set[str]:
        """The "text" or "keep" columns that were named for it."""
        return set(json.loads(self.options).get(f"{kind}_columns", []))


def stored_sources(db: sqlite3.Connection) -> list[SourceRow]:
    return [SourceRow(*row) for row in db.execute("SELECT * FROM sources")]


@dataclass
class Verdict:
    # Ids of the sources, stored or new, that must not count.
    dropped: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def drop(self, source: SourceRow, note: str) -> None:
        self.dropped.add(source.id)
        self.notes.append(note)


class _Shared:
    """The documents that more than one source has."""

    def __init__(self, db: sqlite3.Connection, incoming: Documents) -> None:
        # Only hashes are held for all documents; names and kept values, for the few that recur.
        hashes = pl.concat(
            part.select(pl.col("source_id").cast(pl.UInt32), "digest")
            for part in chain([pl.DataFrame(schema=DOCUMENTS)], incoming())
        ).sort("digest")
        self.sizes = Counter(dict(hashes["source_id"].value_counts().rows()))
        found = [pl.DataFrame(schema=DOCUMENTS)]
        if db.execute("SELECT 1 FROM documents").fetchone():
            sql = (
                "SELECT source_id, name, digest, kept FROM documents "
                "WHERE digest IN (SELECT value FROM json_each(?))"
            )
            for part in hashes.iter_slices(10**6):
                found.append(frame(db, sql, DOCUMENTS, [json_array(part["digest"].unique())]))
        # A hash at the end of one slice may open the next.
        stored = pl.concat(
            part.join(before, on="digest", how="anti")
            for before, part in pairwise([found[0], *found])
        )
        if len(stored):
            self.sizes.update(
                dict(db.execute("SELECT source_id, count(*) FROM documents GROUP BY 1"))
            )
        digest, source = pl.col("digest"), pl.col("source_id")
        twice = hashes.filter(digest == digest.shift(), source != source.shift())
        recurring = pl.concat([twice["digest"], stored["digest"]]).unique().implode()
        again = incoming() if recurring.list.len().item() else ()
        shared = pl.concat([stored, *(part.filter(digest.is_in(recurring)) for part in again)])
        self.documents: dict[int, list[tuple]] = defaultdict(list)
        self.holders: dict[int, set[int]] = defaultdict(set)
        for source, name, digest, kept in shared.rows():
            self.documents[source].append((digest, name, kept))
            self.holders[digest].add(source)

    def count(self, one: SourceRow, other: SourceRow, by_text: bool = False) -> int:
        """Two rows with one text are two reports; ids or kept values may tell them apart."""

        def common(key: Callable[[tuple], object]) -> int:
            ones, others = (Counter(map(key, self.documents[s.id])) for s in (one, other))
            return (ones & others).total()

        if by_text or one.digest == other.digest:
            return common(itemgetter(0))
        if one.has_ids and other.has_ids:
            return common(itemgetter(0, 1))
        # A kept value may change between exports, but hardly in every row.
        alike = one.columns("keep") != other.columns("keep") or common(itemgetter(0, 2))
        return common(itemgetter(0)) if alike else 0

    def possible_holders(self, source: SourceRow) -> set[int]:
        """The other sources that may hold every stored document of this one."""
        own = self.documents[source.id]
        if not own or len(own) < self.sizes[source.id]:
            return set()
        return min((self.holders[digest] for digest, *_ in own), key=len)


def judge(
    db: sqlite3.Connection,
    incoming: list[SourceRow],
    documents: Documents,
    on_overlap: OnOverlap,
) -> Verdict:
    """The incoming sources' ids follow the stored ones'."""
    stored, verdict = stored_sources(db), Verdict()
    if len(stored) + len(incoming) < 2:
        return verdict
    shared = _Shared(db, documents)
    by_file_name, by_digest = defaultdict(list), defaultdict(list)
    for source in stored:
        by_file_name[source.name.rpartition("/")[2]].append(source)
        by_digest[source.digest].append(source)
    for source in incoming:
        namesakes = [
            earlier
            for earlier in by_file_name[source.name.rpartition("/")[2]]
            if f"/{source.name}".endswith(f"/{earlier.name}")
            or earlier.name.endswith(f"/{source.name}")
        ]
        versions = list({row.id: row for row in namesakes + by_digest[source.digest]}.values())
        _judge_versions(source, versions, shared, on_overlap, verdict)
    sources = {source.id: source for source in stored + incoming}
    if on_overlap != "keep-both":
        _drop_contained(sources, {source.id for source in incoming}, shared, verdict)
    for source in incoming:
        _note_overlap(source, sources, shared, verdict)
    return verdict


def _judge_versions(
    source: SourceRow,
    versions: list[SourceRow],
    shared: _Shared,
    choice: OnOverlap,
    verdict: Verdict,
) -> None:
    """Weigh a source against the stored ones that have its name or its bytes."""
    doubts = {row.id: _doubt(source, row, shared) for row in versions}
    if choice == "refuse" and any(doubts.values()):
        raise KbError(
            f"{source.name} {next(filter(None, doubts.values()))}. Add --replace to count only the "
            "new one, or --keep-both to count both in full."
        )
    related = [row for row in versions if doubts[row.id] or shared.count(source, row)]
    if choice == "replace":
        if not related and len(versions) > 1:
            raise KbError(
                f"{len(versions)} stored sources are called {source.name}, and none shares a "
                "document with it. Take out the one you mean with `kb remove`."
            )
        for row in related or versions:
            if row.id not in verdict.dropped:
                verdict.drop(row, f"{source.name} replaces the stored {row.name}.")
    elif versions and not related:
        verdict.notes.append(
            f"{source.name} shares no document with the stored {versions[0].name}, so both count. "
            "If it is a correction, take the old one out with `kb remove`."
        )


def _doubt(source: SourceRow, earlier: SourceRow, shared: _Shared) -> str | None:
    """Why it is unclear whether both should count, if it is."""
    common, size = shared.count(source, earlier), shared.sizes[earlier.id]
    if 0 < common < size:
        return f"has {common:,} of the {size:,} stored documents of the earlier {earlier.name}"
    if not common and 1 < size == shared.count(source, earlier, by_text=True):
        return f"has the text of every stored document of {earlier.name}, under other ids or values"
    columns, earlier_columns = source.columns("text"), earlier.columns("text")
    if source.digest == earlier.digest and columns != earlier_columns and columns & earlier_columns:
        return f"is stored already as {earlier.name}, with some of the same text columns"
    return None


def _drop_contained(
    sources: dict[int, SourceRow], new: set[int], shared: _Shared, verdict: Verdict
) -> None:
    """Drop each source whose stored documents are all in one other."""

    def rank(source: SourceRow, other: SourceRow) -> tuple[int, ...]:
        """Of two that hold the same, the longer wins, then one read anew that loses no column."""
        reread = source.id in new and other.id not in new and source.options != other.options
        reread &= source.columns("keep") >= other.columns("keep")
        return shared.sizes[source.id], source.documents, reread, -source.id

    for source in sorted(sources.values(), key=lambda source: -source.id):
        holders = (
            other
            for other in map(sources.__getitem__, sorted(shared.possible_holders(source)))
            if new.intersection([source.id, other.id])
            and verdict.dropped.isdisjoint([source.id, other.id])
            and rank(other, source) > rank(source, other)
            and shared.count(source, other) == shared.sizes[source.id]
        )
        if not (holder := next(holders, None)):
            continue
        if source.id in new:
            reason = f"{holder.name} has all its statements' documents (--keep-both counts both)"
            verdict.drop(source, f"Skipped {source.name}: {reason}.")
        else:
            lost = ", ".join(sorted(source.columns("keep") - holder.columns("keep")))
            loss = f", and does not keep its columns {lost}" if lost else ""
            verdict.drop(source, f"{holder.name} supersedes the earlier {source.name}{loss}.")


def _note_overlap(
    source: SourceRow, sources: dict[int, SourceRow], shared: _Shared, verdict: Verdict
) -> None:
    own = [] if source.id in verdict.dropped else shared.documents[source.id]
    others = (other for digest, *_ in own for other in shared.holders[digest])
    earlier = next((n for n in others if n < source.id and n not in verdict.dropped), None)
    if earlier and (common := shared.count(source, sources[earlier])):
        verdict.notes.append(
            f"{source.name} shares {common:,} of its documents with {sources[earlier].name}. "
            "Both count."
        )
