"""kb extract."""

from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from kb.builder.build_options import ExtractOptions
from kb.commands.build import Paths, let_ctrl_c_interrupt, print_remarks
from kb.commands.flags import with_flags
from kb.commands.options import DEFAULT_DB, Db
from kb.commands.terminal import console, harmless, highlighted, note
from kb.phrasing import counted


@with_flags
def extract(
    paths: Paths,
    options: ExtractOptions,
    db: Db = None,
    json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON to a statement.")
    ] = False,
) -> None:
    """Show the statements that a build would count. Nothing is written."""
    from kb.builder.previewing import as_json_lines, preview
    from kb.builder.summary import Summary
    from kb.query.results import pieces

    let_ctrl_c_interrupt()
    summary, out = Summary(), console()
    for statements in preview(paths, options, summary, db or _default_file(options)):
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
    print_remarks(summary)
    note(f"{counted(summary.statements, 'statement')} in {counted(summary.documents, 'document')}.")
    raise typer.Exit(bool(summary.failures))


def _default_file(options: ExtractOptions) -> Path | None:
    """Where no file is named, ./kb.db gives the recipe, unless the options try out another."""
    tries_another = options.preset or options.lexicon or options.analyzer
    return DEFAULT_DB if DEFAULT_DB.exists() and not tries_another else None
