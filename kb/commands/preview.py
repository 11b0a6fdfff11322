"""kb extract."""

from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from kb.builder.build_options import ExtractOptions
from kb.commands.build import Paths, let_ctrl_c_interrupt, print_remarks
from kb.commands.explaining import events_of, explanation, explanation_as_json, marked_text
from kb.commands.flags import with_flags
from kb.commands.options import DEFAULT_DB, Db
from kb.commands.terminal import console, note, print_json
from kb.phrasing import counted


@with_flags
def extract(
    paths: Paths,
    options: ExtractOptions,
    explain: Annotated[
        bool,
        typer.Option("--explain", help="Show each sentence's tags, and why a cue did not count."),
    ] = False,
    db: Db = None,
    json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON to a statement.")
    ] = False,
) -> None:
    """Show the statements that a build would count. Nothing is written."""
    from kb.builder.previewing import Preview, as_json_lines

    let_ctrl_c_interrupt()
    preview, out = Preview(paths, options, db or _default_file(options)), console()
    if explain:
        for sentence in preview.sentences():
            if json:
                print_json(explanation_as_json(*sentence))
            else:
                out.print(explanation(*sentence), soft_wrap=True)
    elif json:
        for statements in preview.statements():
            print(as_json_lines(statements), end="")
    else:
        for row in (row for rows in preview.statements() for row in rows.iter_rows(named=True)):
            events = events_of(row, [row["source_name"], row["name"]])
            out.print(Text.assemble(marked_text(row), "\n  ", events), soft_wrap=True)
    summary = preview.summary
    print_remarks(summary)
    note(f"{counted(summary.statements, 'statement')} in {counted(summary.documents, 'document')}.")
    raise typer.Exit(bool(summary.failures))


def _default_file(options: ExtractOptions) -> Path | None:
    """Where no file is named, ./kb.db gives the recipe, unless the options try out another."""
    tries_another = options.preset or options.lexicon or options.analyzer
    return DEFAULT_DB if DEFAULT_DB.exists() and not tries_another else None
