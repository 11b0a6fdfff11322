"""What `import kb` offers. Each function loads what it needs when it is called."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kb.errors import KbError

if TYPE_CHECKING:
    from kb.builder.summary import Summary
    from kb.knowledge_base import KnowledgeBase

PathLike = str | os.PathLike[str]


def open(path: PathLike | None = None) -> "KnowledgeBase":
    """Open a knowledge base for reading. With no path, the bundled starter."""
    from kb.knowledge_base import KnowledgeBase

    return KnowledgeBase(path)


def build(
    paths_or_texts: PathLike | Iterable[PathLike],
    db: PathLike = "kb.db",
    **options: Any,
) -> "Summary":
    """Make `db`, or add to it, as `kb build` does.

    Give paths, globs and URLs, or any iterable of texts, each one document. If a source cannot be
    read, the others are added, and then KbError names it.

    The options are the fields of `kb.builder.build_options.BuildOptions`, such as `preset`,
    `text_columns`, `keep_columns` and `evidence`.
    """
    from kb.builder.build_options import BuildOptions
    from kb.builder.building import build
    from kb.builder.inputs import paths_or_documents

    chosen = BuildOptions(**options)
    summary = build(paths_or_documents(paths_or_texts), Path(db).expanduser(), chosen)
    if summary.failures:
        raise KbError("\n".join([*summary.failures, "The other sources were added."]))
    return summary


def alias(alias: str, name: str, db: PathLike = "kb.db") -> int:
    """Count one phrase as another, as `kb alias` does, and say how many statements held it."""
    from kb.builder.aliasing import add_alias

    with open(db) as base:
        resolved = base.reader.phrases.alias(alias, name)
    return add_alias(base.path, resolved)
