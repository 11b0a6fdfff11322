"""What a build, merge or import reports."""

import sqlite3
from dataclasses import dataclass, field

from kb.builder.shards import SourceReport
from kb.errors import KbError
from kb.sources import Found


@dataclass
class Summary:
    """What was added, and what the file holds now."""

    sources: int = 0
    # All that were read. Each is new, changed, or known as it is.
    documents: int = 0
    new_documents: int = 0
    changed_documents: int = 0
    known_documents: int = 0
    # Rows that have the text of an earlier row of their source. They all count.
    repeated_documents: int = 0
    # Those that count now, and did not before.
    statements: int = 0
    # In the whole file.
    events: int = 0
    pairs: int = 0
    # Such as which column was read, or which source was already there.
    notes: list[str] = field(default_factory=list)
    # Files in folders that no reader takes.
    unsupported: list[str] = field(default_factory=list)
    # How many records were skipped, and where the first few of each source are.
    damaged_count: int = 0
    damaged: list[str] = field(default_factory=list)
    # Pages that were skipped because their archive marks them as not English.
    foreign_pages: int = 0
    # Sources that could not be read. Nothing of them was counted.
    failures: list[str] = field(default_factory=list)

    def pass_over(self, found: Found) -> None:
        """Note the files in folders that are not read."""
        self.unsupported = found.unsupported
        self.failures += found.failures
        self.notes += [f"Skipped {name}: kb wrote it." for name in found.own_output]

    def accept(self, reading: SourceReport, name: str) -> bool:
        """Note what came of reading a source, and say whether it has anything to count."""
        if reading.failure:
            self.failures.append(reading.failure)
            return False
        self.notes += reading.notes
        self.damaged += reading.damaged
        self.damaged_count += reading.damaged_count
        self.foreign_pages += reading.foreign
        if not reading.documents and reading.foreign:
            self.notes.append(f"{name} holds only pages that it marks as not English.")
        elif not reading.documents and not reading.damaged:
            self.notes.append(f"{name} is empty: it holds no text.")
        return reading.documents > 0

    def nothing_read(self) -> KbError:
        return KbError("\n".join((self.failures or self.damaged + self.notes)[:10]))

    def measure(self, db: sqlite3.Connection) -> None:
        (self.events,) = db.execute("SELECT count(*) FROM events").fetchone()
        (self.pairs,) = db.execute("SELECT count(*) FROM pair_counts").fetchone()
