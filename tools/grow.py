#!/usr/bin/env python3
"""Make a large labelled count matrix that looks like a real one, for speed and memory runs.

Each new cell draws its counts from a random mixture of one real cell and some of that cell's
nearest neighbours with the same label and batch, at that cell's depth. Sparsity, depth and cluster
shapes follow the source, and no two cells are copies.

usage: grow.py SOURCE.h5ad CELLS OUT.h5ad [SEED]
"""

import sys
from collections.abc import Iterator
from typing import Any

import anndata
import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from sklearn.decomposition import TruncatedSVD
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

POOL, PARENTS, BATCH = 100, 30, 1000


def neighbour_pools(profiles: sp.csr_matrix, labels: NDArray[Any]) -> NDArray[Any]:
    scores = TruncatedSVD(30, random_state=0).fit_transform(profiles.sqrt())
    pools = np.empty((len(labels), POOL), dtype=int)
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        search = NearestNeighbors(n_neighbors=min(POOL, len(members))).fit(scores[members])
        found = members[search.kneighbors(scores[members], return_distance=False)]
        pools[members] = found[:, np.arange(POOL) % found.shape[1]]
    return pools


def draw(
    counts: sp.csr_matrix, depth: NDArray[Any], parents: NDArray[Any], rng: np.random.Generator
) -> Iterator[sp.csr_matrix]:
    """Each read of a new cell is a random read of one of its parents."""
    reads = np.repeat(counts.indices, counts.data.astype(int))
    first_read = np.concatenate([[0], np.cumsum(depth)])
    for start in range(0, len(parents), BATCH):
        block = parents[start : start + BATCH]
        cell = np.repeat(np.arange(len(block)), depth[block[:, 0]])
        parent = block[cell, rng.integers(PARENTS, size=len(cell))]
        gene = reads[first_read[parent] + (rng.random(len(cell)) * depth[parent]).astype(int)]
        ones = np.ones(len(cell), dtype=np.float32)
        yield sp.csr_matrix((ones, (cell, gene)), shape=(len(block), counts.shape[1]))


def main(source: str, cells: str, out: str, seed: str | int = 0) -> None:
    real = anndata.read_h5ad(source)
    counts, kept = sp.csr_matrix(real.X), real.obs.filter(["label", "batch"])
    labels = kept.groupby(list(kept), observed=True).ngroup().to_numpy()
    depth = np.asarray(counts.sum(1)).ravel().astype(int)
    rng = np.random.default_rng(int(seed))
    origin = rng.integers(len(labels), size=int(cells))
    pools = neighbour_pools(normalize(counts, "l1"), labels)
    parents = pools[origin[:, None], rng.integers(POOL, size=(len(origin), PARENTS))]
    parents[:, 0] = origin
    matrix = sp.vstack(list(draw(counts, depth, parents, rng)), format="csr")
    obs = kept.iloc[origin].set_axis([f"c{i}" for i in range(len(origin))])
    anndata.AnnData(matrix, obs=obs, var=real.var).write_h5ad(out)


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    main(*sys.argv[1:])
