"""Which documents sources have in common."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import itemgetter

import polars as pl

from kb.store.bulk import frame, json_array

DOCUMENTS = {"source_id": pl.Int64, "name": pl.String, "digest": pl.Int64, "kept": pl.String}
# Gives the incoming sources' DOCUMENTS in parts, each time that it is called.
Documents = Callable[[], Iterable[pl.DataFrame]]
# So many documents with a statement may be alike in two sources by chance.
BY_CHANCE = 4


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
    all_digests: str | None = None

    @property
    def identity(self) -> tuple[str, str]:
        """A source is its content and its reading options."""
        return self.digest, self.options

    @cached_property
    def digests(self) -> frozenset[int]:
        return frozenset(json.loads(self.all_digests or "[]"))

    def columns(self, kind: str) -> set[str]:
        """The "text" or "keep" columns that were named for it."""
        return set(json.loads(self.options).get(f"{kind}_columns", []))


def stored_sources(db: sqlite3.Connection) -> list[SourceRow]:
    return [
        SourceRow(*row)
        for row in db.execute(
            "SELECT id, name, digest, options, has_ids, documents, statements, all_digests "
            "FROM sources"
        )
    ]


class Shared:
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
            for part in hashes.select(pl.col("digest").unique()).iter_slices(10**6):
                found.append(frame(db, sql, DOCUMENTS, [json_array(part["digest"])]))
        stored = pl.concat(found)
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
        stored = all(kept for s in (one, other) for *_, kept in self.documents[s.id][:1])
        comparable = stored and one.columns("keep") == other.columns("keep")
        alike = not comparable or common(itemgetter(0, 2))
        return common(itemgetter(0)) if alike else 0


class HolderIndex:
    """Which sources are worth comparing: thousands may have one sentence in common."""

    def __init__(self, sources: dict[int, SourceRow], shared: Shared) -> None:
        self._shared = shared
        self._having: dict[object, set[int]] = defaultdict(set)
        for source in (sources[number] for number in list(shared.documents)):
            kind, marks = self._marks(source)
            kinds = ((kind, digest) for digest, *_ in shared.documents[source.id])
            for key in chain(marks, kinds, [source.name, source.digest]):
                self._having[key].add(source.id)

    def _marks(self, source: SourceRow) -> tuple[str, Iterable[object]]:
        """What another source of the same kind must also have, to hold this one."""
        if source.has_ids:
            return "ids", [document[:2] for document in self._shared.documents[source.id]]
        return ("short", source.digests) if source.digests else ("long", [])

    def possible_holders(self, source: SourceRow) -> set[int]:
        shared, own = self._shared, self._shared.documents[source.id]
        if not own or len(own) < shared.sizes[source.id]:
            return set()
        rarest = min((digest for digest, *_ in own), key=lambda digest: len(shared.holders[digest]))
        kind, marks = self._marks(source)
        if kind == "long" or kind == "short" and len(own) > BY_CHANCE:
            return shared.holders[rarest]
        keys = [(other, rarest) for other in ("ids", "short", "long") if other != kind]
        marked = min((self._having[mark] for mark in marks), key=len)
        return marked.union(*(self._having[key] for key in (*keys, source.name, source.digest)))
