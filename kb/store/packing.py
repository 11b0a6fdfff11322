"""A file's counts as a few Parquet files, a tenth of the size. The starter ships that way."""

import dataclasses
import hashlib
import json
from contextlib import closing
from pathlib import Path

import polars as pl

from kb.replacing import replacing
from kb.store.bulk import frame, insert
from kb.store.draft import Draft
from kb.store.event_table import EVENTS, refresh_word_forms
from kb.store.opening import About, connect
from kb.store.pair_counts import MARGINALS, PAIRS, load_pairs

_SOURCES = {"id": pl.Int64, "name": pl.String, "digest": pl.String, "options": pl.String}
_TABLES: dict[str, dict] = {
    "events": EVENTS | dict.fromkeys(MARGINALS, pl.Int64),
    "mwp_lexicon": {"phrase": pl.String, "source": pl.String},
    "sources": _SOURCES | dict.fromkeys(("documents", "statements"), pl.Int64),
}


def pack(path: Path, folder: Path, credit: str) -> None:
    """Pack a file without evidence."""
    folder.mkdir(exist_ok=True)
    with closing(connect(path)) as db:
        tables = {
            name: frame(db, f"SELECT {', '.join(schema)} FROM {name}", schema)
            for name, schema in _TABLES.items()
        }
        pairs = frame(db, "SELECT * FROM pair_counts", PAIRS)
        about = dataclasses.asdict(About.of(db)) | {"credit": credit}
        totals = db.execute("SELECT total, multiword FROM totals").fetchall()
    # The steps between sorted ids are small, and compress far better than the ids.
    steps = (pl.col(name).cast(pl.Int64).diff().fill_null(pl.col(name)) for name in list(PAIRS)[:2])
    tables["pairs"] = pairs.select(*steps, "count").cast(pl.Int32)
    digest = hashlib.sha256()
    for name, table in tables.items():
        table.write_parquet(folder / f"{name}.parquet", compression_level=19, row_group_size=10**7)
        digest.update((folder / f"{name}.parquet").read_bytes())
    description = {"about": about, "totals": totals, "digest": digest.hexdigest()}
    (folder / "about.json").write_text(json.dumps(description, indent=1) + "\n", "utf-8")


def unpack(folder: Path, path: Path) -> None:
    """Of two processes that race, one unpacks and the other waits for it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path, Draft, wait=True) as draft:
        if not draft.is_new:
            return
        db, description = draft.db, json.loads((folder / "about.json").read_text("utf-8"))
        insert(db, "about", pl.DataFrame([description["about"]]))
        for name, schema in _TABLES.items():
            insert(db, name, pl.read_parquet(folder / f"{name}.parquet", columns=[*schema]))
        db.execute(
            "UPDATE sources SET counted_documents = documents, counted_statements = statements, "
            "extractor_version = (SELECT extractor_version FROM about)"
        )
        pairs = pl.read_parquet(folder / "pairs.parquet")
        pairs = pairs.with_columns(pl.col("cause_id", "effect_id").cum_sum(), documents=0)
        load_pairs(db, [pairs], len(pairs))
        db.executemany("UPDATE totals SET total = ? WHERE multiword = ?", description["totals"])
        refresh_word_forms(db)
        draft.publish()
