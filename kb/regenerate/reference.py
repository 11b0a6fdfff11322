"""python -m kb.regenerate.reference > docs/cli.md"""

from collections.abc import Iterator
from typing import Any

import typer

from kb.commands import create_app

OPENING = """# Command reference

This page is generated: `python -m kb.regenerate.reference > docs/cli.md`.

The file is `--db PATH`, else `$KB_DB`, else `./kb.db`. Where none is named and there is no
`./kb.db`, reading commands use the bundled starter and say so. Results go to stdout; progress and
notes go to stderr. A mistake gives one message and exit code 1, or 2 for a misused option.
"""


def _sections(command: Any, name: str, parent: Any = None) -> Iterator[str]:
    context = command.context_class(command, parent, name, terminal_width=96, max_content_width=96)
    yield f"\n## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for name, child in getattr(command, "commands", {}).items():
        yield from _sections(child, name, context)


def reference() -> str:
    return OPENING + "".join(_sections(typer.main.get_command(create_app()), "kb"))


if __name__ == "__main__":
    print(reference(), end="")
