"""What a page shows, as the file that `--out` or `--csv` would write."""

import re
from urllib.parse import quote

from datasette import Response

from kb.errors import KbError
from kb.query.ranking_question import MOST_DEPTH
from kb.showing import report
from kb.showing.plain_data import answer_csv
from kb.web.ranking_pages import order_of, ranked
from kb.web.visit import Visit

_TYPES = {"csv": "text/csv", "svg": "image/svg+xml", "html": "text/html"}
_RANKINGS = ("causes", "effects", "top")
_ALL = 2**62
_LONGEST_NAME = 80


def download(visit: Visit) -> Response:
    base, kind, suffix = visit.base, visit.text("of"), visit.text("as")
    if kind == "pair" and suffix == "csv":
        pair = visit.text("cause"), visit.text("effect")
        answer = base.query(*pair, _ALL, visit.where, False, implied=visit.implied)
        content = answer_csv(answer).encode(report.CSV_ENCODING)
        return _attachment(content, f"{answer.cause} to {answer.effect}", suffix)
    if kind not in _RANKINGS or suffix not in _TYPES:
        raise KbError(f"A download is of {', '.join(_RANKINGS)}, and as {', '.join(_TYPES)}.")
    event = "" if kind == "top" else visit.text("event")
    order = order_of(visit, base.reader.phrases.asked(event) if event else None)
    depth = visit.number("depth", 1, MOST_DEPTH)
    ranking = ranked(visit, kind, event, order.sort, order.limit, visit.text("by"), depth)
    content = report.content(ranking, f".{suffix}", lambda: base.page(ranking))
    return _attachment(content, f"{kind} of {ranking.asked}" if event else "top pairs", suffix)


def _attachment(content: bytes, title: str, suffix: str) -> Response:
    name = quote("-".join(re.findall(r"\w+", title))[:_LONGEST_NAME])
    headers = {
        "content-disposition": f"attachment; filename*=UTF-8''{name}.{suffix}",
        "x-content-type-options": "nosniff",
    }
    return Response(content, headers=headers, content_type=f"{_TYPES[suffix]}; charset=utf-8")
