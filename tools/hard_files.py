#!/usr/bin/env python3
"""Write small files as other tools save them, and check how the program reads each.

usage: hard_files.py BINARY DIR     the files stay in DIR; the last line counts those that are right
"""

import gzip
import json
import os
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import anndata as ad
import h5py
import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import NDArray

N, G = 12, 30
RNG = np.random.default_rng(0)
X = RNG.poisson(1.0, (N, G)) * RNG.integers(1, 9, (N, G))
BARCODES = ["".join(RNG.choice(list("ACGT"), 16)) + "-1" for _ in range(N)]
SAMPLES = [f"s{i + 1}" for i in range(N)]
TCGA = [f"TCGA-AA-{i:04}-01" for i in range(N)]
TYPES = ["B", "T", "NK"] * (N // 3)
SYMBOLS = [f"Gx{j}" for j in range(G)]
ENSEMBL = [f"ENSG{j + 1:011}" for j in range(G)]
ENTREZ = [7000 + 3 * j for j in range(G)]
LENGTHS = [1000 + j for j in range(G)]
FEATURES = [(e, s, "Gene Expression") for e, s in zip(ENSEMBL, SYMBOLS, strict=True)]
CLASSES = "B=4,NK=4,T=4"

# A file, the options to read it with, and its samples, genes, sum, first names and classes.
Wanted = tuple[str, str, tuple[object, ...]]
Make = Callable[[], Wanted]
# A row is a whole line, or its fields.
Rows = Iterable[str | Iterable[object]]

CASES: list[Make] = []
MAY_REFUSE: set[Make] = set()


def case(function: Make) -> Make:
    CASES.append(function)
    return function


def read_or_refused(function: Make) -> Make:
    """For a rare or ambiguous file, a refusal that names the cause is right too."""
    MAY_REFUSE.add(function)
    return case(function)


def want(
    file: str,
    options: str = "",
    x: NDArray[Any] = X,
    sample: str | int = BARCODES[0],
    gene: str = SYMBOLS[0],
    classes: str = "",
) -> Wanted:
    return (
        file,
        options,
        (*x.shape, round(float(np.nansum(x, dtype="f8")), 2), str(sample), str(gene), classes),
    )


def put(path: str | Path, rows: Rows, sep: str = "\t", encoding: str = "utf-8") -> None:
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (row if isinstance(row, str) else sep.join(map(str, row)) for row in rows)
    data = "".join(line + "\n" for line in lines).encode(encoding)
    path.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)


def by_gene(*front: Sequence[object], x: NDArray[Any] = X) -> list[list[object]]:
    return by_sample(*front, x=x.T)


def by_sample(*front: Sequence[object], x: NDArray[Any] = X) -> list[list[object]]:
    return [[*(column[i] for column in front), *row] for i, row in enumerate(x)]


def table(
    name: str, rows: Rows, sep: str = "\t", sample: str | int = SAMPLES[0], **truth: Any
) -> Wanted:
    put(name, rows, sep)
    return want(name, sample=sample, **truth)


def market(
    folder: str,
    names: Sequence[str],
    x: NDArray[Any] = X.T,
    barcodes: Rows = BARCODES,
    genes: Rows = FEATURES,
    sep: str = "\t",
) -> str:
    """Writes a matrix, its barcodes and its genes under the three names."""
    m = sp.coo_matrix(x)
    head = ["%%MatrixMarket matrix coordinate integer general", "%", (*m.shape, m.nnz)]
    put(f"{folder}/{names[0]}", [*head, *zip(m.row + 1, m.col + 1, m.data, strict=True)], " ")
    put(f"{folder}/{names[1]}", barcodes, sep)
    put(f"{folder}/{names[2]}", genes, sep)
    return folder


def cells(
    x: NDArray[Any] | sp.csr_matrix | None = None,
    genes: list[str] = SYMBOLS,
    **obs: list[str] | NDArray[Any],
) -> ad.AnnData:
    x = sp.csr_matrix(X.astype("f4")) if x is None else x
    return ad.AnnData(x, obs=pd.DataFrame(obs, index=BARCODES), var=pd.DataFrame(index=genes))


