"""kb lexicon."""

from pathlib import Path
from typing import Annotated

import typer

from kb.commands.options import Db, Json, open_for_reading
from kb.commands.terminal import harmless, note, print_json
from kb.errors import KbError
from kb.phrasing import counted

app = typer.Typer(
    help="List and search multiword predicates, or make a list of them.", no_args_is_help=True
)


@app.command("list")
def list_phrases(db: Db = None, json: Json = False) -> None:
    """Print a file's multiword predicates, each with the lists that have it."""
    search("", db, json)


@app.command()
def search(
    words: Annotated[str, typer.Argument(help="Words, in any inflection, or their beginnings.")],
    db: Db = None,
    json: Json = False,
) -> None:
    """Print the multiword predicates that hold WORDS."""
    with open_for_reading(db) as base:
        found = base.mwps(words)
    if json:
        return print_json(
            [{"phrase": phrase, "source": source} for phrase, source in found.items()]
        )
    for phrase, source in found.items():
        print(f"{harmless(phrase)}\t{harmless(source)}")
    if not found:
        note(f"No multiword predicate holds '{words}'.")


@app.command()
def make(
    dump: Annotated[
        str, typer.Argument(help="wiktextract JSON Lines, a Wiktionary XML dump or a list.")
    ],
    out: Annotated[
        Path | None, typer.Argument(help="Where to write it.  [default: stdout]")
    ] = None,
) -> None:
    """Make a list for `kb build --lexicon`: English verbs of two or three words."""
    from kb.extract.recipe import load_predicates

    if out and out.exists():
        raise KbError(f"{out} exists. Give the list another name.")
    phrases = load_predicates(dump)
    lines = "".join(f"{phrase}\n" for phrase in phrases)
    if out:
        out.write_text(lines, "utf-8")
    else:
        print(lines, end="")
    note(f"Found {counted(len(phrases), 'multiword predicate')}.")
