"""Which recipe reads the sources: the one that the file stores, or the one asked for."""

import os
from contextlib import closing
from pathlib import Path

from kb.builder.build_options import BuildOptions, ExtractOptions
from kb.errors import KbError
from kb.extract.cues.preset import preset_from_json
from kb.extract.recipe import Recipe, make_recipe
from kb.store.opening import About, connect
from kb.store.stored_recipe import read_recipe, require_whole_counts


def recipe_for(options: ExtractOptions, path: Path | None) -> Recipe:
    """The recipe of the file at `path`, which the options may not contradict; else theirs."""
    asked = make_recipe(
        os.fspath(options.preset or ""), os.fspath(options.lexicon or ""), options.analyzer
    )
    if path is None:
        return asked
    with closing(connect(path)) as db:
        about, stored = About.of(db), read_recipe(db)
    conflicts = {
        "--preset": options.preset and preset_from_json(asked.preset.to_json()) != stored.preset,
        "--lexicon": options.lexicon and asked.predicates.keys() != stored.predicates.keys(),
        "--analyzer": options.analyzer and asked.analyzer != stored.analyzer,
    }
    if isinstance(options, BuildOptions):
        require_whole_counts(about, path.name, "adding to it")
        conflicts |= {
            "--no-evidence": options.evidence not in (None, about.evidence != "none"),
            "--min-count": options.min_count > 1,
            "--max-evidence": options.max_evidence is not None,
        }
    if names := [name for name, conflict in conflicts.items() if conflict]:
        raise KbError(
            f"{' and '.join(names)} conflicts with how {path.name} was built (preset "
            f"{stored.preset.name}, analyzer {stored.analyzer}, evidence {about.evidence}). "
            "Leave it out to use the stored settings, or build a new file with --db."
        )
    return stored
