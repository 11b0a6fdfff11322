"""Causes and effects, mined from text into one SQLite file. See docs/python.md."""

import sys
from types import ModuleType
from typing import TYPE_CHECKING

from kb import api
from kb.api import alias, build, open
from kb.errors import KbError

if TYPE_CHECKING:
    from kb.api import extract
else:
    from kb import extract

    class _CallablePackage(ModuleType):
        """`kb.extract` is a package too, and importing that would replace a plain function."""

        __call__ = staticmethod(api.extract)

    sys.modules["kb.extract"].__class__ = _CallablePackage

__all__ = ["KbError", "alias", "build", "extract", "open"]
