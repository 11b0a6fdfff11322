"""What to do when sources share documents, so that no report counts twice."""

import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from kb.errors import KbError
from kb.store.loading import frame, json_array

DOCUMENTS = {"source_id": pl.Int64, "name": pl.String, "digest": pl.Int64}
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

    def __init__(self, db: sqlite3.Connection | None, incoming: pl.DataFrame) -> None:
        self.sizes = Counter(dict(incoming["source_id"].value_counts().rows()))
        if db:
            sql = (
                "SELECT source_id, name, digest FROM documents "
                "WHERE digest IN (SELECT value FROM json_each(?))"
            )
            parts = (
                json_array(p.to_series())
                for p in incoming.select("digest").unique().iter_slices(10**6)
            )
            incoming = pl.concat([incoming, *(frame(db, sql, DOCUMENTS, [part]) for part in parts)])
        shared = incoming.filter(pl.col("source_id").n_unique().over("digest") > 1)
        if db and len(shared):
            self.sizes.update(
                dict(db.execute("SELECT source_id, count(*) FROM documents GROUP BY 1"))
            )
        self.documents: dict[int, list[tuple[int, str | None]]] = defaultdict(list)
        self.holders: dict[int, set[int]] = defaultdict(set)
        for source, name, digest in shared.rows():
            self.documents[source].append((digest, name))
            self.holders[digest].add(source)

    def count(self, one: SourceRow, other: SourceRow) -> int:
        """Two rows with one text are two reports; ids, where both have them, tell them apart."""
        width = 2 if one.has_ids and other.has_ids else 1
        ones, others = (Counter(d[:width] for d in self.documents[s.id]) for s in (one, other))
        return (ones & others).total()

    def possible_holders(self, source: SourceRow) -> set[int]:
        """The other sources that may hold every stored document of this one."""
        own = self.documents[source.id]
        if not own or len(own) < self.sizes[source.id]:
            return set()
        return min((self.holders[digest] for digest, _ in own), key=len)


def judge(
    db: sqlite3.Connection | None,
    incoming: list[SourceRow],
    documents: pl.DataFrame,
    on_overlap: OnOverlap,
) -> Verdict:
    """`documents` are the DOCUMENTS of the incoming sources, whose ids follow the stored ones'."""
    stored = stored_sources(db) if db else []
    verdict, new = Verdict(), {source.id for source in incoming}
    if len(stored) + len(incoming) < 2:
        return verdict
    shared = _Shared(db, documents)
    sources = {source.id: source for source in stored + incoming}
    namesakes = defaultdict(list)
    for source in stored:
        namesakes[source.name].append(source)

    for source in incoming:
        for earlier in namesakes[source.name]:
            common, size = shared.count(source, earlier), shared.sizes[earlier.id]
            if on_overlap == "replace" and earlier.id not in verdict.dropped:
                verdict.drop(earlier, f"{source.name} replaces the stored source of that name.")
            elif 0 < common < size and on_overlap == "refuse":
                raise KbError(
                    f"{source.name} has {common:,} of the {size:,} stored documents of the earlier "
                    "source of that name. Add --replace to count only the new one, or --keep-both "
                    "to count both in full."
                )

    def rank(source: SourceRow, other: SourceRow) -> tuple[int, ...]:
        """Of two that hold the same, the longer wins, then one read anew in another way."""
        reread = source.id in new and other.id not in new and source.options != other.options
        return shared.sizes[source.id], source.documents, reread, -source.id

    for source in sorted(sources.values(), key=lambda source: -source.id):
        for other in map(sources.__getitem__, sorted(shared.possible_holders(source))):
            kept_both = on_overlap == "keep-both" and other.name == source.name and source.id in new
            if (
                new.isdisjoint([source.id, other.id])
                or verdict.dropped.intersection([source.id, other.id])
                or rank(other, source) <= rank(source, other)
                or kept_both
                and shared.sizes[source.id] < shared.sizes[other.id]
                or shared.count(source, other) < shared.sizes[source.id]
            ):
                continue
            if source.id in new:
                verdict.drop(source, f"Skipped {source.name}: {other.name} has all its documents.")
            else:
                verdict.drop(source, f"{other.name} supersedes the earlier {source.name}.")
            break

    for source in incoming:
        own = shared.documents[source.id] if source.id not in verdict.dropped else []
        others = (shared.holders[digest] for digest, _ in own)
        earlier_ids = (
            i for ids in others for i in ids if i < source.id and i not in verdict.dropped
        )
        if (other_id := next(earlier_ids, None)) and (
            common := shared.count(source, sources[other_id])
        ):
            verdict.notes.append(
                f"{source.name} shares {common:,} of its documents with "
                f"{sources[other_id].name}. Both count."
            )
    return verdict
