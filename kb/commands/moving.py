"""kb export, merge, import, remove and set."""

import time
from pathlib import Path
from typing import Annotated

import typer

from kb.builder.build_options import LARGEST_COUNT, MergeOptions
from kb.commands.build import print_holdings, print_summary
from kb.commands.flags import with_flags
from kb.commands.options import (
    DEFAULT_DB,
    Db,
    Json,
    Overwrite,
    open_for_reading,
    path_for_changing,
)
from kb.commands.terminal import harmless, note
from kb.phrasing import counted


def export(
    out: Annotated[
        Path, typer.Argument(help="A .db, or a .csv, .tsv, .jsonl or .parquet of the pairs.")
    ],
    min_count: Annotated[
        int, typer.Option(min=1, max=LARGEST_COUNT, help="Leave out pairs seen less often.")
    ] = 1,
    no_text: Annotated[
        bool,
        typer.Option("--no-text", help="Leave out sentences, ids, file names and private terms."),
    ] = False,
    keep_terms: Annotated[
        bool,
        typer.Option(
            "--keep-terms", help="With --no-text, keep events outside the bundled lexicon."
        ),
    ] = False,
    overwrite: Overwrite = False,
    db: Db = None,
) -> None:
    """Write a copy to send."""
    from kb.store import exporting

    with open_for_reading(db) as base:
        pairs = exporting.export(base.path, out, min_count, not no_text, keep_terms, overwrite)
    print(
        harmless(f"Wrote {counted(pairs, 'pair')} to {out} ({out.stat().st_size / 1e6:,.1f} MB).")
    )
    if not no_text:
        sentences = base.about.evidence != "none" and out.suffix.lower() in exporting.DATABASES
        held = (
            "sentences, ids, kept columns and file names"
            if sentences
            else "its words, and so any names among them"
        )
        note(f"The copy holds source text: {held}. --no-text leaves that out.")


@with_flags
def merge(
    files: Annotated[
        list[Path], typer.Argument(help="Knowledge bases built with the same options.")
    ],
    options: MergeOptions,
    db: Db = None,
    json: Json = False,
) -> None:
    """Add other knowledge bases to a file, or join them in a new one."""
    from kb.builder import merging

    started = time.perf_counter()
    summary = merging.merge(files, db or DEFAULT_DB, options.on_overlap)
    print_summary(summary, db or DEFAULT_DB, time.perf_counter() - started, json)


def import_counts(
    file: Annotated[str, typer.Argument(help="Lines of cause, effect and count; - is stdin.")],
    db: Db = None,
) -> None:
    """Make a new file from published counts, such as CausalNet's or CauseNet's."""
    from kb.builder import importing

    print_holdings(importing.import_counts(file, db or DEFAULT_DB), db or DEFAULT_DB)


def remove(
    source: Annotated[str, typer.Argument(help="Its name, or its number in `kb info`.")],
    db: Db = None,
) -> None:
    """Take a source out of a file, counts and text alike."""
    from kb.builder import removing

    removed, still_held = removing.remove(path_for_changing(db), source)
    if still_held:
        held = counted(still_held, "document")
        print(harmless(f"Removed {removed.name}. Other sources hold {held} of it, which stay."))
    else:
        statements = counted(removed.statements, "statement")
        print(harmless(f"Removed {removed.name} and its {statements}."))


def set_setting(
    name: Annotated[str, typer.Argument(help="alpha or lambda.")],
    value: Annotated[float, typer.Argument(help="From 0 to 1.")],
    db: Db = None,
) -> None:
    """Change α or λ. Every answer follows, with no rebuild."""
    from kb.store import settings

    print(f"{settings.set_setting(path_for_changing(db), name, value)} is now {value:g}.")
