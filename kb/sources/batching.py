"""Batches from readers that make one document at a time."""

from collections.abc import Iterable, Iterator

import polars as pl

from kb.sources.model import BATCH_BYTES, Batch

# A document's text and name, or a message about a damaged record.
Item = tuple[str, str] | str


def frame_of(documents: list[tuple[str, str]]) -> pl.DataFrame:
    texts, names = zip(*documents, strict=True) if documents else ((), ())
    columns = {"text": texts, "name": names, "kept": [None] * len(texts)}
    return pl.DataFrame([pl.Series(name, cells, pl.String) for name, cells in columns.items()])


def batched(items: Iterable[Item], has_ids: bool = False) -> Iterator[Batch]:
    documents: list[tuple[str, str]] = []
    damaged: list[str] = []
    size = 0
    for item in items:
        if isinstance(item, str):
            damaged.append(item)
        elif text := _clean(item[0]):
            documents.append((text, item[1]))
            size += len(text)
        if size >= BATCH_BYTES:
            yield Batch(frame_of(documents), has_ids=has_ids, damaged=damaged)
            documents, damaged, size = [], [], 0
    if documents or damaged:
        yield Batch(frame_of(documents), has_ids=has_ids, damaged=damaged)


def _clean(text: str) -> str:
    text = text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n").strip()
    # Polars refuses half a surrogate pair.
    return text if text.isascii() else text.encode(errors="replace").decode()
