"""From the name of a model to its space. The format is told from the content."""

import io
from collections.abc import Container, Iterator
from pathlib import Path

from kb.errors import KbError
from kb.sources.reading import open_stream
from kb.vectors.formats import binary, kb_file, polyglot, spacy_model, text_vectors
from kb.vectors.space import Entry, Space, gather

_SENNA_FILES = ("hash/words.lst", "embeddings/embeddings.txt")


def load_space(model: str | Path, wanted: Container[str]) -> Space:
    """Load the wanted words of a file, of `WORDS,MATRIX`, of SENNA's folder or a spaCy model."""
    return gather(str(model), find_entries(str(model)), wanted)


def find_entries(model: str) -> Iterator[Entry]:
    """Complain at once of a model that is not there. Nothing is read until the first entry."""
    path = Path(model)
    if path.is_file():
        return _read_file(path)
    if vocabulary := spacy_model.find_vocabulary(model):
        return spacy_model.read_spacy(vocabulary)
    for parts in ([path / part for part in _SENNA_FILES], list(map(Path, model.split(",")))):
        if len(parts) == 2 and all(part.is_file() for part in parts):
            return text_vectors.read_listed(*parts)
    raise KbError(
        f"Found no word vectors at {model}. Name a file of vectors, a word list and a matrix as "
        "WORDS,MATRIX, SENNA's folder, an installed spaCy model or a trained knowledge base."
    )


def _read_file(path: Path) -> Iterator[Entry]:
    with open_stream(str(path)) as stream:
        if kb_file.is_database(stream.raw_head):
            yield from kb_file.read_database(path)
        elif binary.is_binary(stream.raw_head):
            yield from binary.read_binary(stream)
        elif polyglot.is_pickle(stream.raw_head):
            yield from polyglot.read_pickle(stream.name, io.BytesIO(stream.read()))
        elif polyglot.is_archive(stream.raw_head):
            yield from polyglot.read_archive(stream.name, io.BytesIO(stream.read()))
        else:
            yield from text_vectors.read_text(path)
