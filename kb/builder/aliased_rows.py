"""A shard's statements under the file's aliases."""

from collections.abc import Sequence

import polars as pl

from kb.store.aliases import Alias, rewritten


def aliased(rows: pl.DataFrame, aliases: Sequence[Alias]) -> pl.DataFrame:
    """With their events rewritten, and their heads, as far as the rows have those columns."""
    marks = list({alias.events[0] for alias in aliases})
    for role in ("cause", "effect") if aliases else ():
        events, head = f"{role}s", f"{role}_head"
        is_touched = rows[events].list.eval(pl.element().is_in(marks)).list.any()
        if not is_touched.any():
            continue
        schema = pl.Schema({events: pl.List(pl.String), head: pl.String()})
        rows = rows.with_row_index("place")
        touched = rows.filter(is_touched)
        heads = touched[head] if head in rows.columns else [None] * len(touched)
        slots = zip(touched[events].to_list(), heads, strict=True)
        new = pl.DataFrame([rewritten(aliases, *slot) for slot in slots], schema, orient="row")
        touched = touched.with_columns(new[name] for name in schema if name in rows.columns)
        rows = pl.concat([rows.filter(~is_touched), touched], how="vertical_relaxed")
        rows = rows.sort("place").drop("place")
    return rows
