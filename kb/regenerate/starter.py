"""python -m kb.regenerate.starter CORPUS…"""

from pathlib import Path
from tempfile import TemporaryDirectory

import typer

import kb
from kb.store.packing import pack
from kb.store.starter_cache import PACKED

# The one rule that prunes the starter.
MIN_COUNT = 2
CREDIT = (
    "Counted from Simple English Wikipedia and English Wikipedia (CC BY-SA 3.0), OpenStax and "
    "MedQuAD (CC BY), and Project Gutenberg and early American fiction (US public domain)."
)


def regenerate(corpora: list[Path]) -> None:
    """Build the starter from the corpora, and pack it into data/starter."""
    with TemporaryDirectory() as folder:
        db = Path(folder, "starter.db")
        summary = kb.build(
            corpora, db, preset="broad", dedupe=True, evidence=False, min_count=MIN_COUNT
        )
        pack(db, PACKED, CREDIT)
    size = sum(path.stat().st_size for path in PACKED.iterdir())
    print(f"{summary.statements:,} statements, {summary.pairs:,} pairs, {size / 1e6:.1f} MB")


if __name__ == "__main__":
    typer.run(regenerate)
