"""What `import kb` offers. Each function loads what it needs when it is called."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from kb.errors import KbError, as_path

if TYPE_CHECKING:
    from kb.builder.summary import Summary
    from kb.knowledge_base import KnowledgeBase
    from kb.statement import Statement

PathLike = str | os.PathLike[str]


def open(path: PathLike | None = None) -> "KnowledgeBase":
    """Open a knowledge base for reading. With no path, the bundled starter."""
    from kb.knowledge_base import KnowledgeBase

    return KnowledgeBase(path)


def build(
    paths_or_texts: Any,
    db: PathLike = "kb.db",
    **options: Any,
) -> "Summary":
    """Make `db`, or add to it, as `kb build` does.

    Give paths, globs and URLs; or texts, dictionaries or a data frame, each item or row of which
    is a document. If a source cannot be read, the others are added, and then KbError names it.

    The options are the fields of `kb.builder.build_options.BuildOptions`, such as `preset`,
    `text_columns`, `keep_columns` and `evidence`.
    """
    from kb.builder.build_options import BuildOptions
    from kb.builder.building import build
    from kb.builder.inputs import paths_or_documents

    chosen = BuildOptions.of(options)
    summary = build(paths_or_documents(paths_or_texts), as_path(db), chosen)
    if summary.failures:
        raise KbError("\n".join([*summary.failures, "The other sources were added."]))
    return summary


def extract(texts: Any, **options: Any) -> Iterator["Statement"]:
    """Yield the statements in a text, in many, or in anything else that `build` takes.

    Nothing is written. The options are the fields of `kb.builder.build_options.ExtractOptions`.
    """
    from kb.builder.build_options import ExtractOptions
    from kb.builder.inputs import paths_or_documents
    from kb.builder.yielding import statements_in

    chosen = ExtractOptions.of(options)
    return statements_in(paths_or_documents(texts, words_are_paths=False), chosen)


def alias(alias: str, name: str, db: PathLike = "kb.db") -> int:
    """Count one phrase as another, as `kb alias` does, and say how many statements held it."""
    from kb.builder.aliasing import add_alias

    if not isinstance(alias, str) or not isinstance(name, str):
        raise KbError("An alias and its name are each a word or a phrase, as a string.")
    with open(db) as base:
        resolved = base.reader.phrases.alias(alias, name)
    return add_alias(base.path, resolved)
