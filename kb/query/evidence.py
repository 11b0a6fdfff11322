"""The statements behind a pair, as they are quoted."""

import json
import sqlite3
from collections.abc import Iterable

from kb.query.results import Evidence
from kb.store.schema import PLACE_SQL


def statements(db: sqlite3.Connection, ids: Iterable[int]) -> list[Evidence]:
    sql = f"""
        SELECT s.text, sources.name, {PLACE_SQL},
            cue, polarity, hedged, kept, implied,
            cause_start, cause_end, cue_start, cue_end, effect_start, effect_end
        FROM json_each(?) AS wanted
        CROSS JOIN statements AS s ON s.id = wanted.value
        CROSS JOIN documents AS d ON d.id = s.document_id
        CROSS JOIN sources ON sources.id = d.source_id
        ORDER BY wanted.key
    """
    found = []
    for row in db.execute(sql, [json.dumps(list(ids))]):
        text, source, document, cue, polarity, hedged, kept, implied, *offsets = row
        more = json.loads(kept or "{}"), bool(implied)
        found.append(
            Evidence(text, source, document, cue, polarity, bool(hedged), *_spans(offsets), *more)
        )
    return found


def _spans(offsets: list[int]) -> tuple[tuple[int, int], tuple[int, int], tuple[int, int]]:
    cause, cue, effect = zip(offsets[::2], offsets[1::2], strict=True)
    return cause, cue, effect
