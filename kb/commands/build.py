"""kb build and kb extract."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from rich.text import Text

from kb.commands.options import DEFAULT_DB, Db, Json, KeepBoth, Replace, on_overlap
from kb.commands.terminal import console, harmless, highlighted, note, print_json
from kb.phrasing import counted

if TYPE_CHECKING:
    from kb.builder.building import Progress
    from kb.builder.summary import Summary

Paths = Annotated[list[str], typer.Argument(help="Files, folders, globs or URLs; - is stdin.")]
Preset = Annotated[
    str | None,
    typer.Option(metavar="NAME|FILE", help="standard (the default), broad, paper, or a TOML file."),
]
Lexicon = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Multiword predicates to use in place of the bundled list."),
]
Analyzer = Annotated[
    Literal["fast", "spacy"] | None,
    typer.Option(help="fast (the default) needs no model; spacy parses."),
]
TextColumns = Annotated[
    list[str] | None,
    typer.Option("--text-column", metavar="C", help="A column of text, by name or number."),
]
IdColumn = Annotated[str | None, typer.Option(metavar="C", help="The column that names a row.")]
KeepColumns = Annotated[
    list[str] | None,
    typer.Option("--keep-column", metavar="C", help="A column to keep with the evidence."),
]
Format = Annotated[
    str | None, typer.Option(metavar="NAME", help="Read as this format, whatever the file's name.")
]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="Read in this encoding.")]
Dedupe = Annotated[
    bool, typer.Option("--dedupe", help="Count a statement repeated within a source once.")
]
Jobs = Annotated[int | None, typer.Option(min=1, help="Cores to use.  [default: all]")]


def build(
    paths: Paths,
    preset: Preset = None,
    lexicon: Lexicon = None,
    analyzer: Analyzer = None,
    text_column: TextColumns = None,
    id_column: IdColumn = None,
    keep_column: KeepColumns = None,
    format: Format = None,
    encoding: Encoding = None,
    dedupe: Dedupe = False,
    no_evidence: Annotated[bool, typer.Option("--no-evidence", help="Store no sentences.")] = False,
    max_evidence: Annotated[
        int | None, typer.Option(min=1, help="Store at most this many statements.")
    ] = None,
    min_count: Annotated[int, typer.Option(min=1, help="Leave out pairs seen less often.")] = 1,
    replace: Replace = False,
    keep_both: KeepBoth = False,
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Build on this Dask cluster.")
    ] = None,
    storage: Annotated[
        str | None,
        typer.Option(metavar="URL", help="A folder that the cluster shares, for partial counts."),
    ] = None,
    db: Db = None,
    json: Json = False,
) -> None:
    """Find the causes and effects in PATHS, and write them to a file or add them to it."""
    from kb.builder.build_options import Settings
    from kb.builder.building import build
    from kb.sources import ReadOptions

    _let_ctrl_c_interrupt()
    # Threads back from NumPy or SQLite would otherwise wait 5 ms for the GIL; this saves 4%.
    sys.setswitchinterval(0.0002)
    started = time.perf_counter()
    settings = Settings(
        preset=preset,
        lexicon=lexicon,
        analyzer=analyzer,
        evidence=False if no_evidence else None,
        reading=ReadOptions(
            tuple(text_column or ()), id_column, tuple(keep_column or ()), format, encoding
        ),
        dedupe=dedupe,
        on_overlap=on_overlap(replace, keep_both),
        min_count=min_count,
        max_evidence=max_evidence,
        jobs=jobs,
        scheduler=scheduler,
        storage=storage,
    )
    with _progress_bar() as progress:
        summary = build(paths, db or DEFAULT_DB, settings, progress)
    print_summary(summary, db or DEFAULT_DB, time.perf_counter() - started, json)


def extract(
    paths: Paths,
    preset: Preset = None,
    lexicon: Lexicon = None,
    analyzer: Analyzer = None,
    text_column: TextColumns = None,
    id_column: IdColumn = None,
    keep_column: KeepColumns = None,
    format: Format = None,
    encoding: Encoding = None,
    dedupe: Dedupe = False,
    jobs: Jobs = None,
    db: Db = None,
    json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON to a statement.")
    ] = False,
) -> None:
    """Show the statements that a build would count. Nothing is written."""
    from kb.builder.build_options import Settings
    from kb.builder.previewing import as_json_lines, preview
    from kb.builder.summary import Summary
    from kb.query.results import pieces
    from kb.sources import ReadOptions

    reading = ReadOptions(
        tuple(text_column or ()), id_column, tuple(keep_column or ()), format, encoding
    )
    settings = Settings(preset, lexicon, analyzer, reading=reading, dedupe=dedupe, jobs=jobs)
    _let_ctrl_c_interrupt()
    summary, out = Summary(), console()
    for statements in preview(paths, settings, summary, db or DEFAULT_DB):
        if json:
            print(as_json_lines(statements), end="")
            continue
        for row in statements.iter_rows(named=True):
            spans = {
                part: (row[f"{part}_start"], row[f"{part}_end"])
                for part in ("cue", "cause", "effect")
            }
            marks = [row["source"], row["name"], row["polarity"], *["hedged"] * row["hedged"]]
            events = f"{', '.join(row['causes'])} → {', '.join(row['effects'])}"
            below = Text.assemble(
                f"\n  {harmless(events)}", (f"  ({harmless(', '.join(marks))})", "dim")
            )
            out.print(highlighted(pieces(row["text"], spans)) + below, soft_wrap=True)
    _print_remarks(summary)
    note(f"{counted(summary.statements, 'statement')} in {counted(summary.documents, 'document')}.")
    raise typer.Exit(bool(summary.failures))


def _let_ctrl_c_interrupt() -> None:
    """Importing Polars makes a read of stdin go on waiting after Ctrl-C."""
    if hasattr(signal, "siginterrupt"):
        signal.siginterrupt(signal.SIGINT, True)


@contextmanager
def _progress_bar() -> Iterator["Progress"]:
    """A bar on a terminal; in a log, a line now and then."""
    from rich import progress as bars

    columns = (
        bars.BarColumn(),
        bars.DownloadColumn(),
        bars.TransferSpeedColumn(),
        bars.TimeRemainingColumn(),
    )
    err = console(stderr=True)
    bar = bars.Progress(
        "{task.description}", *columns, console=err, transient=True, disable=not err.is_terminal
    )
    task, logged = bar.add_task("Starting", total=None), time.monotonic()

    def show(step: str, done: int, total: int) -> None:
        nonlocal logged
        bar.update(task, description=step, total=total or None, completed=done or None)
        state = bar.tasks[0]
        if bar.disable and total and state.speed and time.monotonic() - logged > 10:
            logged = time.monotonic()
            note(
                f"{step}: {done / total:.0%}, {state.speed / 1e6:.1f} MB/s, "
                f"{state.time_remaining} s left"
            )

    with bar:
        yield show


def _print_remarks(summary: "Summary") -> None:
    unsupported = [f"Skipped {name}: kb does not read this format." for name in summary.unsupported]
    failures = [f"Error: {failure} Nothing of it was counted." for failure in summary.failures]
    for lines, total in (
        (summary.notes, len(summary.notes)),
        (unsupported, len(unsupported)),
        ([f"Skipped {record}" for record in summary.damaged], summary.damaged_count),
        (failures, len(failures)),
    ):
        for line in lines[:20]:
            note(harmless(line))
        if total > len(lines[:20]):
            note(f"… and {total - len(lines[:20]):,} more of that kind.")


def print_summary(summary: "Summary", db: Path, seconds: float, json: bool) -> None:
    """Exits with 1 if a source failed."""
    _print_remarks(summary)
    if json:
        print_json(summary)
    else:
        added = (
            f"Added {counted(summary.statements, 'statement')} from "
            f"{counted(summary.documents, 'document')} in {counted(summary.sources, 'source')}, "
            f"in {seconds:.1f} s."
        )
        if summary.damaged_count:
            added += f" Skipped {counted(summary.damaged_count, 'damaged record')}."
        print(added if summary.sources else "Nothing new to add.")
        print_holdings(summary, db)
    raise typer.Exit(bool(summary.failures))


def print_holdings(summary: "Summary", db: Path) -> None:
    held = f"{counted(summary.pairs, 'pair')} of {counted(summary.events, 'event')}"
    print(harmless(f"{db} holds {held}."))
