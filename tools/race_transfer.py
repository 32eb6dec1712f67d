#!/usr/bin/env python3
"""Race the program against its peers at labelling a query from a reference, side by side.

REFERENCE random cells are the reference, and the others the query. The program is timed as a whole
process, files included, at the best of two. Each peer runs once, on matrices that are in memory
already. The clustering of the query and the size of a model of all cells are shown too.

usage: race_transfer.py BINARY FILE.h5ad REFERENCE [PEER...]     peers: singler, logistic, harmony
"""

import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import anndata
import numpy as np
import pandas as pd
import peers
import scanpy as sc
from anndata import AnnData
from race import best_of_two


def logged(data: AnnData) -> AnnData:
    data = data.copy()
    if peers.is_counts(data.X):
        sc.pp.normalize_total(data, target_sum=1e4)
        sc.pp.log1p(data)
    return data


def singler(reference: AnnData, classes: Any, query: AnnData) -> Any:
    from singler import annotate_single

    genes = list(reference.var_names)
    new, old = (data.to_df().to_numpy(float).T for data in (query, reference))
    return annotate_single(new, old, list(classes), genes, genes, num_threads=peers.THREADS)["best"]


def logistic(reference: AnnData, classes: Any, query: AnnData) -> Any:
    """CellTypist's recipe: one logistic regression for each class, on clipped z-scores."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.preprocessing import StandardScaler

    old = reference.to_df().to_numpy()
    scaler = StandardScaler().fit(old)
    model = OneVsRestClassifier(LogisticRegression(max_iter=1000))
    model.fit(np.minimum(scaler.transform(old), 10), classes)
    # A block at a time, since the scaled query is dense.
    blocks = (query[i : i + 5000].to_df().to_numpy() for i in range(0, query.n_obs, 5000))
    return np.concatenate([model.predict(np.minimum(scaler.transform(x), 10)) for x in blocks])


def harmony(reference: AnnData, classes: Any, query: AnnData) -> Any:
    """Harmony on the components of both, then a vote of ten neighbours."""
    from harmonypy import run_harmony
    from sklearn.neighbors import KNeighborsClassifier

    both = anndata.concat([reference, query], label="batch", index_unique="/")
    if both.n_vars > 2000:
        sc.pp.highly_variable_genes(both, n_top_genes=2000, subset=True, batch_key="batch")
    sc.pp.pca(both, n_comps=50)
    found = run_harmony(both.obsm["X_pca"], both.obs, "batch", verbose=False, ncores=peers.THREADS)
    old, new = np.split(np.asarray(found.Z_corr), [reference.n_obs])
    return KNeighborsClassifier(10, weights="distance").fit(old, classes).predict(new)


PEERS = {peer.__name__: peer for peer in (singler, logistic, harmony)}


def time_program(binary: str, file: str, reference: AnnData, query: AnnData) -> tuple[float, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        old, new, out, model = (Path(scratch, name) for name in ("r.h5ad", "q.h5ad", "o.csv", "m"))
        reference.write_h5ad(old)
        query.write_h5ad(new)

        def run(*arguments: str | Path) -> None:
            subprocess.run([binary, *arguments, "--quiet", "-o", out], check=True)

        run("classify", file, "--labels", "label", "--save-model", model)
        print(f"model of all cells {model.stat().st_size / 1e6:.1f} MB")
        print(f"clustering the query {best_of_two(lambda: run('cluster', new)):.2f} s")
        seconds = best_of_two(lambda: run("classify", new, "--reference", old, "--labels", "label"))
        return seconds, pd.read_csv(out, dtype=str)["class"].to_numpy()


def main(binary: str, file: str, size: str, *names: str) -> None:
    warnings.simplefilter("ignore")
    data = anndata.read_h5ad(file)
    order = np.random.default_rng(0).permutation(data.n_obs)
    reference, query = (data[np.sort(part)].copy() for part in np.split(order, [int(size)]))
    del data
    classes, truth = (part.obs["label"].astype(str).to_numpy() for part in (reference, query))

    ours, found = time_program(binary, file, reference, query)
    print(f"simlearn {ours:.2f} s, accuracy {np.mean(found == truth):.3f}", flush=True)
    theirs = []
    for name in names or PEERS:
        start = time.perf_counter()
        found = np.array(PEERS[name](logged(reference), classes, logged(query)))
        theirs.append(time.perf_counter() - start)
        print(f"{name} {theirs[-1]:.2f} s, accuracy {np.mean(found == truth):.3f}", flush=True)
    print(f"{min(theirs) / ours:.1f}x the speed of the fastest peer")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