def ranger(path: str, **features: list[str]) -> str:
    m = sp.csr_matrix(X)
    with h5py.File(path, "w") as f:
        for name in ("data", "indices", "indptr"):
            f[f"matrix/{name}"] = getattr(m, name)
        f["matrix/shape"] = np.array([G, N], "i4")
        f["matrix/barcodes"] = np.array(BARCODES, "S")
        for name, values in features.items():
            f[f"matrix/features/{name}"] = np.array(values, "S")
    return path


def labelled(
    name: str, rows: Rows, options: str = "", sep: str = "\t", samples: list[str] = BARCODES
) -> Wanted:
    matrix = f"{Path(name).stem}_matrix.tsv"
    put(matrix, [["gene", *samples], *by_gene(SYMBOLS)])
    put(name, rows, sep)
    return want(matrix, f"--labels {name} {options}".strip(), sample=samples[0], classes=CLASSES)


# Tables


def feature_counts(name: str, chromosome: str, exons: int) -> Wanted:
    def joined(values: Iterable[object]) -> list[str]:
        return [";".join(map(str, values))] * G

    starts = range(11000, 11000 + 300 * exons, 300)
    places = [chromosome] * exons, starts, [start + 100 for start in starts], "+" * exons
    header = ["Geneid", "Chr", "Start", "End", "Strand", "Length", *SAMPLES]
    rows = by_gene(SYMBOLS, *map(joined, places), LENGTHS)
    return table(name, ["# Program:featureCounts v2.0.3", header, *rows])


@case
def feature_counts_with_equal_exon_lists() -> Wanted:
    """The semicolons of the exon lists outvote the tabs, and positions become values."""
    return feature_counts("featurecounts_8_exons.txt", "1", 8)


@case
def htseq_counters() -> Wanted:
    counters = ["no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"]
    tail = [[f"__{name}", *[90000] * N] for name in counters]
    return table("htseq.tsv", [["", *SAMPLES], *by_gene(SYMBOLS), *tail])


@case
def xena_matrix() -> Wanted:
    """Xena heads the column of genes with "sample"."""
    names = [f"TARGET-30-PA{i:04}-01" for i in range(N)]
    return table("xena.tsv", [["sample", *names], *by_gene(SYMBOLS)], sample=names[0])


@read_or_refused
def firehose_second_header() -> Wanted:
    head = [["Hybridization REF", *TCGA], ["gene_id", *["normalized_count"] * N]]
    return table("firehose.txt", [*head, *by_gene(SYMBOLS)], sample=TCGA[0])


@read_or_refused
def row_of_groups_below_the_header() -> Wanted:
    return table("group_row.tsv", [["", *SAMPLES], ["group", *TYPES], *by_gene(SYMBOLS)])


@read_or_refused
def index_name_on_its_own_line() -> Wanted:
    return table("index_line.csv", [["", *SAMPLES], ["gene", *[""] * N], *by_gene(SYMBOLS)], ",")


@case
def gene_length_column() -> Wanted:
    return table("gene_length.tsv", [["gene", "gene_length", *SAMPLES], *by_gene(SYMBOLS, LENGTHS)])


@case
def entrez_column_at_the_end() -> Wanted:
    rows = [[*row, entrez] for row, entrez in zip(by_gene(SYMBOLS), ENTREZ, strict=True)]
    return table("entrez_last.tsv", [["gene", *SAMPLES, "ENTREZID"], *rows])


def with_column_after_each_sample(
    names: Iterable[object], heading: str, filler: str
) -> tuple[list[object], Iterable[list[object]]]:
    header = [field for name in names for field in (name, heading)]
    return header, [[field for value in gene for field in (value, filler)] for gene in X.T]


@read_or_refused
def numbered_samples_with_calls() -> Wanted:
    """The layout in which the Golub leukaemia data circulate."""
    header, rows = with_column_after_each_sample(range(1, N + 1), "call", "A")
    header = ["Gene Description", "Gene Accession Number", *header]
    rows = ([s, s, *r] for s, r in zip(SYMBOLS, rows, strict=True))
    return table("calls.csv", [header, *rows], ",", sample="1")


@read_or_refused
def barcodes_in_the_second_column() -> Wanted:
    names = [f"donor1.cell_{i}" for i in range(N)]
    rows: Rows = [["", "barcode", "assigned_cluster", *SYMBOLS], *by_sample(names, BARCODES, TYPES)]
    return table("barcode_column.csv", rows, ",", names[0])


