"""Taking a source out of a file."""

from collections.abc import Callable
from pathlib import Path

from kb.builder.editions import location_of
from kb.builder.loader import local_loader
from kb.builder.source_rows import SourceRow, stored_sources
from kb.builder.updating import remove_source
from kb.errors import KbError
from kb.store.draft import changing
from kb.store.opening import About
from kb.store.stored_recipe import require_whole_counts


def remove(path: Path, name: str) -> tuple[SourceRow, int]:
    """The source that was taken out, and how many of its documents other sources still hold."""
    with changing(path) as draft:
        about = About.of(draft.db)
        require_whole_counts(about, path.name, "removing a source")
        if about.evidence != "complete":
            raise KbError(
                f"{path.name} lacks the evidence that is needed to take a source out. "
                "Build a new file without the source."
            )
        source = _named(stored_sources(draft.db), name)
        (still_held,) = draft.db.execute(
            "SELECT count(DISTINCT document_id) FROM holdings WHERE source_id != ?1 "
            "AND document_id IN (SELECT document_id FROM holdings WHERE source_id = ?1)",
            [source.id],
        ).fetchone()
        with local_loader(draft) as loader:
            remove_source(loader, source)
    return source, still_held


def _named(sources: list[SourceRow], name: str) -> SourceRow:
    """By its name, its number in `kb info`, its path, or a path that ends like its name."""
    location = location_of(name)
    tests: list[Callable[[SourceRow], bool]] = [
        lambda source: source.name == name,
        lambda source: str(source.id) == name,
        lambda source: source.location == location,
        lambda source: f"/{Path(name).as_posix()}".endswith(f"/{source.name}"),
        lambda source: source.file_name == name,
    ]
    found = next(filter(None, (list(filter(test, sources)) for test in tests)), [])
    if len(found) == 1:
        return found[0]
    listed = "; ".join(
        f"{s.id}: {s.name} ({s.documents:,} documents)" for s in (found or sources)[:10]
    )
    problem = f"{len(found)} sources are" if found else "No source is"
    raise KbError(f"{problem} called '{name}'. Give the number of the one you mean. {listed}")
