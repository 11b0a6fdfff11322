"""Batches of documents to shards of statements. The same code runs on every kind of worker."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from kb.builder.work_folder import WorkFolder
from kb.errors import KbError
from kb.extract.extractor import Extractor
from kb.sources import Batch
from kb.sources.model import BATCH_BYTES

# The summary lists this many damaged records of a source, and counts the rest.
_DAMAGE_LISTED = 10
FEW_DOCUMENTS = 200
# What --dedupe takes for one statement: the same cue in the same sentence of one source.
WORDING = pl.struct("source", "text", "cue_start").hash().alias("wording")


@dataclass
class SourceReport:
    """What came of reading one source, or a part of it."""

    documents: int = 0
    has_ids: bool = False
    notes: list[str] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)
    damaged_count: int = 0
    failure: str | None = None
    # Of every document, with a statement or not, while they are few.
    digests: list[int] = field(default_factory=list)

    def add(self, other: "SourceReport") -> None:
        self.documents += other.documents
        self.digests = self.digests + other.digests if self.documents <= FEW_DOCUMENTS else []
        self.has_ids |= other.has_ids
        self.notes = list(dict.fromkeys(self.notes + other.notes))
        self.damaged = (self.damaged + other.damaged)[:_DAMAGE_LISTED]
        self.damaged_count += other.damaged_count
        self.failure = self.failure or other.failure


@dataclass
class Bundle:
    """The documents of one shard, each with its source's number in the build."""

    # The same documents under the same recipe get the same name, so a second run finds the shard.
    name: str
    documents: pl.DataFrame
    size: int


# A source's number, a name for this part of it that depends on its content, and its batches.
Feed = tuple[int, str, Callable[[], Iterable[Batch]]]


def bundles(feeds: Iterable[Feed], readings: dict[int, SourceReport]) -> Iterator[Bundle]:
    """Batches joined until they are worth a core's time. `readings` fills as they go."""
    frames: list[pl.DataFrame] = []
    members: list[tuple[int, str, int, int]] = []
    text_size = stored_size = 0

    def bundle() -> Bundle:
        name = hashlib.sha256(json.dumps(members).encode()).hexdigest()[:32]
        sources = np.repeat([m[0] for m in members], [len(frame) for frame in frames])
        documents = pl.concat(frames).with_columns(source=pl.Series(sources, dtype=pl.UInt32))
        return Bundle(f"{name}.arrow", documents, stored_size)

    for source, key, batches in feeds:
        reading = readings.setdefault(source, SourceReport())
        try:
            for number, batch in enumerate(batches()):
                count, damaged = len(batch.documents), batch.damaged
                read = SourceReport(count, batch.has_ids, batch.notes, damaged, len(damaged))
                if count <= FEW_DOCUMENTS:
                    read.digests = _digests(batch.documents["text"]).tolist()
                reading.add(read)
                frames.append(batch.documents)
                members.append((source, key, number, count))
                text_size += int(batch.documents["text"].estimated_size())
                stored_size += batch.size
                if text_size >= 1.5 * BATCH_BYTES:
                    yield bundle()
                    frames, members, text_size, stored_size = [], [], 0, 0
        except KbError as error:
            reading.failure = str(error)
    if frames:
        yield bundle()


def _digests(texts: pl.Series) -> np.ndarray:
    hashes = (hashlib.sha256(text).digest()[:8] for text in texts.cast(pl.Binary).to_list())
    return np.frombuffer(b"".join(hashes), "<i8")


def statements_of(documents: pl.DataFrame, extractor: Extractor) -> pl.DataFrame:
    """The documents' statements, each with its document's other columns."""
    statements = extractor.extract(documents["text"])
    return statements.hstack(documents.drop("text")[statements["document"]])


def write_shard(bundle: Bundle, extractor: Extractor, work: WorkFolder) -> str:
    if not work.holds_frame(bundle.name):
        statements = statements_of(bundle.documents, extractor)
        places, stored = np.unique(statements["document"].to_numpy(), return_inverse=True)
        digests = _digests(bundle.documents["text"].gather(places))
        shard = statements.with_columns(document=stored.astype(np.uint32), digest=digests[stored])
        work.write_frame(bundle.name, shard)
    return bundle.name
