"""kb query, causes, effects, top and info."""

from typing import Annotated, Literal

import typer
from rich.padding import Padding
from rich.text import Text

from kb.commands.options import Db, Json, open_for_reading
from kb.commands.terminal import (
    cell,
    console,
    harmless,
    highlighted,
    note,
    print_json,
    print_table,
)
from kb.errors import KbError
from kb.phrasing import counted
from kb.query.results import Answer, Estimate, Evidence, Pair

EventText = Annotated[str, typer.Argument(help="A word or phrase, in any case or inflection.")]
Limit = Annotated[int, typer.Option("--limit", "-n", min=0, help="How many to show.")]
Sort = Annotated[
    Literal["strength", "cs", "count"],
    typer.Option(help="'strength' is CS, discounted where the count is small."),
]
Wheres = Annotated[
    list[str] | None,
    typer.Option("--where", metavar="COLUMN=VALUE", help="Only documents with this kept value."),
]


def _conditions(wheres: list[str] | None) -> dict[str, str]:
    conditions: dict[str, str] = {}
    for where in wheres or []:
        column, equals, value = where.partition("=")
        if not equals or column in conditions:
            raise KbError(f"--where takes COLUMN=VALUE, each column once, and got '{where}'.")
        conditions[column] = value
    return conditions


def query(
    cause: EventText,
    effect: EventText,
    limit: Limit = 5,
    where: Wheres = None,
    db: Db = None,
    json: Json = False,
) -> None:
    """How strongly CAUSE leads to EFFECT, and the sentences that say so."""
    with open_for_reading(db) as base:
        answer = base.query(cause, effect, limit, _conditions(where))
    if json:
        return print_json(answer)
    _print_answer(answer)
    if answer.estimate:
        _print_estimate(answer.estimate)
    if base.about.evidence != "complete" and answer.count:
        amount = "no" if base.about.evidence == "none" else "only some of its"
        print(f"\nThis file holds {amount} sentences.")


def _seen(pair: Pair, min_count: int) -> str:
    if pair.count is None:
        return f"seen fewer than {min_count} times, if at all"
    documents = f" in {counted(pair.documents, 'document')}" if pair.documents else ""
    return f"seen {counted(pair.count, 'time')}{documents}" if pair.count else "never seen"


def _print_answer(answer: Answer) -> None:
    out = console()
    title = Text(harmless(f"{answer.cause} → {answer.effect}"), "bold")
    out.print(title + Text(f": {_seen(answer, answer.min_count)}", "not bold"))
    rows = []
    if answer.cs:
        factors = f"necessity {cell(answer.necessity)}, sufficiency {cell(answer.sufficiency)}"
        rows.append(("Causal Strength", f"{cell(answer.cs)} ({factors})"))
        rows.append(("Against chance", f"{cell(answer.lift)} times as often"))
    for label, pairs in (("Reverse", [answer.reverse]), ("Single words", answer.parts)):
        for place, pair in enumerate(pairs):
            seen = _seen(pair, answer.min_count) + (f", CS {cell(pair.cs)}" if pair.cs else "")
            rows.append(("" if place else label, f"{pair.cause} → {pair.effect}: {seen}"))
    print_table([], rows)
    against = answer.counter_evidence
    for heading, count, statements in (
        ("Evidence", answer.count, answer.evidence),
        ("Denied, not counted", answer.denied, [s for s in against if s.polarity == "denied"]),
        (
            "Prevented, not counted",
            answer.prevented,
            [s for s in against if s.polarity != "denied"],
        ),
    ):
        if statements:
            some = f" ({len(statements)} of {count:,})" if count and count > len(statements) else ""
            out.print(f"\n{heading}{some}", style="bold")
        for statement in statements:
            out.print(Padding(_statement(statement), (0, 0, 0, 2), expand=False))


