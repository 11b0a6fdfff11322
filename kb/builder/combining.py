"""Changing a file without reading text: merging, importing and removing."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import polars as pl

from kb.builder.loader import Loader
from kb.builder.overlap import OnOverlap
from kb.builder.sharing import DOCUMENTS, SourceRow, stored_sources
from kb.builder.summary import Summary
from kb.builder.work_folder import WorkFolder
from kb.builder.workers import local_workers
from kb.errors import KbError
from kb.extract.recipe import make_recipe
from kb.sources import read_table
from kb.spelling import event_text
from kb.store.bulk import frame, frames, insert, json_array
from kb.store.draft import Draft, changing, drafting
from kb.store.event_table import add_events
from kb.store.opening import About, connect
from kb.store.pair_counts import add_pairs
from kb.store.stored_recipe import read_recipe, require_whole_counts, write_recipe

_COUNTS = {"cause": pl.String, "effect": pl.String, "count": pl.Int64}


@contextmanager
def _loader(draft: Draft) -> Iterator[Loader]:
    with local_workers() as workers:
        work = WorkFolder(str(draft.folder / "stored")).created()
        yield Loader(draft, work, workers, read_recipe(draft.db).preset)


def remove(path: Path, source: str) -> SourceRow:
    """Take out a source, given by its name or by its number in `kb info`."""
    with changing(path) as draft:
        about = About.of(draft.db)
        require_whole_counts(about, path.name, "removing a source")
        if about.evidence != "complete":
            raise KbError(
                f"{path.name} lacks the evidence that is needed to take a source out. "
                "Build a new file without the source."
            )
        found = _named(stored_sources(draft.db), source)
        with _loader(draft) as loader:
            loader.remove({found.id})
    return found


def _named(sources: list[SourceRow], name: str) -> SourceRow:
    """By its name, its number, or a path that ends like its name."""
    file = Path(name).name
    tests: list[Callable[[SourceRow], bool]] = [
        lambda source: source.name == name,
        lambda source: str(source.id) == name,
        lambda source: f"/{Path(name).as_posix()}".endswith(f"/{source.name}"),
        lambda source: source.name.endswith(f"/{file}") and name == file,
    ]
    found = next(filter(None, (list(filter(test, sources)) for test in tests)), [])
    if len(found) == 1:
        return found[0]
    listed = "; ".join(
        f"{s.id}: {s.name} ({s.documents:,} documents)" for s in (found or sources)[:10]
    )
    problem = f"{len(found)} sources are" if found else "No source is"
    raise KbError(f"{problem} called '{name}'. Give the number of the one you mean. {listed}")


def merge(paths: Sequence[Path], into: Path, on_overlap: OnOverlap = "refuse") -> Summary:
    """Add other knowledge bases to a file, which is made if it is missing."""
    summary, basis = Summary(), into.name
    with drafting(into) as draft:
        before = set() if draft.is_new else {source.identity for source in stored_sources(draft.db)}
        for path in paths:
            with closing(connect(path)) as other:
                require_whole_counts(About.of(other), path.name, "merging it")
                if not draft.db.execute("SELECT 1 FROM about").fetchone():
                    write_recipe(draft.db, read_recipe(other), evidence=About.of(other).evidence)
                    basis = path.name
                    settings = other.execute("SELECT value, name FROM settings")
                    draft.db.executemany("UPDATE settings SET value = ? WHERE name = ?", settings)
                _require_alike(draft.db, other, basis, path.name)
                with _loader(draft) as loader:
                    _merge_one(loader, other, path.name, on_overlap, summary)
        summary.count([row for row in stored_sources(draft.db) if row.identity not in before], [])
        summary.measure(draft.db)
        if summary.sources or draft.is_new:
            draft.publish()
    return summary


def _require_alike(db: sqlite3.Connection, other: sqlite3.Connection, name: str, its: str) -> None:
    require_whole_counts(About.of(db), name, "merging into it")
    ours, theirs = read_recipe(db), read_recipe(other)
    evidence = {About.of(db).evidence, About.of(other).evidence}
    differences = {
        "preset": ours.preset != theirs.preset,
        "lexicon": ours.predicates.keys() != theirs.predicates.keys(),
        "analyzer": ours.analyzer != theirs.analyzer,
    }
    if names := [name for name, differs in differences.items() if differs]:
        raise KbError(
            f"{its} was built with another {' and '.join(names)} than {name}, so their counts are "
            "not comparable. Build both with the same options."
        )
    if len(evidence) > 1 or "partial" in evidence:
        raise KbError(
            f"{its} and {name} must both hold all their evidence, or both none. Merge copies made "
            "with `kb export --no-text --keep-terms`."
        )


def _merge_one(
    loader: Loader, other: sqlite3.Connection, name: str, on_overlap: OnOverlap, summary: Summary
) -> None:
    known = {source.identity for source in stored_sources(loader.draft.db)}
    theirs = stored_sources(other)
    new = {source.id: source for source in theirs if source.identity not in known}
    summary.notes += [f"Skipped {s.name}: it is already there." for s in theirs if s.id not in new]
    if not new:
        return
    if About.of(other).evidence == "complete":
        verdict = loader.add(
            loader.to_shards(other, json_array(pl.Series(list(new)))), new, on_overlap
        )
    else:
        loader.number(new.values())
        ids = pl.col("source_id").replace_strict(
            {old: row.id for old, row in new.items()}, default=None
        )
        documents = frame(other, "SELECT source_id, name, digest, kept FROM documents", DOCUMENTS)
        documents = documents.with_columns(ids).drop_nulls("source_id")
        verdict = loader.settle(list(new.values()), lambda: [documents], on_overlap)
        counted = [source for source in new.values() if source.id not in verdict.dropped]
        if counted and len(counted) < len(theirs):
            raise KbError(
                f"Some sources of {name} are already there, and without its evidence they cannot "
                "be left out. Ask for a copy with evidence, or build from the sources."
            )
        if counted:
            loader.add_sources(counted)
            insert(loader.draft.db, "documents", documents)
            events = frame(other, "SELECT text FROM events", {"text": pl.String})["text"]
            sql = "SELECT cause, effect, count FROM pair_probabilities WHERE multiword = 1"
            (size,) = other.execute("SELECT count(*) FROM pair_counts").fetchone()
            _add_counts(loader, events, frames(other, sql, _COUNTS), size)
    summary.notes += verdict.notes


def _add_counts(
    loader: Loader, texts: pl.Series, chunks: Iterable[pl.DataFrame], size: int
) -> None:
    """Add _COUNTS rows in any order, whose events are all among the texts."""
    events = add_events(loader.draft.db, texts, loader.preset)
    ids = pl.col("cause", "effect").replace_strict(events["text"], events["id"]).name.suffix("_id")
    pairs = (c.select(ids, "count", documents=0).sort("cause_id", "effect_id") for c in chunks)
    add_pairs(loader.draft.db, pairs, events, size, may_repeat=True)


def import_counts(path: str, into: Path) -> Summary:
    """Make a new file from rows of cause, effect and count, such as CausalNet's."""
    summary = Summary(sources=1)
    with drafting(into) as draft:
        if not draft.is_new:
            raise KbError(
                f"{into} exists, and imported counts make a new file. Name one with --db."
            )
        write_recipe(draft.db, make_recipe("paper"), evidence="none", extractor_version=0)
        with _loader(draft) as loader:
            texts, size = pl.Series(dtype=pl.String), 0
            names: list[str] = []
            for rows in _published_counts(path):
                names.append(f"counts-{len(names)}.arrow")
                loader.work.write_frame(names[-1], rows)
                texts, size = (
                    pl.concat([texts, rows["cause"], rows["effect"]]).unique(),
                    size + len(rows),
                )
            if not size:
                raise KbError(f"{path} holds no counts. Give lines of cause, effect and count.")
            _add_counts(loader, texts, map(loader.work.read_frame, names), size)
            name = "stdin" if path == "-" else Path(path.partition("?")[0]).name
            loader.add_sources([SourceRow(1, name, hashlib.sha256().hexdigest(), "{}")])
        summary.measure(draft.db)
        draft.publish()
    return summary


