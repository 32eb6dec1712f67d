"""Check that anndata opens what `simlearn -o FILE.h5ad` writes, whole and with no warning.

Usage: python anndata_check.py SIMLEARN
"""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import anndata as ad
import numpy as np
import pandas as pd
import scipy.sparse as sp

CELLS, GENES = 120, 200
LEVELS = ("cluster", "coarse", "fine")
FIXTURES = Path(__file__).resolve().parents[1] / "io" / "files"


def sample(seed: int) -> ad.AnnData:
    """Three cell types and an empty droplet, with annotations of every kind."""
    rng = np.random.default_rng(seed)
    types = np.arange(CELLS) % 3
    counts = rng.poisson(np.where(np.arange(GENES) % 3 == types[:, None], 4.0, 0.3))
    counts[-1] = 0
    obs = pd.DataFrame(index=[f"cell{i}" for i in range(CELLS)])
    obs["type"] = pd.Categorical.from_codes(types, pd.Index(["T", "B", "NK"]), ordered=True)
    obs["cluster"] = pd.Categorical(types.astype(str))
    obs["reads"], obs["score"], obs["sorted"] = counts.sum(1), rng.random(CELLS), types == 0
    obs["age"] = pd.array([None, *range(1, CELLS)], dtype="Int64")
    var = pd.DataFrame(index=[f"G{j}" for j in range(GENES)])
    var["gene_ids"], var["mt"] = [f"E{j}" for j in range(GENES)], np.arange(GENES) < 5
    data = ad.AnnData(sp.csr_matrix(counts.astype("f4")), obs=obs, var=var)
    data.raw = data.copy()
    data.layers["dense"] = counts
    data.obsm["X_umap"], data.varm["loadings"] = rng.random((CELLS, 2)), rng.random((GENES, 3))
    data.obsp["links"] = sp.identity(CELLS, format="csr")
    data.uns["ranks"] = {"names": np.rec.array([("G1", "G2")], [("T", "O"), ("B", "O")]), "n": 1}
    return data


def run(program: str, folder: Path, *arguments: object) -> tuple[ad.AnnData, str]:
    """The output, with the messages. Its results must be those of the CSV table."""
    command = [program, *map(str, arguments)]
    done = subprocess.run([*command, "-o", "out.h5ad"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    subprocess.run([*command, "-o", "out.csv"], cwd=folder, capture_output=True, check=True)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        out = ad.read_h5ad(folder / "out.h5ad")
    table = pd.read_csv(folder / "out.csv", dtype=dict.fromkeys(LEVELS, str)).drop(columns="sample")
    for name, column in table.items():
        assert out.obs[name].dropna().tolist() == column.dropna().tolist(), name
    placed = np.isfinite(out.obsm["X_umap"]).all(1) & np.isfinite(out.obsm["X_pca"]).all(1)
    assert placed[table.iloc[:, 0].notna()].all()
    return out, done.stderr


def main(program: str, folder: Path) -> None:
    one, two = sample(0), sample(1)
    one.write_h5ad(folder / "one.h5ad")
    two[:, ::-1].copy().write_h5ad(folder / "two.h5ad", compression="gzip")

    out, _ = run(program, folder, "cluster", "one.h5ad", "--levels", "--stability")
    kept = out.obs.drop(columns="cluster").rename(columns={"cluster_input": "cluster"})
    pd.testing.assert_frame_equal(kept[one.obs.columns], one.obs)
    pd.testing.assert_frame_equal(out.var, one.var)
    assert (out.X != one.X).nnz == (out.raw.X != one.X).nnz == 0
    assert (out.layers["dense"] == one.layers["dense"]).all() and out.obsp["links"].nnz == CELLS
    assert (out.obsm["X_umap_input"] == one.obsm["X_umap"]).all()
    assert out.uns["ranks"]["names"]["B"][0] == "G2" and "loadings" in out.varm

    out, said = run(program, folder, "cluster", "one.h5ad", "two.h5ad")
    assert (out.X != sp.vstack([one.X, two.X])).nnz == 0 and out.X.has_sorted_indices
    for name in ("reads", "score", "sorted", "age"):
        assert out.obs[name].array.equals(pd.concat([one.obs, two.obs])[name].array), name
    pd.testing.assert_frame_equal(out.var, one.var)
    assert "layers/dense" in said and "uns/ranks" in said, said

    run(program, folder, "classify", "two.h5ad", "--reference", "one.h5ad", "--labels", "type")
    values = one.X.toarray().astype("f8") + 0.1
    pd.DataFrame(values.T, ["G", *one.var_names[:-2], "G"]).to_csv(folder / "table.csv")
    out, _ = run(program, folder, "cluster", "table.csv", "--samples-in", "columns")
    assert (out.X == values).all() and out.var_names[-1] == "G-1"
    for old in ("v0.6.h5ad", "v0.7.h5ad", "numbered.h5ad"):
        out, _ = run(program, folder, "cluster", FIXTURES / old, "-k", 2)
        assert out.X.sum() == 31 and out.obsm["X_umap_input"][3, 1] == 0.7


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(str(Path(sys.argv[1]).resolve()), Path(scratch))
