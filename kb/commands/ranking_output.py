"""A ranking in the terminal: bars, groups as columns or a sparkline, and chains as a tree."""

import os
import sys
import textwrap
from itertools import zip_longest
from math import ceil
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from kb.commands.terminal import console, harmless, print_table
from kb.query.results import Evidence
from kb.query.rows import Grouping, Ranking, Row, links
from kb.showing import wording

_BAR, _EIGHTHS, _HEIGHTS = 10, " ▏▎▍▌▋▊▉", "▁▂▃▄▅▆▇█"
# An example with less room than this beside its row goes on a line under it.
_NARROWEST_EXAMPLE = 60
# A pipe has no edge, and a row should stay on one line there.
_PIPE_WIDTH = 1000
_LONGEST_VALUE = 14
# More periods than this read better as a sparkline, which leaves so much room for its peak.
_MOST_PERIOD_COLUMNS, _PEAK = 5, 22


class Column(NamedTuple):
    header: str
    cells: list[str]
    is_right: bool = False
    subheader: str = ""


def print_ranking(ranking: Ranking) -> None:
    is_plain = not any(row.example for row in ranking)
    if not ranking:
        is_counted = ranking.documents is not None or ranking.where
        print(harmless(wording.headline(ranking)) if is_counted else "No pair to show.")
    elif is_plain:
        _print_pairs(ranking)
    else:
        _print_rows(ranking)


def _print_pairs(ranking: Ranking) -> None:
    has_several = len({row.cause for row in ranking}) > 1 < len({row.effect for row in ranking})
    columns = [*(("cause", "effect") if has_several else ranking.sides)]
    columns += ["count", "documents", "cs", "lift"]
    columns = [name for name in columns if getattr(ranking[0], name) is not None]
    headers = [{"cs": "CS", "lift": "× chance"}.get(name, name) for name in columns]
    print_table(headers, ([getattr(row, name) for name in columns] for row in ranking))


def _branches(rows: list[Row], stem: str | None = None) -> list[tuple[str, Row]]:
    """Each row of the tree, after the lines that lead to it."""
    lines = []
    for row in rows:
        twig, onward = ("└ ", "  ") if row is rows[-1] else ("├ ", "│ ")
        lines.append(("" if stem is None else stem + twig, row))
        lines += _branches(links(row), "" if stem is None else stem + onward)
    return lines


def _bar(part: float) -> str:
    whole, eighths = divmod(max(1, round(8 * _BAR * part)), 8)
    return "█" * whole + _EIGHTHS[eighths].strip()


def _width(column: Column) -> int:
    return max(
        cell_len(harmless(text)) for text in [column.header, column.subheader, *column.cells]
    )


def _room(columns: list[Column], width: int) -> int:
    return width - sum(_width(column) + 2 for column in columns)


def _print_rows(ranking: Ranking) -> None:
    out, lines = console(), _branches(ranking)
    width = out.width if sys.stdout.isatty() or "COLUMNS" in os.environ else _PIPE_WIDTH
    rows, columns = [row for _, row in lines], _first_columns(ranking, lines)
    remarks: list[str] = []
    if ranking.grouping:
        more, remarks = _group_columns(ranking.grouping, rows, _room(columns, width))
        remarks += [wording.legend(ranking), *wording.findings(ranking)]
    else:
        more = _bar_columns(rows, _room(columns, width))
    header, subheader, *body = _aligned(columns + more)
    room = _room(columns + more, width)
    beside = not ranking.grouping and room >= _NARROWEST_EXAMPLE
    under = not (ranking.grouping or beside or any(map(links, ranking)))
    shown = [Text(header + ("for example" if beside else ""), "bold"), Text(subheader, "dim")]
    for line, row in zip_longest(body, rows):
        shown.append(Text(line))
        if row and row.example and beside:
            shown[-1].append(_example(row.example, ranking.sides[0], room), "dim")
        elif row and row.example and under:
            shown.append(Text(f"  {_example(row.example, ranking.sides[0], width - 2)}", "dim"))
    for text in shown:
        text.rstrip()
        text.truncate(width, overflow="ellipsis")
    print(textwrap.fill(harmless(wording.headline(ranking)), width), end="\n\n")
    out.print(Text("\n").join(filter(None, shown)), soft_wrap=True)
    if remarks:
        print("", *(textwrap.fill(harmless(remark), width) for remark in remarks), sep="\n")