def _print_estimate(estimate: Estimate) -> None:
    console().print("\nEstimate from vectors, not evidence", style="bold")
    likely = "no number: there is too little text behind these events"
    if estimate.lift is not None:
        chance = "a chance pair of equally common events"
        likely = f"{cell(float(f'{estimate.lift:.2g}'))} times as likely to be stated as {chance}"
    rows = [("Estimate", likely)]
    if estimate.forward is not None:
        rows.append(
            ("Direction", f"if they are linked, {estimate.forward:.0%} that it is this way")
        )
    for place, pair in enumerate(estimate.nearest):
        seen = f"{pair.cause} → {pair.effect}: {_seen(pair, 1)}"
        rows.append(("" if place else "Nearest seen", seen))
    if estimate.stale:
        rows.append(("Stale", "the counts have changed since; run `kb vectors train` again"))
    print_table([], rows)


def _statement(statement: Evidence) -> Text:
    place = [
        statement.source,
        statement.document,
        *(f"{k}: {v}" for k, v in statement.kept.items()),
    ]
    origin = ", ".join(map(str, place + ["hedged"] * statement.hedged))
    return highlighted(statement.pieces()) + Text(f"\n  {harmless(origin)}", "dim")


def _print_ranking(pairs: list[Pair], sides: list[str], json: bool) -> None:
    if json:
        return print_json(pairs)
    if not pairs:
        return note("No pair to show. With --where, check how the value is spelt in your table.")
    columns = [*sides, "count", "documents", "cs", "lift"]
    columns = [name for name in columns if getattr(pairs[0], name) is not None]
    headers = [{"cs": "CS", "lift": "× chance"}.get(name, name) for name in columns]
    print_table(headers, ([getattr(pair, name) for name in columns] for pair in pairs))


def causes(
    event: EventText,
    limit: Limit = 20,
    sort: Sort = "strength",
    where: Wheres = None,
    db: Db = None,
    json: Json = False,
) -> None:
    """What leads to EVENT."""
    with open_for_reading(db) as base:
        _print_ranking(base.causes(event, limit, sort, _conditions(where)), ["cause"], json)


def effects(
    event: EventText,
    limit: Limit = 20,
    sort: Sort = "strength",
    where: Wheres = None,
    db: Db = None,
    json: Json = False,
) -> None:
    """What EVENT leads to."""
    with open_for_reading(db) as base:
        _print_ranking(base.effects(event, limit, sort, _conditions(where)), ["effect"], json)


def top(
    limit: Limit = 20,
    sort: Sort = "strength",
    where: Wheres = None,
    db: Db = None,
    json: Json = False,
) -> None:
    """The strongest pairs."""
    with open_for_reading(db) as base:
        _print_ranking(base.top(limit, sort, _conditions(where)), ["cause", "effect"], json)


def info(db: Db = None, json: Json = False) -> None:
    """What a file holds, and how it was made."""
    with open_for_reading(db) as base:
        about = base.info()
    if json:
        return print_json(about)
    pruned = f"pairs seen fewer than {about.min_count} times" if about.min_count > 1 else ""
    left_out = [pruned, "events outside the bundled lexicon" * about.terms_removed]
    rows = {
        "File": f"{base.path} ({about.bytes / 1e6:,.1f} MB, format {about.format_version})",
        "Documents": about.documents,
        "Statements": about.statements,
        "Events": about.events,
        "Pairs": about.pairs,
        "Preset": f"{about.preset}, with {counted(about.mwps, 'multiword predicate')}",
        "Analyzer": f"{about.analyzer}, extractor version {about.extractor_version}",
        "Settings": ", ".join(f"{name} {value:g}" for name, value in about.settings.items()),
        "Evidence": about.evidence,
        "Left out": "; ".join(filter(None, left_out)),
        "Kept columns": ", ".join(about.kept_columns),
        "Credit": about.credit,
    }
    print_table([], (row for row in rows.items() if row[1] != ""))
    if about.sources:
        print()
        sources = ([s.id, s.name, s.documents, s.statements] for s in about.sources[:50])
        print_table(["number", "source", "documents", "statements"], sources)
    if len(about.sources) > 50:
        print(f"and {len(about.sources) - 50:,} more; --json lists them all")
