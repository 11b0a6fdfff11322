"""`kb vectors`: causality in vector spaces."""

import os
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kb.commands.options import Db, Json, Overwrite, open_for_reading, path_for_changing
from kb.commands.terminal import harmless, note, print_json, print_table
from kb.errors import KbError
from kb.phrasing import counted

if TYPE_CHECKING:
    from kb.vectors.centre import CentreResult
    from kb.vectors.pairs import Pair

DEFAULT_TOP = 200

app = typer.Typer(
    no_args_is_help=True,
    help="""Learn vectors from a knowledge base, and study causes and effects in word vectors.

    A MODEL is a file of vectors (word2vec text or binary, GloVe-style text, Polyglot's pickle;
    compressed or not), a word list and a matrix as WORDS,MATRIX, SENNA's folder, a spaCy model, or
    a trained knowledge base.
    """,
)

Model = Annotated[str, typer.Argument(metavar="MODEL", help="See: kb vectors --help")]
PairsFile = Annotated[
    Path | None,
    typer.Option("--pairs", help="A table with columns cause and effect.  [default: WordNet's]"),
]
Top = Annotated[
    int | None,
    typer.Option(
        min=1, help=f"Take a knowledge base's strongest pairs.  [with --db: {DEFAULT_TOP}]"
    ),
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]


@app.command()
def train(db: Db = None, seed: Seed = 0, as_json: Json = False) -> None:
    """Learn vectors from the counts, for estimates of unseen pairs and for --method blend."""
    from kb.vectors.learning import training

    result = training.train(path := path_for_changing(db), seed, note)
    if as_json:
        return print_json(result)
    events = counted(result.events, "event")
    print(
        f"{harmless(str(path))} holds vectors for {events}, from {counted(result.pairs, 'pair')}."
    )
    if result.auc is not None:
        origin = " new in held-out sentences" if result.held_out == "sentences" else " held out"
        print(f"AUC on {result.held_out_pairs:,} pairs{origin}, where 0.5 is chance:")
        rivals = {
            "against false pairs of equally common events": result.auc,
            "against reversed pairs": result.reversed_auc,
        }
        print_table([], rivals.items())
    if not result.gives_numbers:
        print(
            "That is too little to put a number on an unseen pair, so `kb query` will show only "
            "the nearest seen pairs. Add more text, then train again."
        )


@app.command()
def centre(
    context: typer.Context,
    models: Annotated[list[str], typer.Argument(metavar="MODEL...", help="One or more.")],
    pairs: PairsFile = None,
    top: Top = None,
    db: Db = None,
    models_tried: Annotated[
        int, typer.Option(min=1, help="Correct for this many models, if more than are named.")
    ] = 1,
    draws: Annotated[
        int | None,
        typer.Option(min=1, help="Draws of each control.  [default: 999, more for many models]"),
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Test whether the lines through causal pairs run close to one point (Makrai 2014)."""
    # Thousands of small products: on a busy machine, BLAS threads made them nine times slower.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from kb.vectors.centre import run_experiment

    results = run_experiment(
        models, _choose_pairs(context, pairs, top, db), seed, draws, models_tried
    )
    if as_json:
        print_json(list(results))
        return
    for place, result in enumerate(results):
        if place:
            print()
        _print_centre(result)


@app.command()
def predict(
    context: typer.Context,
    model: Model,
    causes: Annotated[
        list[str] | None, typer.Argument(metavar="[CAUSE]...", help="Words to predict effects of.")
    ] = None,
    pairs: PairsFile = None,
    top: Top = None,
    db: Db = None,
    limit: Annotated[int, typer.Option(min=1, help="Effects for each cause.")] = 10,
    as_json: Json = False,
) -> None:
    """Predict effects as a blend of the cause and a centre.

    Without a CAUSE, compare that with the vector offset and nearest neighbours on held-out pairs.
    """
    from kb.vectors.pairs import place_pairs
    from kb.vectors.prediction import compare_methods, predict_effects

    placed = place_pairs(model, _choose_pairs(context, pairs, top, db), also=causes or ())
    _note_left_out(placed.left_out)
    if causes:
        guesses = predict_effects(placed, causes, limit)
        if as_json:
            print_json(guesses)
        else:
            print_table(["cause", "effect", "cosine"], map(astuple, guesses))
        return
    result = compare_methods(placed)
    if as_json:
        print_json(result)
        return
    print(
        f"{harmless(model)}: {result.pairs} pairs, lambda = {result.weight:.2f} "
        f"({result.reversed_weight:.2f} from effects to causes)"
    )
    print_table(
        ["method", "MRR", "top 1", "top 10", "median rank", "p (beats neighbours)"],
        map(astuple, result.accuracies),
    )


@app.command()
def plot(
    context: typer.Context,
    model: Model,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A .png, .svg or .pdf file.")],
    pairs: PairsFile = None,
    top: Top = None,
    db: Db = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Draw the pairs, their lines and their centre on two principal components."""
    from kb.vectors.figure import check_target, draw_figure
    from kb.vectors.pairs import place_pairs

    check_target(out, overwrite)
    placed = place_pairs(model, _choose_pairs(context, pairs, top, db))
    _note_left_out(placed.left_out)
    draw_figure(placed, out, seed, overwrite)
    note(f"Wrote {out}.")


@app.command("4lang")
def fourlang(
    definitions: Annotated[Path, typer.Argument(help="The tab-separated 4lang dictionary.")],
    folder: Annotated[Path, typer.Argument(help="Where to write the spaces.")],
    overwrite: Overwrite = False,
) -> None:
    """Build 24 vector spaces from the 4lang dictionary's definitions."""
    from kb.vectors.fourlang import write_spaces

    note(f"Wrote {len(write_spaces(definitions, folder, overwrite))} spaces to {folder}.")


def _choose_pairs(
    context: typer.Context, file: Path | None, top: int | None, db: Path | None
) -> "list[Pair]":
    from kb.vectors.pairs import check_size, read_pairs, wordnet_pairs

    # $KB_DB says which knowledge base, not that one is wanted here.
    db_from = context.get_parameter_source("db")
    if top is None and not (db_from and db_from.name == "COMMANDLINE"):
        return read_pairs(file) if file else wordnet_pairs()
    if file:
        raise KbError("Pairs come from one place. Give --pairs, or --top and --db, but not both.")
    check_size(limit := top or DEFAULT_TOP)
    return [(pair.cause, pair.effect) for pair in open_for_reading(db).top(limit, "strength")]


def _note_left_out(left_out: dict[str, int]) -> None:
    from kb.vectors.pairs import describe_left_out

    if left_out:
        note(describe_left_out(left_out).strip())


def _print_centre(result: "CentreResult") -> None:
    print(f"{harmless(result.model)}: {result.pairs} pairs in {result.dimensions} dimensions")
    _note_left_out(result.left_out)
    rows: list[list[object]] = [["causal", result.distance, None, result.held_out_distance, None]]
    rows += [
        [c.control, c.distance, c.t_test_p_corrected, c.held_out_distance, c.held_out_p_corrected]
        for c in result.comparisons
    ]
    print_table(["pairs", "distance", "t-test p", "held out", "held-out p"], rows)
    if result.models_tried > 1:
        print(f"Each p is multiplied by {result.models_tried}, the number of models tried.")
    if result.has_centre:
        print("A centre: held-out lines run closer to it than those of every control.")
    else:
        print(f"No centre shown. Controls not beaten: {', '.join(result.not_beaten)}.")
