"""The one exception that users meet."""

import importlib
from types import ModuleType


class KbError(Exception):
    """A mistake that the user can mend. The message names the cause and the remedy."""


def require(module: str, extra: str) -> ModuleType:
    """Import a library that only one of the package's extras installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise KbError(
            f"This needs {module}, which comes with the '{extra}' extra. "
            f'In a clone of kb, run: pip install ".[{extra}]"'
        ) from error
