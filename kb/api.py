"""What `import kb` offers. Each function loads what it needs when it is called."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from kb.errors import KbError

if TYPE_CHECKING:
    from kb.builder.summary import Summary
    from kb.knowledge_base import KnowledgeBase

PathLike = str | os.PathLike[str]
# By name, or by number from 1.
Columns = str | int | Sequence[str | int] | None


def open(path: PathLike | None = None) -> "KnowledgeBase":
    """Open a knowledge base for reading. With no path, the bundled starter."""
    from kb.knowledge_base import KnowledgeBase

    return KnowledgeBase(path)


def build(
    paths_or_texts: PathLike | Iterable[PathLike],
    db: PathLike = "kb.db",
    *,
    preset: PathLike | None = None,
    lexicon: PathLike | None = None,
    analyzer: Literal["fast", "spacy"] | None = None,
    text_columns: Columns = None,
    id_column: str | int | None = None,
    keep_columns: Columns = None,
    format: str | None = None,
    encoding: str | None = None,
    dedupe: bool = False,
    evidence: bool | None = None,
    max_evidence: int | None = None,
    min_count: int = 1,
    on_overlap: Literal["refuse", "replace", "keep-both"] = "refuse",
    jobs: int | None = None,
    scheduler: str | None = None,
    storage: str | None = None,
) -> "Summary":
    """Make `db`, or add to it, as `kb build` does.

    Give paths, globs and URLs, or any iterable of texts, each one document. If a source cannot be
    read, the others are added, and then KbError names it.
    """
    from kb.builder.build_options import Settings
    from kb.builder.building import build
    from kb.builder.inputs import paths_or_documents
    from kb.sources import ReadOptions

    def columns(given: Columns) -> tuple[str, ...]:
        return tuple(map(str, [given] if isinstance(given, str | int) else given or ()))

    settings = Settings(
        preset=None if preset is None else os.fspath(preset),
        lexicon=None if lexicon is None else os.fspath(lexicon),
        analyzer=analyzer,
        evidence=evidence,
        reading=ReadOptions(
            columns(text_columns),
            None if id_column is None else str(id_column),
            columns(keep_columns),
            format,
            encoding,
        ),
        dedupe=dedupe,
        on_overlap=on_overlap,
        min_count=min_count,
        max_evidence=max_evidence,
        jobs=jobs,
        scheduler=scheduler,
        storage=storage,
    )
    summary = build(paths_or_documents(paths_or_texts), Path(db).expanduser(), settings)
    if summary.failures:
        raise KbError("\n".join([*summary.failures, "The other sources were added."]))
    return summary
