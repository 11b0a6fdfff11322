"""Answers for programs and spreadsheets: JSON and CSV."""

import csv
import dataclasses
import io
import re
from typing import Any

from kb.phrasing import FORMULA, PLAIN_NUMBER
from kb.query.results import Answer, Pair
from kb.query.rows import Ranking, Row, links
from kb.showing import wording

_NUMBERS = [field.name for field in dataclasses.fields(Pair)]


def as_json(row: Row) -> dict[str, Any]:
    """A row under its JSON keys. `by` and `differences` are there only if they were asked for."""
    found = {name.rstrip("_"): value for name, value in vars(row).items()}
    if row.by is None:
        del found["by"], found["differences"]
    for side in found.keys() & {"causes", "effects"}:
        found[side] = list(map(as_json, links(row)))
    return found


def _defused(cell: object) -> object:
    """An apostrophe before text that a spreadsheet would run."""
    runs = isinstance(cell, str) and re.match(FORMULA, cell) and not re.match(PLAIN_NUMBER, cell)
    return f"'{cell}" if runs else cell


def _csv(header: list[str], rows: list[list[Any]]) -> str:
    text = io.StringIO()
    # The writer quotes a carriage return only if that is part of its line ending.
    csv.writer(text).writerows(map(_defused, row) for row in [list[Any](header), *rows])
    return text.getvalue()


def ranking_csv(ranking: Ranking) -> str:
    """A line for each row. With groups, one for each row and value, as a pivot table wants them."""
    header = [*_NUMBERS, "share", "with", "example", "source", "document"]
    has_chains = wording.has_chains(ranking)
    if has_chains:
        header += ["depth", "chain"]
    if ranking.grouping:
        header += ["by", "value", "value_documents", "value_of", "rate", "difference", "trend"]
    lines: list[list[object]] = []
    path: list[str] = []
    for level, row in wording.tree(ranking):
        whole = ranking.documents if ranking.asked else ranking.of
        line = [getattr(row, name) for name in _NUMBERS]
        line += [_ratio(row.documents, whole), wording.companions(row)]
        line += [getattr(row.example, name, None) for name in ("text", "source", "document")]
        if has_chains:
            path[level:] = [wording.name(ranking, row)]
            chain = [ranking.asked or "", *path]
            line += [level + 1, " → ".join(chain[::-1] if ranking.sides == ("cause",) else chain)]
        if not ranking.grouping:
            lines.append(line)
            continue
        directions = {d.value: d.direction for d in row.differences or []}
        lines += [
            [*line, ranking.grouping.column, g.value, g.documents, g.of, _ratio(g.documents, g.of)]
            + [directions.get(g.value), directions.get(None)]
            for g in row.by or []
        ]
    return _csv(header, lines)


def answer_csv(answer: Answer) -> str:
    """A line for each quoted statement, after the pair's numbers."""
    statements = answer.evidence + answer.counter_evidence
    fields = ["text", "source", "document", "cue", "polarity", "hedged", "implied"]
    kept = list(dict.fromkeys(name for statement in statements for name in statement.kept))
    numbers = [getattr(answer, name) for name in _NUMBERS]
    lines = [
        [*numbers, *(getattr(s, name) for name in fields), *map(s.kept.get, kept)]
        for s in statements
    ]
    header = [*_NUMBERS, *fields]
    header += [f"kept {name}" if name in header else name for name in kept]
    return _csv(header, lines or [numbers + [None] * len(fields)])


def _ratio(part: int | None, whole: int | None) -> float | None:
    return round(part / whole, 6) if part is not None and whole else None