@read_or_refused
def long_table_of_molecules() -> Wanted:
    """BD Rhapsody's .st has a line for each cell and gene."""
    header = ["Cell_Index", "Gene", "RSEC_Reads", "Raw_Molecules", "RSEC_Adjusted_Molecules"]
    rows = (
        [5000 + i, SYMBOLS[j], 3 * X[i, j], X[i, j], X[i, j]]
        for i, j in zip(*X.nonzero(), strict=True)
    )
    gene = SYMBOLS[X.nonzero()[1][0]]
    return table("rhapsody.st", ["## BD", header, *rows], sample=5000, gene=gene)


@read_or_refused
def estimated_counts_with_three_decimals() -> Wanted:
    x = X.astype("f8")
    x[::4, ::3] += 0.123 * (X[::4, ::3] > 0)
    text = np.array([[f"{value:g}" for value in row] for row in x])
    return table("three_decimals.tsv", [["gene_id", *SAMPLES], *by_gene(SYMBOLS, x=text)], x=x)


@case
def series_matrix_with_latin1_in_a_comment() -> Wanted:
    head: Rows = [
        '!Series_summary\t"5 \u00b5g of RNA"',
        "!series_matrix_table_begin",
        ["ID_REF", *SAMPLES],
    ]
    put(
        "series_latin1.txt",
        [*head, *by_gene(SYMBOLS), "!series_matrix_table_end"],
        encoding="latin-1",
    )
    return want("series_latin1.txt", sample=SAMPLES[0])


# GCT and labels


@case
def gct_with_lists_of_numbers() -> Wanted:
    """GCT is parted by tabs, whatever its annotations hold."""
    rows = by_gene(SYMBOLS, ["|".join(map(str, range(20)))] * G)
    return table("number_lists.gct", ["#1.2", [G, N], ["NAME", "Description", *SAMPLES], *rows])


@case
def gct_row_without_its_last_tab() -> Wanted:
    x = X.astype("f8")
    x[-1, 2] = np.nan
    rows = by_gene(SYMBOLS, ["na"] * G)
    rows[2].pop()
    return table("short_row.gct", ["#1.2", [G, N], ["NAME", "Description", *SAMPLES], *rows], x=x)


@case
def cls_with_a_comment_on_top() -> Wanted:
    rows: Rows = ["#three classes", [N, 3, 1], "# B T NK", [0, 1, 2] * 4]
    return labelled("comment.cls", rows, sep=" ")


@case
def cells_in_rows_under_gene_symbols() -> Wanted:
    """CellTypist's example table has this layout."""
    genes = "ACTB GAPDH MALAT1 B2M CD3D MS4A1 LYZ NKG7".split() + SYMBOLS[8:]
    names = [f"Cell_{i + 1}" for i in range(N)]
    return table(
        "cell_by_gene.csv", [["", *genes], *by_sample(names)], ",", names[0], gene=genes[0]
    )


@case
def gene_table_with_a_type_column() -> Wanted:
    rows: Rows = [["gene", "type", *SAMPLES], *by_gene(SYMBOLS, ["protein_coding"] * G)]
    return table("type_column.csv", rows, ",")


@case
def r_metadata_whose_first_column_is_sample() -> Wanted:
    """write.table leaves out the heading above the row names, so the headings slip by one."""
    rows = [(b, f"d{i % 2}", t) for i, (b, t) in enumerate(zip(BARCODES, TYPES, strict=True))]
    return labelled("r_metadata.tsv", [["sample", "celltype"], *rows])


@case
def cbioportal_clinical_file() -> Wanted:
    titles = ["#Patient Identifier", "Sample Identifier", "Tumour subtype"]
    head: Rows = [titles, titles, ["#STRING", "STRING", "STRING"], ["#1", 1, 1]]
    rows: Rows = [(name[:-3], name, t) for name, t in zip(TCGA, TYPES, strict=True)]
    rows = [*head, ["PATIENT_ID", "SAMPLE_ID", "SUBTYPE"], *rows]
    return labelled("clinical.txt", rows, "--label-column SUBTYPE", samples=TCGA)


@case
def names_that_r_has_dotted() -> Wanted:
    dotted = [barcode.replace("-", ".") for barcode in BARCODES]
    return labelled(
        "dotted.tsv", [["cell", "type"], *zip(BARCODES, TYPES, strict=True)], samples=dotted
    )


