"""How a build is to be done, and whether that fits the file that it adds to."""

import dataclasses
import json
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from kb.builder.overlap import OnOverlap
from kb.errors import KbError
from kb.extract.recipe import Recipe, make_recipe
from kb.sources import ReadOptions
from kb.store.opening import About, connect
from kb.store.stored_recipe import read_recipe, require_whole_counts


@dataclass(frozen=True)
class Settings:
    """None means the file's stored setting, or the default for a new file."""

    preset: str | None = None
    lexicon: str | None = None
    analyzer: str | None = None
    evidence: bool | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    dedupe: bool = False
    on_overlap: OnOverlap = "refuse"
    min_count: int = 1
    max_evidence: int | None = None
    jobs: int | None = None
    scheduler: str | None = None
    # A folder or URL that the cluster's workers and this machine all reach.
    storage: str | None = None

    def __post_init__(self) -> None:
        if self.min_count < 1 or (self.max_evidence is not None and self.max_evidence < 1):
            raise KbError("--min-count and --max-evidence must be 1 or more.")
        if self.on_overlap not in get_args(OnOverlap):
            raise KbError(f"on_overlap is one of: {', '.join(get_args(OnOverlap))}.")
        if self.storage and not self.scheduler:
            raise KbError("--storage is for a cluster's partial counts. Give --scheduler too.")

    def source_options(self) -> str:
        """The options that make the same bytes another source."""
        options = dataclasses.asdict(self.reading) | {"dedupe": self.dedupe}
        return json.dumps({key: value for key, value in options.items() if value}).lower()

    def recipe_for(self, path: Path | None) -> Recipe:
        """The recipe of the file to add to, if there is one, else the one asked for."""
        asked = make_recipe(self.preset, self.lexicon, self.analyzer)
        if path is None:
            return asked
        with closing(connect(path)) as db:
            about = About.of(db)
            require_whole_counts(about, path.name, "adding to it")
            stored = read_recipe(db)
        conflicts = {
            "--preset": self.preset and asked.preset != stored.preset,
            "--lexicon": self.lexicon and asked.predicates.keys() != stored.predicates.keys(),
            "--analyzer": self.analyzer and asked.analyzer != stored.analyzer,
            "--no-evidence": self.evidence is not None
            and self.evidence != (about.evidence != "none"),
            "--min-count": self.min_count > 1,
            "--max-evidence": self.max_evidence is not None,
        }
        if names := [name for name, conflict in conflicts.items() if conflict]:
            raise KbError(
                f"{' and '.join(names)} conflicts with how {path.name} was built (preset "
                f"{stored.preset.name}, analyzer {stored.analyzer}, evidence {about.evidence}). "
                "Leave it out to use the stored settings, or build a new file with --db."
            )
        return stored
