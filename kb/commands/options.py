"""Options that several commands share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kb.commands.terminal import note
from kb.errors import KbError

if TYPE_CHECKING:
    from kb.knowledge_base import KnowledgeBase

DEFAULT_DB = Path("kb.db")

Db = Annotated[
    Path | None,
    typer.Option("--db", envvar="KB_DB", help="The knowledge base.  [default: ./kb.db]"),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what exists.")]


def path_for_changing(db: Path | None) -> Path:
    if db is None and not os.path.lexists(DEFAULT_DB):
        raise KbError(
            "There is no ./kb.db, and the bundled starter is read-only. Make a copy to change "
            "with `kb export kb.db`, or name a file with --db."
        )
    return db or DEFAULT_DB


def open_for_reading(db: Path | None) -> "KnowledgeBase":
    """The file that was named, else ./kb.db, else the starter."""
    from kb.knowledge_base import KnowledgeBase

    if db is None and not os.path.lexists(DEFAULT_DB):
        note("No ./kb.db here, so this is the bundled starter. Make your own with: kb build FILE")
        return KnowledgeBase()
    return KnowledgeBase(db or DEFAULT_DB)
