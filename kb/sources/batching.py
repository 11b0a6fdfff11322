"""Batches from readers that make one document at a time."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from kb.sources.model import BATCH_BYTES, Batch
from kb.sources.stream import unix_lines

# A document's text and name, or a message about a damaged record.
Item = tuple[str, str] | str


def frame_of(documents: list[tuple[str, str]], kept: Sequence[str | None] = ()) -> pl.DataFrame:
    texts, names = zip(*documents, strict=True) if documents else ((), ())
    columns = {"text": texts, "name": names, "kept": kept or [None] * len(texts)}
    return pl.DataFrame([pl.Series(name, cells, pl.String) for name, cells in columns.items()])


def batched(items: Iterable[Item], has_ids: bool = False) -> Iterator[Batch]:
    documents: list[tuple[str, str]] = []
    damaged: list[str] = []
    size = 0
    for item in items:
        if isinstance(item, str):
            damaged.append(item)
        elif text := clean_text(item[0]):
            documents.append((text, item[1]))
            size += len(text)
        if size >= BATCH_BYTES:
            yield Batch(frame_of(documents), has_ids=has_ids, damaged=damaged)
            documents, damaged, size = [], [], 0
    if documents or damaged:
        yield Batch(frame_of(documents), has_ids=has_ids, damaged=damaged)


def clean_text(text: str) -> str:
    """Without outer white space, or half a surrogate pair, which Polars refuses."""
    return unix_lines(text.encode(errors="ignore")).decode().strip()
