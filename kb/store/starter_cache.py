"""Where the starter is: as Parquet in the package, and as SQLite in the user's cache."""

import zlib
from pathlib import Path

import platformdirs

from kb.errors import KbError
from kb.resources import DATA, SCHEMA

PACKED = DATA / "starter"


def cached_starter() -> Path:
    # The description holds a digest of the counts, so other counts get another name.
    version = zlib.crc32((PACKED / "about.json").read_bytes() + SCHEMA.read_bytes())
    return (
        platformdirs.user_cache_path("kb", appauthor=False)
        / f"starter-{version:08x}"
        / "starter.db"
    )


def refuse_starter(path: Path) -> None:
    if path.parent.name.startswith("starter-") and path.resolve() == cached_starter().resolve():
        raise KbError("The starter is read-only. Make a copy to change with `kb export kb.db`.")
