"""Where the files that ship with the package are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds them inside the package; a checkout holds them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "schema.sql").exists() else _PACKAGE.parent

SCHEMA = _ROOT / "schema.sql"
DATA = _ROOT / "data"


def bundled_lines(name: str) -> list[str]:
    return (DATA / name).read_text("utf-8").splitlines()
