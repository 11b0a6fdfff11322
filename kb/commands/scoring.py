"""kb score."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kb.commands.asking import Limit
from kb.commands.options import Db, Json, Overwrite, open_for_reading
from kb.commands.terminal import cell, harmless, note, print_json, print_table
from kb.errors import KbError
from kb.knowledge_base import KnowledgeBase
from kb.query.results import Score, SentenceEvent
from kb.scoring.method_options import Method
from kb.scoring.methods import METHODS

MethodName = Annotated[
    str, typer.Option("--method", metavar="NAME", help=f"One of: {', '.join(METHODS)}.")
]
Model = Annotated[str | None, typer.Option(help="For a method that takes pretrained models.")]


def score(
    cause_text: Annotated[
        str | None, typer.Argument(metavar="CAUSE", help="A sentence, in quotes.")
    ] = None,
    effect_text: Annotated[
        str | None, typer.Argument(metavar="EFFECT", help="What it may lead to.")
    ] = None,
    pairs: Annotated[
        str | None, typer.Option(metavar="FILE", help="Score each row of a table; - is stdin.")
    ] = None,
    cause_column: Annotated[str, typer.Option(help="By name or number.")] = "cause",
    effect_column: Annotated[str, typer.Option(help="By name or number.")] = "effect",
    out: Annotated[
        Path | None, typer.Option(help="Write the rows to a .csv, .tsv, .jsonl or .parquet file.")
    ] = None,
    overwrite: Overwrite = False,
    method: MethodName = "cs",
    model: Model = None,
    limit: Limit = 10,
    db: Db = None,
    json: Json = False,
) -> None:
    """How strongly one sentence causes another.

    With --pairs, the table is printed with its scores as CSV, or with --json as JSON Lines.
    """
    if pairs is None and not out and cause_text is not None and effect_text is not None:
        with open_for_reading(db) as base:
            _note_stale_vectors(base, method)
            result = base.score(cause_text, effect_text, method, model)
        return print_json(result) if json else _print_score(result, limit)
    if pairs is None or cause_text is not None:
        raise KbError("Give two texts, each in quotes, or else --pairs FILE and any --out.")

    from kb.output import as_lines, write_table
    from kb.scoring.pair_tables import scored_table

    with open_for_reading(db) as base:
        _note_stale_vectors(base, method)
        columns = cause_column, effect_column
        batches = scored_table(base.scoring, pairs, Method(method, model), columns)
        if out:
            write_table(batches, out, overwrite)
            return
        for text in as_lines(batches, ".jsonl" if json else ".csv"):
            if sys.stdout.isatty():
                text = "\n".join(map(harmless, text.split("\n")))
            sys.stdout.buffer.write(text.encode())


def _note_stale_vectors(base: KnowledgeBase, method: str) -> None:
    if (
        method == "blend"
        and base.db.execute("SELECT 1 FROM vector_training WHERE stale").fetchone()
    ):
        note("The vectors are older than the counts. Renew them with `kb vectors train`.")


def _events(events: list[SentenceEvent]) -> str:
    known, unknown = ([e.event for e in events if e.known == wanted] for wanted in (True, False))
    text = f"{len(known)} of {len(events)} known" + f": {', '.join(known)}" * bool(known)
    return text + f"; unknown: {', '.join(unknown)}" * bool(unknown)


def _print_score(result: Score, limit: int) -> None:
    nothing = "none, since one of the texts has no known event"
    rows = {
        f"Score ({result.method})": nothing if result.score is None else cell(result.score),
        "Reverse": cell(result.reverse),
        "Cause events": _events(result.cause_events),
        "Effect events": _events(result.effect_events),
    }
    print_table([], rows.items())
    if shown := result.pairs[:limit]:
        total = sum(abs(pair.strength) for pair in result.pairs) or 1
        print()
        print_table(
            ["cause", "effect", "strength", "% of score"],
            ([p.cause, p.effect, p.strength, round(100 * p.strength / total)] for p in shown),
        )
    if shown and len(result.pairs) > limit:
        print(f"and {len(result.pairs) - limit:,} more")
