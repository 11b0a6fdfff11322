"""A build's statements, shown and not stored."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from kb import sources
from kb.builder.build_options import ExtractOptions
from kb.builder.recipe_choice import recipe_for
from kb.builder.shards import WORDING, SourceReport, bundles, statements_of
from kb.builder.summary import Summary
from kb.builder.workers import cores, local_workers
from kb.extract.extractor import Extractor


def preview(
    paths: Sequence[str], options: ExtractOptions, summary: Summary, db: Path | None = None
) -> Iterator[pl.DataFrame]:
    """Frames of statements with their source's name. `summary` is filled by the end.

    With `db`, they are read as a build into that file would read them.
    """
    recipe = recipe_for(options, db)
    read_options = options.reading(recipe.preset)
    extractor = Extractor(recipe, processes=options.jobs or cores())
    readings: dict[int, SourceReport] = {}
    seen: set[int] = set()
    with TemporaryDirectory(prefix="kb-") as spool, local_workers(options.jobs) as workers:
        found = sources.find_sources(paths, read_options, Path(spool))
        names = pl.Series([source.name for source in found.sources])
        feeds = [
            (n, "", partial(sources.read, s, read_options)) for n, s in enumerate(found.sources)
        ]
        documents = (bundle.documents for bundle in bundles(feeds, readings))
        for rows in workers.map(statements_of, documents, extractor=extractor):
            if options.dedupe:
                keys = rows.select(WORDING).to_series()
                fresh = pl.Series([key not in seen for key in keys], dtype=pl.Boolean)
                rows = rows.filter(fresh & keys.is_first_distinct())
                seen.update(keys)
            summary.statements += len(rows)
            yield rows.with_columns(source=names.gather(rows["source"]))
    summary.unsupported = found.unsupported
    for number, reading in readings.items():
        summary.documents += reading.documents * summary.accept(reading, names[number])
    if not summary.documents:
        raise summary.nothing_read()


def as_json_lines(statements: pl.DataFrame) -> str:
    def slot(role: str) -> pl.Expr:
        start, end = pl.col(f"{role}_start"), pl.col(f"{role}_end")
        text = pl.col("text").str.slice(start, end - start)
        return pl.struct(text=text, events=f"{role}s").alias(role)

    columns = pl.col("source", "document", "text", "cue", "polarity", "hedged")
    lines = (
        statements.with_columns(document="name")
        .select(columns, slot("cause"), slot("effect"))
        .write_ndjson()
    )
    # JSON may hold these control codes raw, but a terminal would act on them.
    return re.sub("[\x7f-\x9f]", lambda code: f"\\u{ord(code[0]):04x}", lines)
