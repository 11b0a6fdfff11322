"""kb alias."""

from typing import Annotated

import typer

from kb import api
from kb.commands.options import Db, path_for_changing
from kb.commands.terminal import harmless
from kb.phrasing import counted


def alias(
    alias: Annotated[str, typer.Argument(help="The word or phrase that is to go.")],
    name: Annotated[str, typer.Argument(help="The one that it is to count as.")],
    db: Db = None,
) -> None:
    """Count ALIAS as NAME, in a file and in all that is added to it. It cannot be undone."""
    statements = counted(api.alias(alias, name, path_for_changing(db)), "statement")
    print(harmless(f"'{alias}' now counts as '{name}', in {statements}."))
