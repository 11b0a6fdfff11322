"""Topic vectors: the leading eigenvectors of positive PMI, with cause and effect taken alike.

They keep far more of what is known about rare events than link vectors do, which sentence scores
need, but they are blind to direction.
"""

import numpy as np
from scipy.linalg import qr
from scipy.sparse import csr_array

from kb.vectors.trained import unit

DIMENSIONS = 192
# With nearly as many dimensions as events, the vectors would only repeat the counts.
_EVENTS_PER_DIMENSION = 8
# Of two products each. With half as many, sentence scores lose nearly two points on e-CARE.
_ITERATIONS = 5
_SPARE_DIMENSIONS = 16


def learn_topics(matrix: csr_array, random: np.random.Generator) -> np.ndarray:
    """Unit vectors as causes and as effects, opposite in sign where an eigenvalue is negative."""
    pmi = _positive_pmi(matrix + matrix.T)
    size = pmi.shape[0]
    dimensions = min(DIMENSIONS, size, max(2, size // _EVENTS_PER_DIMENSION))
    # Randomized subspace iteration (Halko, Martinsson and Tropp 2011).
    basis = random.standard_normal((size, dimensions + _SPARE_DIMENSIONS), np.float32)
    for _ in range(_ITERATIONS):
        basis = qr(pmi @ (pmi @ basis), mode="economic", overwrite_a=True, check_finite=False)[0]
    image = pmi @ basis
    values, rotation = np.linalg.eigh(basis.T @ image)
    leading = np.argsort(-np.abs(values))[:dimensions]
    values, rotation = values[leading], rotation[:, leading]
    vectors = unit(image @ rotation / np.sqrt(np.abs(values) + 1e-6))
    return np.stack([vectors, vectors * np.sign(values)])


def _positive_pmi(counts: csr_array) -> csr_array:
    """Overwrites the counts, which must be symmetric."""
    sums = counts.sum(axis=1)
    counts.data *= sums.sum() / np.repeat(sums, np.diff(counts.indptr))
    counts.data /= sums[counts.indices]
    counts.data = np.log(counts.data.clip(1))
    counts.eliminate_zeros()
    return counts
