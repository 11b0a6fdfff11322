"""What to do when sources share documents, so that no report counts twice."""

import sqlite3
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from kb.builder.sharing import BY_CHANCE, Documents, HolderIndex, Shared, SourceRow, stored_sources
from kb.errors import KbError

OnOverlap = Literal["refuse", "replace", "keep-both"]


@dataclass
class Verdict:
    # Ids of the sources, stored or new, that must not count.
    dropped: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def drop(self, source: SourceRow, note: str) -> None:
        self.dropped.add(source.id)
        self.notes.append(note)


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
    shared = Shared(db, documents)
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
    shared: Shared,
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


def _doubt(source: SourceRow, earlier: SourceRow, shared: Shared) -> str | None:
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
    sources: dict[int, SourceRow], new: set[int], shared: Shared, verdict: Verdict
) -> None:
    """Drop each source whose stored documents are all in one other."""

    def rank(source: SourceRow, other: SourceRow) -> tuple[int, ...]:
        """Of two that hold the same, the longer wins, then one read anew that loses no column."""
        reread = source.id in new and other.id not in new and source.options != other.options
        reread &= source.columns("keep") >= other.columns("keep")
        return shared.sizes[source.id], source.documents, reread, -source.id

    index = HolderIndex(sources, shared)
    for source in sorted(sources.values(), key=lambda source: -source.id):
        holders = (
            other
            for other in map(sources.__getitem__, sorted(index.possible_holders(source)))
            if new.intersection([source.id, other.id])
            and verdict.dropped.isdisjoint([source.id, other.id])
            and rank(other, source) > rank(source, other)
            and not _merely_alike(source, other, shared)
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


def _merely_alike(source: SourceRow, other: SourceRow, shared: Shared) -> bool:
    """Two short reports may have one causal sentence in common, and differ in all the rest."""
    if not (source.all_digests and other.all_digests) or shared.sizes[source.id] > BY_CHANCE:
        return False
    same = source.name == other.name or source.has_ids and other.has_ids
    return not same and not source.digests <= other.digests


def _note_overlap(
    source: SourceRow, sources: dict[int, SourceRow], shared: Shared, verdict: Verdict
) -> None:
    own = [] if source.id in verdict.dropped else shared.documents[source.id]
    others = (other for digest, *_ in own for other in shared.holders[digest])
    earlier = next((n for n in others if n < source.id and n not in verdict.dropped), None)
    if earlier and (common := shared.count(source, sources[earlier])):
        verdict.notes.append(
            f"{source.name} shares {common:,} of its documents with {sources[earlier].name}. "
            "Both count."
        )
