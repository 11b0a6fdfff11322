"""What we add to Datasette's pages of tables: descriptions, links and saved queries."""

import sqlite3
import tomllib
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from markupsafe import Markup

from kb.store.schema import create_schema
from kb.web.files import ServedFile

VIEWS = ("causal_strength", "pair_strengths", "pair_probabilities")
_LINK = Markup('<a href="{}">{}</a>')


@cache
def _described() -> dict[str, Any]:
    """Each table's metadata. A column that several tables have is described once."""
    described = tomllib.loads(Path(__file__).with_name("table_pages.toml").read_text("utf-8"))
    with closing(sqlite3.connect(":memory:")) as db:
        create_schema(db)
        for name, table in described["tables"].items():
            known = described["pair_columns"] | table.get("columns", {})
            columns = db.execute("SELECT name FROM pragma_table_info(?)", (name,))
            table["columns"] = {column: known[column] for (column,) in columns if column in known}
    return described["tables"]


def way_back(file: ServedFile) -> Markup:
    link = _LINK.format(file.url(), f"What causes what in {file.name}")
    return Markup("<p><strong>{}</strong>: search it without SQL.</p>").format(link)


def metadata(file: ServedFile) -> dict[str, Any]:
    """Made afresh each time, since Datasette writes into it."""
    tables, large = {}, file.is_large()
    for name, table in _described().items():
        tables[name] = table | {"columns": dict(table["columns"])}
        if large and (table.get("grows") or name in VIEWS):
            # Rows are stored in the order of their id, and Datasette's form always asks for it.
            tables[name]["sortable_columns"] = ["id"]
    view = _LINK.format(file.ds.urls.table(file.name, "causal_strength"), "causal_strength")
    start = Markup("<p>Here, start with {}, which lists every pair.</p>").format(view)
    return {"description_html": str(way_back(file) + start), "tables": tables}


def link(
    file: ServedFile, table: str | None, row: Any, column: str, value: object
) -> Markup | None:
    """An event leads to its page, and a pair's count to the pair's."""
    if column == "count":
        pair = {
            side: _event(row, side) or _event(row, f"{side}_id") for side in ("cause", "effect")
        }
        return _LINK.format(file.url("pair", pair), value) if all(pair.values()) else None
    named = column in ("cause", "effect", "cause_id", "effect_id", "event_id")
    if (named or (table, column) == ("events", "text")) and (event := _event(row, column)):
        return _LINK.format(file.url("event", {"event": event}), event)
    return None


def _event(row: Any, column: str) -> str | None:
    """The text of the event in a cell. Datasette gives a foreign key with its label."""
    value = row[column] if column in row.keys() else None  # noqa: SIM118 (a sqlite3.Row)
    text = value.get("label") if isinstance(value, dict) else value
    return text if isinstance(text, str) else None
