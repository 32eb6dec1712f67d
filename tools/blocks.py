#!/usr/bin/env python3
"""Time NumPy and SciPy on the matrices of `cargo bench --bench blocks`.

Each method is the few lines that a NumPy user would write. The sparse PCA loops run for as many
iterations as simlearn needs, at its final step size, and prove no gap. For LRR only the
decompositions and shrinkages are timed, as a lower bound. Each time is the best of two.

usage: blocks.py zeisel.h5ad
"""

import sys
from collections.abc import Callable
from typing import Any

import anndata
import numpy as np
import scipy.linalg
import scipy.optimize
import scipy.sparse
import scipy.sparse.linalg
from race import best_of_two

Array = np.ndarray[Any, Any]
RANK, PENALTY = 5, 0.1
SPARSE_PCA_ITERATIONS, LRR_ITERATIONS = 37, 17


def capped_simplex(values: Array) -> Array:
    def surplus(shift: float) -> float:
        return np.clip(values - shift, 0, 1).sum() - RANK

    shift = scipy.optimize.brentq(surplus, values.min() - 1, values.max(), xtol=1e-14)
    return np.clip(values - shift, 0, 1)


def compose(values: Array, vectors: Array) -> Array:
    weights = capped_simplex(values)
    factor = vectors[:, weights > 0] * np.sqrt(weights[weights > 0])
    return factor @ factor.T


def full(matrix: Array) -> Array:
    return compose(*np.linalg.eigh(matrix))


def leading_ten(matrix: Array) -> Array:
    n = len(matrix)
    return compose(*scipy.linalg.eigh(matrix, subset_by_index=(n - 10, n - 1)))


def arpack(matrix: Array) -> Array:
    return compose(*scipy.sparse.linalg.eigsh(matrix, 10, which="LA"))


def tracker(n: int) -> Callable[[Array], Array]:
    """A projection by one Rayleigh-Ritz step on [V, AV, A²V], from the last call's 25 vectors."""
    vectors = np.random.default_rng(0).normal(size=(n, 25))

    def project(matrix: Array) -> Array:
        image = matrix @ vectors
        basis = np.linalg.qr(np.hstack([vectors, image, matrix @ image]))[0]
        values, mixes = np.linalg.eigh(basis.T @ (matrix @ basis))
        vectors[:] = basis @ mixes[:, -25:]
        return compose(values[-25:], vectors)

    return project


def sparse_pca(correlation: Array, project: Callable[[Array], Array]) -> Array:
    eta = 4 * PENALTY * len(correlation) / np.sqrt(RANK)
    q, scaled_multiplier = np.zeros_like(correlation), np.zeros_like(correlation)
    for _ in range(SPARSE_PCA_ITERATIONS):
        pull = correlation / eta + q - scaled_multiplier
        shifted = pull - np.clip(pull, -PENALTY / eta, PENALTY / eta) + scaled_multiplier
        q = project(shifted)
        scaled_multiplier = shifted - q
    return q


def lrr_shrinkages(cells: Array) -> None:
    """The decomposition of the data, and one shrinkage of singular values for each iteration."""
    for matrix in [cells] + LRR_ITERATIONS * [cells[:, : len(cells)]]:
        vectors = np.linalg.eigh(matrix @ matrix.T)[1][:, -40:]
        _ = vectors @ (vectors.T @ matrix)


def main(file: str) -> None:
    x = anndata.read_h5ad(file).X
    x = np.asarray(x.toarray() if scipy.sparse.issparse(x) else x, dtype=float)
    genes = (x - x.mean(axis=0))[:, np.argsort(-x.var(axis=0))]
    large = np.corrcoef(genes[:, :2000].T)
    small = large[:1000, :1000].copy()
    cells = genes[np.arange(1000) * len(genes) // 1000, :2000]
    jobs: dict[str, Callable[[], object]] = {
        "fantope, n = 2000: LAPACK, all eigenvalues": lambda: full(large),
        "fantope, n = 2000: LAPACK, the leading ten": lambda: leading_ten(large),
        "fantope, n = 2000: ARPACK, the leading ten, no proof": lambda: arpack(large),
        "sparse PCA, n = 1000: LAPACK": lambda: sparse_pca(small, full),
        "sparse PCA, n = 1000: subspace tracking": lambda: sparse_pca(small, tracker(1000)),
        "LRR, 1000 × 2000: LAPACK, the shrinkages alone": lambda: lrr_shrinkages(cells),
    }
    print("| work | seconds |\n|---|---|")
    for name, job in jobs.items():
        print(f"| {name} | {best_of_two(job):.3f} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
