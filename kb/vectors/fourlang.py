"""Vector spaces from the 4lang dictionary, by spectral embedding of its definition graph."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from scipy import linalg, sparse

from kb.errors import KbError
from kb.sources import open_text
from kb.vectors.lines import unit

RELATIONS = ("relations", "concepts")
WEIGHTS = ("plain", "idf")
DIMENSIONS = (25, 50, 100)
LENGTHS = ("unit", "raw")
# The eigenvectors come from a dense matrix, since iterative solvers miss repeated eigenvalues.
MAX_WORDS = 10_000

_DEFINITION_COLUMN = 7
# A word, unless it is a deep case (=AGT) or a link to an encyclopedia (@Iraq).
_WORD = re.compile(r"(?<![=@\w-])[A-Za-z][\w-]*")


def write_spaces(definitions: Path, folder: Path, overwrite: bool = False) -> list[Path]:
    """Write each space of the grid into the folder, as word2vec text."""
    paths = {
        name: folder / f"4lang-{name}.txt"
        for name in map(_name, product(RELATIONS, WEIGHTS, DIMENSIONS, LENGTHS))
    }
    if not overwrite and (taken := [path for path in paths.values() if path.exists()]):
        raise KbError(f"{taken[0]} exists. Name another folder, or add --overwrite.")
    for name, words, matrix in build_spaces(definitions):
        folder.mkdir(parents=True, exist_ok=True)
        rows = np.column_stack([np.array(words, dtype=object), matrix])
        header = f"{len(words)} {matrix.shape[1]}"
        form = "%s" + " %.8f" * matrix.shape[1]
        np.savetxt(paths[name], rows, form, header=header, comments="", encoding="utf-8")
    return list(paths.values())


def build_spaces(definitions: Path) -> Iterator[tuple[str, list[str], np.ndarray]]:
    """The name, the words and the matrix of each space of the grid."""
    uses = read_uses(definitions)
    # Capitals mark binary relations, such as HAS and CAUSE.
    concepts = [(head, word) for head, word in uses if not word.isupper()]
    graphs = [_graph(definitions, uses), _graph(definitions, concepts)]
    for (relations, (words, graph)), weights in product(
        zip(RELATIONS, graphs, strict=True), WEIGHTS
    ):
        if weights == "idf":
            graph = graph * np.log(len(words) / np.maximum(graph.sum(axis=0), 1))
        vectors = _embed(sparse.csr_array(graph + graph.T), max(DIMENSIONS))
        for dimensions, lengths in product(DIMENSIONS, LENGTHS):
            matrix = vectors[:, :dimensions]
            name = _name((relations, weights, dimensions, lengths))
            yield name, words, unit(matrix) if lengths == "unit" else matrix


def read_uses(path: Path) -> list[tuple[str, str]]:
    """Each English headword with each word of its definitions. Senses are not told apart."""
    uses = []
    with open_text(str(path)) as stream:
        for number, line in enumerate(stream, 1):
            if line.isspace():
                continue
            cells = line.split("\t")
            if len(cells) <= _DEFINITION_COLUMN:
                raise KbError(
                    f"{path}, line {number}: 4lang has the definition in the eighth of its "
                    f"tab-separated columns, and this line has {len(cells)}. Mend or delete it."
                )
            head = "_".join(cells[0].lower().split())
            if head not in ("", "#", "n/a"):  # a concept that English has no word for
                uses += [(head, word) for word in _WORD.findall(cells[_DEFINITION_COLUMN])]
    return uses


def _graph(path: Path, uses: list[tuple[str, str]]) -> tuple[list[str], sparse.csr_array]:
    """The largest connected part, with a 1 where the row's definition uses the column's word."""
    edges = sorted({(head, word.lower()) for head, word in uses if head != word.lower()})
    words, ends = np.unique(edges, return_inverse=True)
    graph = sparse.csr_array((np.ones(len(edges)), ends.reshape(-1, 2).T), (len(words),) * 2)
    _, labels = sparse.csgraph.connected_components(graph, directed=False)
    kept = np.flatnonzero(labels == np.bincount(labels, minlength=1).argmax())
    if not max(DIMENSIONS) < len(kept) <= MAX_WORDS:
        raise KbError(
            f"The definitions in {path} connect {len(kept):,} words. "
            f"Give a dictionary that connects {max(DIMENSIONS) + 1} to {MAX_WORDS:,}."
        )
    return words[kept].tolist(), graph[kept][:, kept]


def _embed(graph: sparse.csr_array, dimensions: int) -> np.ndarray:
    """The leading eigenvectors of D^-½·A·D^-½, less the first, which only reflects degree."""
    scale = graph.sum(axis=1) ** -0.5
    size = len(scale)
    _, vectors = linalg.eigh(
        (graph * scale * scale[:, None]).toarray(),
        subset_by_index=(size - dimensions - 1, size - 1),
        overwrite_a=True,
    )
    return vectors[:, -2::-1]


def _name(choices: tuple[object, ...]) -> str:
    return "-".join(map(str, choices))