# Matrix Market


@case
def kallisto_bustools() -> Wanted:
    names = ["cells_x_genes" + end for end in (".mtx", ".barcodes.txt", ".genes.txt")]
    return want(market("kb", names, X, genes=SYMBOLS))


@case
def parse_biosciences() -> Wanted:
    barcodes = [("bc_wells", "sample"), *((barcode, "a") for barcode in BARCODES)]
    genes = [
        ("gene_id", "gene_name", "genome"),
        *((e, s, "hg38") for e, s in zip(ENSEMBL, SYMBOLS, strict=True)),
    ]
    names = ["count_matrix.mtx", "cell_metadata.csv", "all_genes.csv"]
    return want(market("parse", names, X, barcodes, genes, ","))


@case
def starsolo_velocyto() -> Wanted:
    return want(
        market("velocyto", ["spliced.mtx", "barcodes.tsv", "features.tsv"]) + "/spliced.mtx"
    )


@case
def sample_name_after_the_stem() -> Wanted:
    names = ["GSM1_matrix_a.mtx.gz", "GSM1_barcodes_a.tsv.gz", "GSM1_features_a.tsv.gz"]
    return want(market("geo_suffix", names))


@case
def matrix_called_counts() -> Wanted:
    return want(
        market("geo_counts", ["GSE1_counts.mtx.gz", "GSE1_barcodes.tsv.gz", "GSE1_features.tsv.gz"])
    )


@case
def names_in_txt_files() -> Wanted:
    return want(market("names_txt", ["matrix.mtx", "barcodes.txt", "genes.txt"], genes=SYMBOLS))


PLAIN = ["matrix.mtx", "barcodes.tsv", "genes.tsv"]


def as_r_writes(names: list[str]) -> Rows:
    return ['"x"', *((f'"{i + 1}"', f'"{name}"') for i, name in enumerate(names))]


@case
def names_with_r_row_numbers() -> Wanted:
    return want(market("r_tabs", PLAIN, X.T, as_r_writes(BARCODES), as_r_writes(SYMBOLS)))


@case
def names_headed_by_pandas() -> Wanted:
    return want(market("pandas_header", PLAIN, X.T, ["0", *BARCODES], ["0", *SYMBOLS]))


@read_or_refused
def features_with_another_header() -> Wanted:
    genes = [("featurekey", "featurename"), *zip(ENSEMBL, SYMBOLS, strict=True)]
    return want(market("featurekey", PLAIN, genes=genes))


# HDF5


@case
def anndata_with_indexed_keys() -> Wanted:
    """dataframe 0.3.0 and dict 0.2.0 keep the names of columns and layers in arrays."""
    data = cells(cell_type=TYPES)
    data.layers["counts"] = data.X
    data.write_h5ad("compat_0_14.h5ad", compat="0.14")
    return want("compat_0_14.h5ad", "--layer counts --labels cell_type", classes=CLASSES)


@case
def records_with_strings_of_any_length() -> Wanted:
    with h5py.File("vlen_records.h5ad", "w") as f:
        f["X"] = X.astype("f4")
        for frame, names in (("obs", BARCODES), ("var", SYMBOLS)):
            f[frame] = np.array([(name,) for name in names], [("index", h5py.string_dtype())])
    return want("vlen_records.h5ad")


def embedded(name: str, embedding: pd.DataFrame) -> Wanted:
    data = cells()
    data.obsm["X_emb"] = embedding
    data.write_h5ad(name)
    return want(name, "--layer obsm/X_emb", X[:, :5], gene="X_emb_1")


@case
def embedding_in_a_data_frame() -> Wanted:
    columns = [f"X_emb_{axis + 1}" for axis in range(5)]
    return embedded("obsm_frame.h5ad", pd.DataFrame(X[:, :5].astype("f4"), BARCODES, columns))


@case
def half_floats() -> Wanted:
    cells(X.astype("f2")).write_h5ad("float16.h5ad")
    return want("float16.h5ad")


@read_or_refused
def no_x_and_one_layer() -> Wanted:
    data = cells()
    data.layers["counts"], data.X = data.X, None
    data.write_h5ad("no_x.h5ad")
    return want("no_x.h5ad")


