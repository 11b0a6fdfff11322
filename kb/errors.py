"""The one exception that users meet."""

import importlib
import os
from pathlib import Path
from types import ModuleType


class KbError(Exception):
    """A mistake that the user can mend. The message names the cause and the remedy."""


def as_path(path: object) -> Path:
    """A path that a program has given."""
    if not isinstance(path, str | os.PathLike):
        raise KbError(f"A file's path is a string or a Path, and {path!r:.40} is neither.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises on an unknown "~name")


def require(module: str, extra: str) -> ModuleType:
    """Import a library that only one of the package's extras installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise KbError(
            f"This needs {module}, which comes with the '{extra}' extra. "
            f'In a clone of kb, run: pip install ".[{extra}]"'
        ) from error