def _first_columns(ranking: Ranking, lines: list[tuple[str, Row]]) -> list[Column]:
    """Each row's name, documents and share; and last, those of the documents in no row."""
    names = [stem + wording.name(ranking, row) for stem, row in lines]
    sizes = [f"{wording.size(row):,}" for _, row in lines]
    shares = ["" if stem else wording.share(ranking, row.documents) for stem, row in lines]
    if ranking.other and ranking.order == "distinct":
        names.append(f"other {ranking.sides[0]}s")
        sizes.append(f"{ranking.other:,}")
        shares.append(wording.share(ranking, ranking.other))
    return [
        Column(" → ".join(ranking.sides), names),
        Column("documents", sizes, is_right=True),
        Column("", shares, is_right=True),
    ]


def _bar_columns(rows: list[Row], room: int) -> list[Column]:
    most = max(map(wording.size, rows)) or 1
    bars = Column("", [_bar(wording.size(row) / most) for row in rows])
    room = max(0, _room([bars], room))
    companions = Column("often with", [wording.companions(row, room) for row in rows])
    return [bars, companions] if any(companions.cells) and _width(companions) <= room else [bars]


def _aligned(columns: list[Column]) -> list[str]:
    """The two lines of the header, and then each line of cells."""
    padded = []
    for column in columns:
        header, cells, is_right, subheader = column
        width, texts = _width(column), list(map(harmless, [header, subheader, *cells]))
        gaps = [" " * (width - cell_len(text)) for text in texts]
        padded.append([g + t if is_right else t + g for g, t in zip(gaps, texts, strict=True)])
    return ["  ".join([*cells, ""]) for cells in zip_longest(*padded, fillvalue="")]


def _example(statement: Evidence, side: str, room: int) -> str:
    """As much as fits around the slot that the row names, and where it stands."""
    place = f" ({statement.place()})"
    if len(place) > room // 3:
        place = f" ({statement.document}{', implied' if statement.implied else ''})"
    text, room = statement.text, max(room - cell_len(place) - 2, 20)
    if len(text) > room:
        own = statement.cause_span if side == "cause" else statement.effect_span
        both = min(statement.cause_span[0], statement.effect_span[0])
        start = min(both if own[1] - both < room else min(own[0], own[1] - room + 2), own[0])
        start = min(start, len(text) - room + 1)
        if start > 0:
            text = "…" + text[text.find(" ", start - 1) + 1 :]
        if len(text) > room:
            text = text[: room - 1].rsplit(" ", 1)[0] + "…"
    return harmless(f'"{text}"{place}')


def _group_columns(
    grouping: Grouping, rows: list[Row], room: int
) -> tuple[list[Column], list[str]]:
    """A column for each value, as far as they fit; over many periods, one sparkline."""
    columns: list[Column] = []
    for place, first in enumerate(rows[0].by or []):
        name = wording.value_name(first.value)
        name = name if len(name) <= _LONGEST_VALUE else f"{name[: _LONGEST_VALUE - 1]}…"
        cells = []
        for row in rows:
            group = (row.by or [])[place]
            share = wording.percent(group.documents, group.of) if group.documents else ""
            cells.append(f"{group.documents:,} {share:>4}{wording.mark(row, group.value) or ' '}")
        columns.append(Column(f"{name} ", cells, True, f"of {first.of:,} " if first.of else ""))
        if _room(columns, room) < 0 and len(columns) > 1:
            if grouping.periods:
                return _sparkline(grouping.periods, rows, room)
            left_out = len(rows[0].by or []) - place
            return columns[:-1], [f"{left_out:,} more do not fit; --csv and --out have them all."]
    if len(grouping.periods) > _MOST_PERIOD_COLUMNS:
        return _sparkline(grouping.periods, rows, room)
    return [*columns, Column("", [wording.mark(row, None) for row in rows])], []


def _sparkline(periods: list[str], rows: list[Row], room: int) -> tuple[list[Column], list[str]]:
    """Each row on its own scale, with its peak beside it. A period with no documents is blank."""
    room = max(room - _PEAK, 12)
    shown, step = periods[-room:], max(1, min(2, room // len(periods)))
    lines, peaks = [], []
    for row in rows:
        groups = {group.value: group for group in row.by or []}
        peak = max((groups[period] for period in shown if period in groups), key=wording.rate)
        line = ""
        for period in shown:
            group = groups.get(period)
            if group and group.documents:
                line += _HEIGHTS[ceil(8 * (wording.rate(group) / wording.rate(peak))) - 1] * step
            else:
                line += ("·" if group else " ") * step
        lines.append(f"{line} {wording.mark(row, None)}")
        height = wording.percent(peak.documents, peak.of) or f"{peak.documents:,}"
        peaks.append(f"{height} in {peak.value}" if peak.documents else "")
    gap = " " * max(1, step * len(shown) - len(shown[0]) - len(shown[-1]))
    cut = [f"Only the last {len(shown)} periods fit; --csv and --out have them all."]
    columns = [Column(shown[0] + gap + shown[-1], lines), Column("peak", peaks, is_right=True)]
    return columns, cut if len(shown) < len(periods) else []
