"""A ranking in the terminal: bars, groups as columns or a sparkline, and chains as a tree."""

import os
import sys
import textwrap
from math import ceil

from rich.cells import cell_len
from rich.text import Text

from kb.commands.terminal import console, harmless, print_table
from kb.query.results import Evidence, Grouping, Ranking, Row, links
from kb.showing import wording

_BAR, _EIGHTHS, _HEIGHTS = 10, " ▏▎▍▌▋▊▉", "▁▂▃▄▅▆▇█"
# An example with less room than this beside its row goes on a line under it.
_NARROWEST_EXAMPLE = 60
# A pipe has no edge, and a row should stay on one line there.
_PIPE_WIDTH = 1000
_LONGEST_VALUE = 14
# More periods than this read better as a sparkline, which leaves so much room for its peak.
_MOST_PERIOD_COLUMNS, _PEAK = 5, 22

# A header, a second line of it, a cell for each line, and whether they are aligned right.
Column = tuple[str, str, list[str], bool]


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
    return max(cell_len(harmless(text)) for text in [*column[:2], *column[2]])


def _room(columns: list[Column], width: int) -> int:
    return width - sum(_width(column) + 2 for column in columns)


def _print_rows(ranking: Ranking) -> None:
    out, lines = console(), _branches(ranking)
    width = out.width if sys.stdout.isatty() or "COLUMNS" in os.environ else _PIPE_WIDTH
    rows, most = [row for _, row in lines], max(map(wording.size, ranking)) or 1
    columns: list[Column] = [
        (" → ".join(ranking.sides), "", [s + wording.name(ranking, r) for s, r in lines], False),
        ("documents", "", [f"{wording.size(row):,}" for row in rows], True),
        ("", "", ["" if s else wording.share(ranking, r.documents) for s, r in lines], True),
    ]
    remarks: list[str] = []
    if ranking.grouping:
        groups, remarks = _group_columns(ranking.grouping, rows, _room(columns, width))
        columns += groups
        remarks += [wording.legend(ranking), *wording.findings(ranking)]
    else:
        columns.append(("", "", [_bar(wording.size(row) / most) for row in rows], False))
        room = max(0, _room(columns, width))
        companions = [wording.companions(row, room) for row in rows]
        if any(companions) and room >= len("often with"):
            columns.append(("often with", "", companions, False))
    other = []
    if ranking.other and ranking.order == "distinct":
        other = [f"other {ranking.sides[0]}s", f"{ranking.other:,}"]
        other.append(wording.share(ranking, ranking.other))
    for place, column in enumerate(columns):
        column[2].append(other[place] if place < len(other) else "")
    room = _room(columns, width)
    header, subheader, *body, last = _aligned(columns)
    beside = not ranking.grouping and room >= _NARROWEST_EXAMPLE
    under = not (ranking.grouping or beside or any(stem for stem, _ in lines))
    shown = [Text(header + ("for example" if beside else ""), "bold"), Text(subheader, "dim")]
    for line, row in zip(body, rows, strict=True):
        shown.append(Text(line))
        if row.example and beside:
            shown[-1].append(_example(row.example, ranking.sides[0], room), "dim")
        elif row.example and under:
            shown.append(Text(f"  {_example(row.example, ranking.sides[0], width - 2)}", "dim"))
    print(textwrap.fill(harmless(wording.headline(ranking)), width), end="\n\n")
    shown.append(Text(last))
    for text in shown:
        text.rstrip()
        text.truncate(width, overflow="ellipsis")
    out.print(Text("\n").join(text for text in shown if text), soft_wrap=True)
    if remarks:
        print("", *(textwrap.fill(harmless(remark), width) for remark in remarks), sep="\n")


def _aligned(columns: list[Column]) -> list[str]:
    """The two lines of the header, and then each line of cells."""
    padded = []
    for column in columns:
        header, subheader, cells, is_right = column
        width, texts = _width(column), list(map(harmless, [header, subheader, *cells]))
        gaps = [" " * (width - cell_len(text)) for text in texts]
        padded.append([g + t if is_right else t + g for g, t in zip(gaps, texts, strict=True)])
    return ["  ".join([*cells, ""]) for cells in zip(*padded, strict=True)]


def _example(statement: Evidence, side: str, room: int) -> str:
    """As much as fits around the slot that the row names, and where it stands."""
    place = f" ({wording.place(statement)})"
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
        columns.append((f"{name} ", f"of {first.of:,} " if first.of else "", cells, True))
        if _room(columns, room) < 0 and len(columns) > 1:
            if grouping.periods:
                return _sparkline(grouping.periods, rows, room)
            left_out = len(rows[0].by or []) - place
            return columns[:-1], [f"{left_out:,} more do not fit; --csv and --out have them all."]
    if len(grouping.periods) > _MOST_PERIOD_COLUMNS:
        return _sparkline(grouping.periods, rows, room)
    return [*columns, ("", "", [wording.mark(row, None) for row in rows], False)], []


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
    columns = [(shown[0] + gap + shown[-1], "", lines, False), ("peak", "", peaks, True)]
    return columns, cut if len(shown) < len(periods) else []
