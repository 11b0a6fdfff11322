"""All the statements that a file holds."""

import json
import sqlite3
from collections.abc import Iterator

from kb.statement import Statement
from kb.store.schema import PLACE_SQL

_ALL = f"""
SELECT s.*, d.kept, sources.name AS source, {PLACE_SQL} AS document
FROM statements AS s
CROSS JOIN documents AS d ON d.id = s.document_id
CROSS JOIN sources ON sources.id = d.source_id
ORDER BY s.id
"""


def stored_statements(db: sqlite3.Connection) -> Iterator[Statement]:
    cursor = db.execute(_ALL)
    columns = [column[0] for column in cursor.description]
    for values in cursor:
        row = dict(zip(columns, values, strict=True))
        row["causes"], row["effects"] = json.loads(row["causes"]), json.loads(row["effects"])
        yield Statement.of(row, row["source"], row["document"])
