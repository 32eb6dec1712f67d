"""Write the HDF5 files in this folder with anndata and h5py. Usage: python make.py

Each holds the matrix COUNTS of 5 cells by 4 genes, which the Rust tests know too.
"""

from pathlib import Path
from typing import Any

import anndata
import h5py
import numpy as np
import pandas as pd
import scipy.sparse as sp

HERE = Path(__file__).parent
COUNTS = np.array([[0, 3, 0, 1], [7, 0, 0, 0], [0, 0, 0, 0], [2, 5, 0, 9], [0, 0, 4, 0]])
CELLS = ["a", "b", "c", "d", "e"]
IDS = ["ENSG1", "ENSG2", "ENSG3", "ENSG4"]
SYMBOLS = ["CD3E", "LYZ", "", "LYZ"]
CODES = np.array([1, 0, -1, 1, 0], dtype=np.int8)
TYPES = ["B cell", "T cell"]
UMAP = np.arange(10.0).reshape(5, 2) / 10


def fixed(names: list[str]) -> Any:
    return np.array(names, dtype="S")


def compressed(group: h5py.Group, matrix: Any, **storage: Any) -> None:
    for name in ("data", "indices", "indptr"):
        group.create_dataset(name, data=getattr(matrix, name), **storage)


def current() -> None:
    obs = pd.DataFrame(index=CELLS)
    obs["type"] = pd.Categorical.from_codes(CODES, pd.Index(TYPES))
    obs["batch"] = pd.array([2, 10, None, 2, 10], dtype="Int64")
    obs["sorted"] = [True, False, True, True, False]
    var = pd.DataFrame({"gene_symbols": SYMBOLS}, index=IDS)
    data = anndata.AnnData(sp.csr_matrix(COUNTS, dtype=np.float32), obs=obs, var=var)
    data.raw = data[:, :3].copy()
    data.layers["csc"] = sp.csc_matrix(COUNTS)
    data.obsm["X_umap"] = UMAP
    data.write_h5ad(HERE / "current.h5ad", compression="gzip")
    layers: dict[str, dict[str, Any]] = {
        "plain": {"data": COUNTS.astype("f4")},
        "big_endian": {"data": COUNTS.astype(">i2")},
        "tiles": {"data": COUNTS.astype("u1"), "chunks": (2, 3)},
        "shuffled": {"data": COUNTS, "chunks": (2, 3), "compression": "gzip", "shuffle": True},
        "lzf": {"data": COUNTS.astype("f8"), "chunks": (2, 3), "compression": "lzf"},
        "checksummed": {"data": COUNTS, "chunks": (3, 4), "fletcher32": True},
        "tenths": {"data": COUNTS / 10},
        "large": {"data": COUNTS * (2**24 + 1)},
        "overstated": {"shape": (10**9, 10**6), "dtype": "f4", "chunks": (2, 2)},
    }
    with h5py.File(HERE / "current.h5ad", "a") as file:
        for name, layer in layers.items():
            file["layers"].create_dataset(name, **layer)


def version_0_7() -> None:
    with h5py.File(HERE / "v0.7.h5ad", "w") as file:
        compressed(file.create_group("X"), sp.csr_matrix(COUNTS), compression="lzf")
        file["X"].attrs.update({"encoding-type": "csr_matrix", "shape": COUNTS.shape})
        file["obs/cell"], file["var/_index"] = CELLS, IDS
        file["obs"].attrs["_index"], file["var"].attrs["_index"] = "cell", "_index"
        file["obs/type"], file["obs/__categories/type"] = CODES, TYPES
        file["obsm/X_umap"] = UMAP


def version_0_6() -> None:
    with h5py.File(HERE / "v0.6.h5ad", "w") as file:
        compressed(file.create_group("X"), sp.csc_matrix(COUNTS))
        file["X"].attrs.update({"h5sparse_format": "csc", "h5sparse_shape": COUNTS.shape})
        file["obs"] = np.array(
            list(zip(CELLS, CODES, strict=True)), [("index", "S4"), ("type", "i1")]
        )
        file["var"] = np.array([(name,) for name in IDS], [("index", "S8")])
        file["obsm"] = np.array([(point,) for point in UMAP], [("X_umap", "f8", (2,))])
        file["uns/type_categories"] = fixed(TYPES)


def other_writers() -> None:
    """What anndata 0.14 and 0.6.22, Monocle and SeuratDisk write."""
    obs = pd.DataFrame({"type/fine": np.array([1, 0, -(2**31), 1, 0], "i4")}, index=CELLS)
    var = pd.DataFrame({"gene_short_name": SYMBOLS}, index=IDS)
    data = anndata.AnnData(COUNTS.astype("f2"), obs=obs, var=var, layers={"counts": 2 * COUNTS})
    data.obsm["X_umap"] = pd.DataFrame(UMAP, index=CELLS, columns=["y", "x"])
    data.write_h5ad(HERE / "numbered.h5ad", compat="0.14")
    with h5py.File(HERE / "strings.h5ad", "w") as file:
        file["X"] = COUNTS
        file["obs"] = np.array([(name,) for name in CELLS], [("index", h5py.string_dtype())])
        storage = {"compression": "gzip", "shuffle": True}
        anndata.io.write_elem(file, "var", var, dataset_kwargs=storage)


def cell_ranger() -> None:
    with h5py.File(HERE / "ranger3.h5", "w") as file:
        group = file.create_group("matrix")
        compressed(group, sp.csc_matrix(COUNTS.T), compression="gzip", shuffle=True)
        group["barcodes"], group["shape"] = fixed(CELLS), COUNTS.T.shape
        group["features/id"], group["features/name"] = fixed(IDS), fixed(SYMBOLS)
        kinds = ["Gene Expression", "Antibody Capture", "Gene Expression", "Gene Expression"]
        group["features/feature_type"] = fixed(kinds)
        group["features/genome"] = fixed(["GRCh38", "", "mm10", "GRCh38"])
    with h5py.File(HERE / "ranger2.h5", "w") as file:
        for factor, genome in enumerate(["hg19", "mm10"], 1):
            group = file.create_group(genome)
            compressed(group, sp.csc_matrix(factor * COUNTS.T))
            group["barcodes"], group["shape"] = fixed(CELLS), COUNTS.T.shape
            group["genes"], group["gene_names"] = fixed(IDS), fixed(SYMBOLS)


if __name__ == "__main__":
    current()
    version_0_7()
    version_0_6()
    other_writers()
    cell_ranger()
