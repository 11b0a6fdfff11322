"""Where a grid of cells has its header: below any titles, or nowhere."""

import re
from collections.abc import Sequence

from kb.sources.columns import name_key

# How far down a header is looked for.
TOP_ROWS = 50
# Numbers, dates, times and codes such as INC-0042, but not names such as Summary2 or Q14.
FIGURE = re.compile(r"[^a-zA-Z]*\d[^a-zA-Z]*|.*\d{3}.*|.*\d.*\d[-/:.]\d.*")
# What a short report has and a label lacks. A label may be a question: "What caused it".
REPORT = re.compile(
    r"(?!(?i:what|why|how|who|when|where|which)\b)"
    r"(.*\w (?i:because|due to|caused|causes|led to|resulted in|was|were) (?!by\b)\w.*\w"
    r"|.* [a-z]{4,}[.!])"
)

Row = Sequence[str]


def find_header(rows: Sequence[Row], expected: Sequence[str]) -> int | None:
    """The index of the header among a table's top rows. Empty cells are empty strings."""
    filled = [(n, [cell.strip() for cell in row]) for n, row in enumerate(rows) if any(row)]
    filled = [(n, row) for n, row in filled if any(row)][: 2 * TOP_ROWS]
    if not filled:
        return None
    widths = sorted(_width(row) for _, row in filled)
    usual = widths[len(widths) * 3 // 4]
    keys = {name_key(name) for name in expected if not name.isdecimal()}
    body = [row for _, row in filled[len(filled) // 2 :]] if filled[1:] else []
    figures = [place for place in range(max(map(len, body), default=0)) if _is_figures(body, place)]

    # For each row that could be the header: its expected names, its distinct names, its index.
    candidates: list[tuple[int, int, int]] = []
    found_data = False
    for n, row in filled[:TOP_ROWS]:
        is_sparse = _width(row) * 2 <= usual and not (row[1:] and all(row[1:]))
        is_comment = _width(row) == 1 and row[0].startswith(("# ", "```"))
        if is_comment or (is_sparse and not _hits(row, keys)):
            continue
        others = [cell for cell in row if not _hits([cell], keys)]
        is_named = len(others) < len(row) and not any(map(_is_sentence, others))
        if is_named or _is_labels(row, figures, body):
            candidates.append((_hits(row, keys), len(set(row) - {""}), n))
        elif not _is_preamble(rows, n) and _width(row) * 2 > usual:
            found_data = True
            break
    if not candidates:
        return None
    # A title has a gap below it, and a row of groups repeats itself.
    plausible = [c for c in candidates if c[0] or not _is_preamble(rows, c[2])] or candidates
    if found_data and len(plausible) <= 5:
        return max(plausible, key=lambda candidate: candidate[:2])[2]
    # Every row is as short as a header, so only the expected names can pick a later one.
    return max(plausible[:10], key=lambda candidate: candidate[0])[2]


def _width(row: Row) -> int:
    return sum(map(bool, row))


def _hits(row: Row, keys: set[str]) -> int:
    return len(keys.intersection(name_key(cell) for cell in row if len(cell) < 300))


def _is_preamble(rows: Sequence[Row], n: int) -> bool:
    """Whether a gap soon follows, and a row after it looks like a header."""
    for below in range(n + 1, min(n + 6, len(rows) - 2)):
        after = [cell.strip() for cell in rows[below + 1]]
        if not any(rows[below]) and any(after):
            return (
                _width(after) >= _width(rows[n])
                and not any(_is_figure(cell) or _is_sentence(cell) for cell in after)
                and any(_is_figure(c) or _is_sentence(c) for r in rows[below + 2 :][:2] for c in r)
            )
    return False


def _is_figure(cell: str) -> bool:
    return len(cell) < 40 and bool(FIGURE.fullmatch(cell))


def _is_figures(rows: list[list[str]], place: int) -> bool:
    cells = [row[place] for row in rows if row[place : place + 1] and row[place]]
    return sum(map(_is_figure, cells)) > 0.8 * len(cells)


def _is_sentence(cell: str) -> bool:
    words = len(cell.split())
    return words > 2 and not cell.endswith(("?", ":", ")")) and (words > 5 or cell[-1] in ".!")


def _is_labels(row: Row, figures: list[int], body: list[list[str]]) -> bool:
    """Words above columns of figures settle it. Otherwise a header holds no sentence."""
    above = [row[place] for place in figures if place < len(row) and row[place]]
    if above:
        words = sum(not _is_figure(cell) for cell in above)
        # A column for each year has a figure for its name.
        years = sum(bool(re.fullmatch(r"(19|20)\d\d", cell)) for cell in above)
        if words * 2 > len(above) or (words + years < len(above)):
            return words * 2 > len(above)
    return not any(
        _is_value(cell, [other[place] for other in body if other[place:] and other is not row])
        for place, cell in enumerate(row)
    )


def _is_value(cell: str, below: list[str]) -> bool:
    """Whether a cell is of a kind with those below it, and so does not name them."""
    is_category = bool(cell) and below.count(cell) > len(below) / 5
    return (
        is_category or _is_sentence(cell) or bool(REPORT.fullmatch(cell)) or _is_like(cell, below)
    )


def _is_like(cell: str, below: list[str]) -> bool:
    """Whether a cell of several words is about as long as the notes without full stops below it."""
    notes = [len(other.split()) for other in below if other and other[-1] not in ".!"]
    words = len(cell.split())
    return words > 2 and len(notes) * 2 > len(below) and 0.5 <= sum(notes) / len(notes) / words <= 2
