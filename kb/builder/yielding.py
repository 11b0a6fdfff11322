"""Statements as Python objects, from texts or from anything that a build reads."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from kb.builder.build_options import ExtractOptions
from kb.builder.extracting import extractor_of
from kb.builder.inputs import InMemory
from kb.builder.previewing import Preview
from kb.builder.recipe_choice import recipe_for
from kb.errors import KbError
from kb.extract.extractor import Extractor
from kb.sources.model import BATCH_BYTES
from kb.statement import Statement

# A batch of short texts ends here, so that a slow stream of them gives results as it goes.
_MOST_TEXTS = 10_000


def statements_in(given: list[str] | InMemory, options: ExtractOptions) -> Iterator[Statement]:
    if isinstance(given, InMemory) and given.kind == "texts":
        found = statements_in_texts(given.texts(), extractor_for(options))
        return _first_wordings(found) if options.dedupe else found
    return _statements_in_sources(given, options) if given else iter(())


def extractor_for(options: ExtractOptions) -> Extractor:
    return extractor_of(recipe_for(options, None).to_json())


def statements_in_texts(texts: Iterable[str], extractor: Extractor) -> Iterator[Statement]:
    first = 0
    for batch in _batches(texts):
        for row in extractor.extract(pl.Series(batch, dtype=pl.String)).iter_rows(named=True):
            yield Statement.of(row, None, first + row["document"])
        first += len(batch)


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text.encode(errors="replace").decode())  # Polars refuses half a surrogate
        size += len(text)
        if size >= BATCH_BYTES or len(batch) == _MOST_TEXTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _first_wordings(statements: Iterator[Statement]) -> Iterator[Statement]:
    seen = set()
    for statement in statements:
        if (wording := hash((statement.text, statement.cue_span))) not in seen:
            seen.add(wording)
            yield statement


def _statements_in_sources(
    given: list[str] | InMemory, options: ExtractOptions
) -> Iterator[Statement]:
    with TemporaryDirectory(prefix="kb-") as spool:
        paths = [given.spool(Path(spool))] if isinstance(given, InMemory) else given
        preview = Preview(paths, options, None)
        for rows in preview.statements():
            for row in rows.iter_rows(named=True):
                yield Statement.of(row, row["source_name"], row["name"])
    if preview.summary.failures:
        raise KbError("\n".join(preview.summary.failures))
