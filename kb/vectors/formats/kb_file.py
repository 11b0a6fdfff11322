"""The vectors of a trained knowledge base, one to an event."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from kb.store.opening import connect
from kb.vectors.space import Entry
from kb.vectors.trained import Trained


def is_database(head: bytes) -> bool:
    return head.startswith(b"SQLite format 3\0")


def read_database(path: Path) -> Iterator[Entry]:
    with closing(connect(path)) as db:
        texts = dict(db.execute("SELECT id, text FROM events"))
        for ids, vectors in Trained(db).mean_links():
            for row, event in enumerate(ids.tolist()):
                yield texts[event], partial(vectors.__getitem__, row)