def _layout(table: pl.DataFrame) -> tuple[int, list[int]]:
    """How many rows come before the counts, and the columns of cause, effect and count."""
    for number, row in enumerate(table.head(20).rows()):
        names = [(cell or "").lower() for cell in row]
        if names[2][:1].isdigit():
            return number, [0, 1, 2]
        if "cause" in names and "effect" in names:
            places = [names.index("cause"), names.index("effect")]
            others = [at for at in range(len(names)) if at not in places]
            counts = [at for at in others if names[at] in ("count", "frequency", "freq", "n")]
            return number + 1, [*places, (counts or others)[0]]
    return 0, [0, 1, 2]


def _published_counts(path: str) -> Iterator[pl.DataFrame]:
    seen, columns = 0, None
    spellings: dict[str, str | None] = {}
    for table in read_table(path, header=False):
        if table.width < 3:
            raise KbError(f"{path} needs three columns: cause, effect and count.")
        if columns is None:
            seen, columns = _layout(table)
            table = table[seen:]
        rows = table.select(
            pl.nth(at).alias(name) for at, name in zip(columns, _COUNTS, strict=True)
        )
        words = pl.concat([rows["cause"], rows["effect"]]).drop_nulls().unique()
        spellings = {w: spellings.get(w) or event_text(w.replace("_", " ")) or None for w in words}
        grouped = pl.col("count").str.contains(r"^\d{1,3}(,\d{3})+$")
        digits = pl.when(grouped).then(pl.col("count").str.replace_all(",", "")).otherwise("count")
        number = digits.cast(pl.Float64, strict=False)
        counts = rows.select(
            pl.col("cause", "effect").replace_strict(
                spellings, default=None, return_dtype=pl.String
            ),
            count=pl.when(number.is_between(0, 2**53), number % 1 == 0).then(
                number.cast(pl.Int64, strict=False)
            ),
        )
        bad = counts.select(pl.any_horizontal(pl.all().is_null())).to_series().arg_true()
        if len(bad):
            raise KbError(
                f"Record {seen + bad[0] + 1} of {path} is {list(rows.row(bad[0]))}. Each needs a "
                "cause, an effect and a whole number."
            )
        seen += len(rows)
        yield counts.filter(pl.col("count") > 0)
