"""kb eval."""

from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kb.commands.options import Db, Json, Overwrite, open_for_reading
from kb.commands.scoring import MethodName, Model
from kb.commands.terminal import harmless, note, print_json, print_table
from kb.errors import KbError
from kb.phrasing import counted
from kb.scoring.method_options import Method
from kb.scoring.methods import scorer_class

if TYPE_CHECKING:
    from kb.evaluate.answers import Accuracy, Comparison
    from kb.evaluate.items import Items
    from kb.evaluate.table import Row


def evaluate(
    file: Annotated[
        str | None,
        typer.Argument(metavar="FILE", help="COPA's XML, its SuperGLUE form, or e-CARE."),
    ] = None,
    dev: Annotated[str | None, typer.Option(metavar="FILE", help="Items to tune λ on.")] = None,
    test: Annotated[str | None, typer.Option(metavar="FILE", help="Items to score once.")] = None,
    method: MethodName = "cs",
    model: Model = None,
    corpus: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Whole texts, for Table 1's PMI rows.")
    ] = None,
    compare: Annotated[
        list[str] | None,
        typer.Option(metavar="SYSTEM", help="A method or a file of answers, for a paired test."),
    ] = None,
    answers: Annotated[Path | None, typer.Option(help="Write each item's answer here.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw accuracy against λ here.")] = None,
    overwrite: Overwrite = False,
    db: Db = None,
    json: Json = False,
) -> None:
    """Accuracy on FILE, or the paper's Table 1 with --dev and --test.

    With no file named, COPA is downloaded once and Table 1 is computed on it.
    """
    from kb.evaluate.items import read_items
    from kb.evaluate.plot import draw_lambda
    from kb.evaluate.systems import Exam
    from kb.evaluate.table import table_1
    from kb.output import check_output, write_table

    chosen = Method(method, model)
    takes_lambda = scorer_class(chosen).takes_lambda
    if bool(dev) != bool(test) or (file and (dev or corpus)):
        raise KbError("Name one FILE, or, for Table 1, both --dev and --test and any --corpus.")
    if answers:
        check_output(answers, overwrite)
    if plot:
        from kb.vectors.figure import check_target

        check_target(plot, overwrite)
        if file and not takes_lambda:
            raise KbError(f"The method '{method}' has no λ to plot. Leave out --plot.")

    with open_for_reading(db) as base:
        if file:
            exam = Exam(base, tuning := read_items(file))
            ours, rows = exam.answers(chosen), []
            others = [exam.answers_of(other) for other in dict.fromkeys(compare or [])]
            comparisons = [a.compared_with(b) for a, b in combinations([ours, *others], 2)]
            curves = {method: exam.by_lambda(chosen)} if plot else {}
        else:
            tuning, scored = (read_items(dev), read_items(test)) if dev and test else _copa()
            table = table_1(base, tuning, scored, chosen, corpus or [], compare or [])
            ours, rows, comparisons = table.answers, table.rows, table.comparisons
            curves = {row.method: row.dev_by_lambda for row in rows if row.dev_by_lambda}
    if answers:
        write_table([ours.table()], answers, overwrite)
    if plot:
        draw_lambda(curves, tuning.name, plot)

    result = ours.accuracy()
    if json:
        return print_json(vars(result) | {"comparisons": comparisons, "rows": rows})
    if rows:
        print(harmless(f"λ tuned on {tuning.name}; scored on {ours.items.name}.\n"))
        _print_rows(rows)
    else:
        _print_accuracy(result, ours.items.name)
    _print_comparisons(comparisons)
    if rows and not corpus:
        note("For the PMI rows, name whole texts with --corpus PATH.")


def _copa() -> "tuple[Items, Items]":
    from kb.evaluate import copa

    if not copa.cached_archive().exists():
        note(f"Downloading {copa.URL}")
    return copa.copa()


def _tenths(value: float | None) -> str | None:
    return None if value is None else f"{value:.1f}"


def _span(result: "Accuracy") -> str:
    return "{:.1f}–{:.1f}".format(*result.interval)


def _print_accuracy(result: "Accuracy", name: str) -> None:
    rows = {
        "Set": f"{name}, {counted(result.items, 'item')}",
        "Method": result.method,
        "Accuracy": f"{result.accuracy:.1f}% (95% interval {_span(result)})",
        "Ties": f"{result.ties:,}, each counted as half right",
        "Coverage": f"{result.coverage:.1f}% of items have a score for an alternative",
    }
    print_table([], rows.items())


def _print_rows(rows: "list[Row]") -> None:
    def measured(row: "Row") -> list[object]:
        if not (test := row.test):
            return [None] * 4
        ties = None if test.coverage is None else test.ties
        return [_tenths(test.accuracy), _span(test), ties, _tenths(test.coverage)]

    print_table(
        ["method", "λ", "dev", "test", "interval", "ties", "coverage", "published"],
        (
            [r.title, _tenths(r.tuned_lambda), _tenths(r.dev_accuracy), *measured(r)]
            + [_tenths(r.published)]
            for r in rows
        ),
    )
    print("\nPublished: Table 1 of Sasaki et al. 2017, on COPA test, from other corpora.")


def _print_comparisons(comparisons: "list[Comparison]") -> None:
    if comparisons:
        print()
        print_table(
            ["paired test of", "against", "accuracies", "wins", "losses", "p"],
            (
                [c.first, c.second, f"{c.first_accuracy:.1f}, {c.second_accuracy:.1f}"]
                + [c.wins, c.losses, c.p]
                for c in comparisons
            ),
        )
