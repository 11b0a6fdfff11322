"""A spaCy model's table of vectors, mapped from disk without loading the pipeline."""

import importlib.util
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from kb.errors import KbError
from kb.vectors.space import Entry


def find_vocabulary(name: str) -> Path | None:
    """The vocab folder of a model, given the model's folder or its package's name."""
    folders = [Path(name)]
    if name.isidentifier() and (package := importlib.util.find_spec(name)):
        folders += map(Path, package.submodule_search_locations or ())
    tables = (
        table
        for folder in folders
        for pattern in ("vocab/key2row", f"{folder.name}-*/vocab/key2row")
        for table in folder.glob(pattern)
    )
    return next((table.parent for table in tables), None)


def read_spacy(vocabulary: Path) -> Iterator[Entry]:
    import srsly
    from spacy.strings import StringStore

    try:
        rows = srsly.read_msgpack(vocabulary / "key2row")
        if not rows:
            raise KbError(
                f"The spaCy model {vocabulary.parent.name} has no table of word vectors. "
                "Use one that has, such as en_core_web_md."
            )
        strings = StringStore().from_disk(vocabulary / "strings.json")
        matrix = np.load(vocabulary / "vectors", mmap_mode="r")
        for key, row in rows.items():
            yield strings[key], partial(matrix.__getitem__, row)
    except (ValueError, KeyError, EOFError) as error:
        raise KbError(f"{vocabulary} is damaged: {error}. Install the model again.") from error