@case
def symbols_as_monocle_heads_them() -> Wanted:
    data = cells(genes=ENSEMBL)
    data.var["gene_short_name"] = SYMBOLS
    data.write_h5ad("gene_short_name.h5ad")
    return want("gene_short_name.h5ad")


@read_or_refused
def column_with_a_slash() -> Wanted:
    """Older anndata wrote it as nested groups, and names it in column-order."""
    cells(cell_type=TYPES).write_h5ad("slash.h5ad")
    with h5py.File("slash.h5ad", "r+") as f:
        f.move("obs/cell_type", "obs/type/fine")
        f["obs"].attrs["column-order"] = ["type/fine"]
    return want("slash.h5ad", "--labels type/fine", classes=CLASSES)


def partly_labelled(name: str, unknown: int) -> Wanted:
    cells(label=np.array([0, 1, unknown] * 4, "i4")).write_h5ad(name)
    return want(name, "--labels label", classes="0=4,1=4")


@case
def r_missing_integers() -> Wanted:
    """SeuratDisk stores NA as the least 32-bit integer."""
    return partly_labelled("r_na.h5ad", -(2**31))


def written_with(name: str, dataset_kwargs: dict[str, object], **file_kwargs: object) -> Wanted:
    with h5py.File(name, "w", **file_kwargs) as f:
        ad.io.write_elem(f, "/", cells(), dataset_kwargs=dataset_kwargs)
    return want(name)


@case
def shuffled_strings() -> Wanted:
    return written_with("shuffle.h5ad", {"compression": "gzip", "shuffle": True})


@read_or_refused
def gzipped_h5ad() -> Wanted:
    plain = Path("packed.h5ad")
    cells().write_h5ad(plain)
    Path("packed.h5ad.gz").write_bytes(gzip.compress(plain.read_bytes(), mtime=0))
    plain.unlink()
    return want("packed.h5ad.gz")


@read_or_refused
def mudata_with_one_modality() -> Wanted:
    with h5py.File("rna.h5mu", "w", userblock_size=512) as f:
        data = cells()
        ad.io.write_elem(f.create_group("mod"), "rna", data)
        ad.io.write_elem(f, "obs", data.obs)
        ad.io.write_elem(f, "var", data.var)
    return want("rna.h5mu")


@read_or_refused
def two_genomes_in_one_matrix() -> Wanted:
    """scanpy reads all of it, and so does simlearn from the folder of the same data."""
    genomes = ["GRCh38"] * (G // 2) + ["mm10"] * (G // 2)
    kinds = ["Gene Expression"] * G
    return want(ranger("barnyard.h5", id=ENSEMBL, name=SYMBOLS, feature_type=kinds, genome=genomes))


@read_or_refused
def antibodies_and_hashtags_only() -> Wanted:
    """Two feature types must not be pooled."""
    kinds = ["Antibody Capture"] * 25 + ["Multiplexing Capture"] * 5
    return want(
        ranger("no_expression.h5", id=ENSEMBL, name=SYMBOLS, feature_type=kinds), x=X[:, :25]
    )


def outcome(binary: str, make: Make) -> tuple[bool, str]:
    file, options, wanted = make()
    done = subprocess.run(
        [binary, "info", "--json", file, *options.split()], capture_output=True, text=True
    )
    if done.returncode:
        message = done.stderr.splitlines()[0]
        return done.returncode == 1 and make in MAY_REFUSE and "damaged" not in message, message[
            :150
        ]
    info = json.loads(done.stdout)
    classes = ",".join(f"{name}={size}" for name, size in sorted(info.get("classes", {}).items()))
    got = (
        info["samples"],
        info["genes"],
        round(info["sum"], 2),
        info["first_samples"][0],
        info["first_genes"][0],
        classes,
    )
    return got == wanted, f"{file} gives {got}, not {wanted}"


def main(cases: list[Make], binary: str, folder: str) -> None:
    warnings.simplefilter("ignore")
    binary = os.path.abspath(binary)
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
    wrong = [
        f"{make.__name__}: {said}"
        for make in cases
        for right, said in [outcome(binary, make)]
        if not right
    ]
    print(*wrong, f"{len(cases) - len(wrong)} of {len(cases)} right", sep="\n")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(CASES, *sys.argv[1:])
