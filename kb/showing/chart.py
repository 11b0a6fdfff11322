"""A ranking as one SVG picture. It has no style or script, so it stands alone or in any page."""

import textwrap
from collections import Counter
from html import escape

from kb.query.rows import Group, Ranking, Row
from kb.showing import wording

_INK, _QUIET, _BAR, _LINK, _OTHER, _MARK = (
    "#1c2430", "#5d6877", "#2563a8", "#8fb4dd", "#c3c9d1", "#b8480f",
)  # fmt: skip
# Lengths in pixels. A letter is at most about this wide.
_LETTER, _ROW, _MARGIN, _INDENT = 8.2, 28, 16, 18
_BARS, _BARS_BESIDE_GROUPS, _NUMBERS, _CELL, _COLUMNS = 440, 170, 116, 92, 320
_LONGEST_NAME = 44
# More values than this would not fit on a slide. The table has them all.
MOST_CELLS = 6
# A value's name stands over its cell in lines of so many letters, each so many pixels high.
_HEADING_LETTERS, _HEADING_LINES, _HEADING_LINE = 12, 4, 14


def _text(x: float, y: float, text: str, anchor: str = "start", **looks: object) -> str:
    attributes = "".join(f' {name.replace("_", "-")}="{value}"' for name, value in looks.items())
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{attributes}>{_safe(text)}</text>'


def _safe(text: str) -> str:
    """XML has no way to write a control code."""
    return escape("".join(c if c.isprintable() else " " for c in text))


def _box(x: float, y: float, width: float, height: float, fill: str, tip: str) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    return f'<rect {place} fill="{fill}"><title>{_safe(tip)}</title></rect>'


def _cropped(text: str, letters: int) -> str:
    return text if len(text) <= letters else f"{text[: letters - 1]}…"


def _heading_lines(value: str) -> list[str]:
    # A line may break after a slash, as in "object/projectile".
    name = wording.value_name(value).replace("/", "/ ")
    lines = textwrap.wrap(name, _HEADING_LETTERS, max_lines=_HEADING_LINES, placeholder="…")
    return [line.replace("/ ", "/") for line in lines]


def _tip(group: Group) -> str:
    of = f" of {group.of:,} ({wording.percent(group.documents, group.of)})" if group.of else ""
    return f"{wording.value_name(group.value)}: {group.documents:,}{of}"


def chart(ranking: Ranking, with_title: bool = True) -> str:
    """A bar for each row and each link of its chains, and beside it the row's groups."""
    rows = list(wording.tree(ranking))
    names = [_cropped(wording.name(ranking, row), _LONGEST_NAME) for _, row in rows]
    widths = (_INDENT * level + _LETTER * len(n) for (level, _), n in zip(rows, names, strict=True))
    left = _MARGIN + max([110, *widths]) + 10
    bars = _BARS_BESIDE_GROUPS if ranking.grouping else _BARS
    groups = _Groups(ranking, left + bars + _NUMBERS)
    width = groups.left + groups.width + _MARGIN
    parts, y = [], float(_MARGIN)
    if with_title:
        for line in textwrap.wrap(wording.headline(ranking), int((width - 2 * _MARGIN) / 9)):
            parts.append(_text(_MARGIN, y + 16, line, font_size=16, font_weight=600))
            y += 24
    y += groups.headroom
    unit = "statements" if ranking and ranking[0].documents is None else "documents"
    parts += [_text(left, y + 28, unit, fill=_QUIET, font_size=12), *groups.heading(y + 14)]
    y += 36
    scale = bars / wording.largest([row for _, row in rows])
    for (level, row), name in zip(rows, names, strict=True):
        size, arrow = wording.size(row), "← " if ranking.sides == ("cause",) else "→ "
        share = "" if level else wording.share(ranking, row.documents)
        label = f"{size:,}" if not share else f"{size:,} ({share})"
        indent = _MARGIN + _INDENT * max(0, level - 0.5)
        parts += [
            _text(indent, y + 18, arrow + name if level else name, fill=_QUIET if level else _INK),
            _box(left, y + 5, size * scale, 18, _LINK if level else _BAR, f"{name}: {label}"),
            _text(left + size * scale + 6, y + 18, label, font_size=13),
            *groups.of_row(row, y),
        ]
        y += _ROW
    if ranking.other and ranking.order == "distinct":
        label = f"{ranking.other:,} ({wording.share(ranking, ranking.other)})"
        parts.append(_text(_MARGIN, y + 18, f"other {ranking.sides[0]}s", fill=_QUIET))
        parts.append(_text(left, y + 18, label, fill=_QUIET, font_size=13))
        y += _ROW
    if ranking.grouping and ranking:
        for line in textwrap.wrap(wording.legend(ranking), int((width - 2 * _MARGIN) / 6.4)):
            parts.append(_text(_MARGIN, y + 20, line, fill=_QUIET, font_size=12))
            y += 18
    size_of_picture = f'width="{width:.0f}" height="{y + _MARGIN:.0f}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {y + _MARGIN:.0f}" '
        f'{size_of_picture} role="img" aria-label="{_safe(wording.title(ranking))}" '
        f'font-family="system-ui, Arial, sans-serif" font-size="14" fill="{_INK}">'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>'
    )


