"""The bundled knowledge base: Parquet in the package, SQLite in the user's cache."""

import zlib
from pathlib import Path

import platformdirs

from kb.errors import KbError
from kb.resources import DATA, SCHEMA

PACKED = DATA / "starter"


def _cached() -> Path:
    # The description holds a digest of the counts, so other counts get another name.
    version = zlib.crc32((PACKED / "about.json").read_bytes() + SCHEMA.read_bytes())
    return (
        platformdirs.user_cache_path("kb", appauthor=False)
        / f"starter-{version:08x}"
        / "starter.db"
    )


def starter_path() -> Path:
    """The starter, unpacked if this is its first use."""
    path = _cached()
    if not path.exists():
        from kb.store.packing import unpack

        unpack(PACKED, path)
    return path


def refuse_starter(path: Path) -> None:
    if path.parent.name.startswith("starter-") and path.resolve() == _cached().resolve():
        raise KbError("The starter is read-only. Make a copy to change with `kb export kb.db`.")
