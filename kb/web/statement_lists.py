"""A long list of statements, a page at a time."""

from dataclasses import dataclass
from math import ceil

from kb.query import evidence
from kb.query.results import Evidence
from kb.web.visit import Visit

PER_PAGE = 20


@dataclass
class Statements:
    """One page of a list. `name` is the argument that holds the page's number."""

    name: str
    total: int
    page: int
    pages: int
    first: int
    shown: list[Evidence]


def paged(visit: Visit, name: str, ids: list[int]) -> Statements:
    pages = max(1, ceil(len(ids) / PER_PAGE))
    page = min(visit.number(name, 1, 10**12), pages)
    offset = (page - 1) * PER_PAGE
    shown = evidence.statements(visit.base.db, ids[offset : offset + PER_PAGE])
    return Statements(name, len(ids), page, pages, offset + 1, shown)