def _fullest_groups(ranking: Ranking) -> list[Group]:
    """The first row's groups for the values that hold most of all rows' documents, in order."""
    documents = Counter[str]()
    for row in ranking:
        documents.update({group.value: group.documents for group in row.by or []})
    # "(none)" says least, so it gets a cell only if one is left over.
    values = sorted(documents, key=lambda value: (not value, -documents[value]))[:MOST_CELLS]
    return [group for row in ranking[:1] for group in row.by or [] if group.value in values]


class _Groups:
    """The right of the picture: columns over time, or a small bar for each value. One scale."""

    def __init__(self, ranking: Ranking, left: float) -> None:
        self.left, self._periods = left, ranking.grouping.periods if ranking.grouping else []
        self._first = (ranking[0].by or []) if ranking else []
        self._cells = _fullest_groups(ranking)
        self._values = self._periods or [group.value for group in self._cells]
        self.width = _COLUMNS + 24 if self._periods else _CELL * len(self._values)
        self._is_cut = not self._periods and len(self._first) > MOST_CELLS
        self._names = [] if self._periods else list(map(_heading_lines, self._values))
        self.headroom = _HEADING_LINE * (max(map(len, self._names), default=1) - 1)
        shown = set(self._values)
        rates = (wording.rate(g) for row in ranking for g in row.by or [] if g.value in shown)
        self._highest = max(rates, default=0) or 1

    def heading(self, y: float) -> list[str]:
        looks = {"fill": _QUIET, "font_size": 12}
        if self._periods:
            has_rates = any(group.of for group in self._first)
            tallest = f"{100 * self._highest:.3g}%" if has_rates else f"{self._highest:,}"
            return [
                _text(self.left + _COLUMNS / 2, y + 14, f"tallest: {tallest}", "middle", **looks),
                _text(self.left, y + 14, self._periods[0], "start", **looks),
                _text(self.left + _COLUMNS, y + 14, self._periods[-1], "end", **looks),
            ]
        parts = []
        for place, group in enumerate(self._cells):
            x, lines = self.left + place * _CELL, self._names[place]
            for number, line in enumerate(lines, 1):
                height = y - _HEADING_LINE * (len(lines) - number)
                parts.append(_text(x, height, line, font_size=12, font_weight=600))
            parts.append(_text(x, y + 14, f"of {group.of:,}" if group.of else "", "start", **looks))
        if self._is_cut:
            more = f"{MOST_CELLS} of {len(self._first):,} values"
            parts.append(_text(self.left - 12, y + 14, more, "end", **looks))
        return parts

    def of_row(self, row: Row, y: float) -> list[str]:
        groups, parts = {group.value: group for group in row.by or []}, []
        for place, value in enumerate(self._values):
            if not (group := groups.get(value)):
                continue
            part, mark = wording.rate(group) / self._highest, wording.mark(row, value)
            fill = _MARK if mark else _BAR if group.documents else _OTHER
            if self._periods:
                step, height = _COLUMNS / len(self._periods), max(1, 22 * part)
                x = self.left + place * step
                parts.append(_box(x, y + 24 - height, 0.85 * step, height, fill, _tip(group)))
            else:
                x, length = self.left + place * _CELL, max(1, 36 * part)
                label = wording.percent(group.documents, group.of) or f"{group.documents:,}"
                parts.append(_box(x, y + 8, length, 12, fill, _tip(group)))
                parts.append(_text(x + length + 4, y + 18, label + mark, font_size=12))
        if trend := wording.mark(row, None):
            parts.append(_text(self.left + _COLUMNS + 4, y + 20, trend, fill=_MARK, font_size=20))
        return parts
