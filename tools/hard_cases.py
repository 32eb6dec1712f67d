#!/usr/bin/env python3
"""Run the program, with default settings, on realistic matrices that have misled it.

usage: hard_cases.py BINARY [GROUP...]     groups: preparing, clustering, batches, classifying
       hard_cases.py --write DIR [GROUP...]   only write the inputs

Each case makes an input and says what a right result is. The last line counts those that hold.
The real matrices come from data/ in the folder that SIMLEARN_DATA names.
"""

import io
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import anndata
import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.random import Generator
from numpy.typing import NDArray
from sklearn.metrics import adjusted_rand_score, balanced_accuracy_score

Matrix: TypeAlias = NDArray[Any] | sp.csr_matrix
Labelled = tuple[sp.csr_matrix, NDArray[Any]]
Columns = dict[str, NDArray[Any]]
Verdict = tuple[bool | np.bool_, str]
Run = Callable[..., pd.DataFrame | str]
Check = Callable[["Case", pd.DataFrame, Run], Verdict]
# A row is a function that makes a case, and then its settings.
Groups = dict[str, list[tuple[Any, ...]]]


@dataclass
class Case:
    """`check` takes the case, the output table, and a way to run the program on another matrix."""

    x: Matrix
    truth: NDArray[Any]
    check: Check
    columns: Columns = field(default_factory=dict)
    allows_refusal: bool = False


def data_file(name: str) -> Path:
    if not os.environ.get("SIMLEARN_DATA"):
        sys.exit("Set SIMLEARN_DATA to the folder of real data, which holds data/ and formats/.")
    folder = Path(os.environ["SIMLEARN_DATA"], "data")
    return next(folder.glob(f"*/{name}.h5ad"), None) or sys.exit(f"{folder} has no */{name}.h5ad")


@cache
def real(name: str) -> Labelled:
    data = anndata.read_h5ad(data_file(name))
    return sp.csr_matrix(data.X), data.obs["label"].astype(str).to_numpy(object)


def profile(name: str, label: str | None = None) -> NDArray[Any]:
    x, truth = real(name)
    total = np.asarray((x if label is None else x[truth == label]).sum(0), float).ravel()
    return total / total.sum()


def draw(
    rates: NDArray[Any], cells: int, depth: float, rng: Generator, spread: float = 0.35
) -> sp.csr_matrix:
    """Multinomial cells from one profile, at log-normal depths."""
    depths = np.maximum(1, rng.lognormal(np.log(depth), spread, cells)).astype(int)
    table = np.searchsorted(np.cumsum(rates / rates.sum()), (np.arange(2**20) + 0.5) / 2**20)
    genes = table.clip(0, len(rates) - 1).astype("i4")[
        rng.integers(2**20, size=depths.sum(), dtype="i4")
    ]
    x = sp.csr_matrix(
        (np.ones(len(genes), "f4"), genes, np.r_[0, depths.cumsum()]), (cells, len(rates))
    )
    x = x.tocsc().tocsr()
    x.sum_duplicates()
    return x


def stack(parts: Iterable[tuple[str, sp.csr_matrix]]) -> Labelled:
    """From (name, matrix) pairs to one matrix and its labels."""
    names, blocks = zip(*parts, strict=True)
    return sp.vstack(blocks, format="csr"), np.repeat(names, [b.shape[0] for b in blocks]).astype(
        object
    )


def with_markers(rates: NDArray[Any], count: int, fold: float, rng: Generator) -> NDArray[Any]:
    rates, genes = rates.copy(), rng.choice(np.arange(100, len(rates)), count, replace=False)
    rates[genes] = np.maximum(rates[genes], 4e-4) * fold
    return rates


def common_genes(count: int) -> NDArray[Any]:
    return np.sort(profile("zheng_sorted10"))[::-1][:count]


def some_known(
    truth: NDArray[Any], each: float, rng: Generator, without: str | None = None
) -> NDArray[Any]:
    known = np.full(len(truth), None, object)
    for name in sorted(set(truth) - {without}):
        members = rng.permutation(np.flatnonzero(truth == name))
        known[members[: each if each >= 1 else max(1, round(each * len(members)))]] = name
    return known


def scores(case: Case, found: pd.DataFrame, ari: float = 0.0, assigned: float = 0.99) -> Verdict:
    got, share = adjusted_rand_score(case.truth, found.cluster), np.mean(found.cluster != "")
    return got >= ari and share >= assigned, f"ARI {got:.2f}, {share:.0%} assigned"


def own_cluster(case: Case, found: pd.DataFrame, name: str) -> Verdict:
    members = case.truth == name
    inside = found.cluster.to_numpy() == found.cluster[members].mode()[0]
    f1 = 2 * np.sum(members & inside) / (members.sum() + inside.sum())
    f1 *= found.cluster[members].mode()[0] != ""
    return f1 >= 0.8, f"F1 {f1:.2f}"


def as_good_as(clean: Matrix) -> Check:
    """Within 0.05 of the result on the clean matrix."""

    def check(case: Case, found: pd.DataFrame, run: Run) -> Verdict:
        best = quality(case, run(clean))
        return quality(case, found) >= best - 0.05, f"{quality(case, found):.2f} against {best:.2f}"

    return check


def quality(case: Case, found: pd.DataFrame) -> float:
    if "known" not in case.columns:
        return adjusted_rand_score(case.truth, found.cluster)
    hidden = pd.isna(case.columns["known"])
    return balanced_accuracy_score(case.truth[hidden], found["class"][hidden])


def at_least(floor: float) -> Check:
    return lambda case, found, _: (quality(case, found) >= floor, f"{quality(case, found):.2f}")


def all_assigned(ari: float = 0.0) -> Check:
    return lambda case, found, _: scores(case, found, ari)


# Preparing


def real_types(rng: Generator, name: str, *types: str) -> Case:
    """Filtered cells, of which most are much shallower than the rest."""
    x, truth = real(name)
    keep = np.isin(truth, types)
    return Case(x[keep], truth[keep], all_assigned())


def whole_set(rng: Generator, name: str, ari: float) -> Case:
    return Case(*real(name), all_assigned(ari))


def spatial_panel(rng: Generator, small: int, large: int, known: int = 0) -> Case:
    """Three types of small cells beside one of large cells, on 1,000 genes."""
    types = ["CD19+ B", "CD56+ NK", "CD14+ Monocyte", "CD34+"]
    rates = np.array([profile("zheng_sorted10", name) for name in types])
    telling = np.sqrt(rates.max(0)) * np.log((rates.max(0) + 1e-5) / (np.median(rates, 0) + 1e-5))
    rates = rates[:, np.argsort(-telling)[:1000]]
    x, truth = stack(
        (t, draw(r, 2500, d, rng, 0.45))
        for t, r, d in zip(types, rates, [small] * 3 + [large], strict=True)
    )
    if known:
        return Case(x, truth, at_least(0.9), {"known": some_known(truth, known, rng)})
    return Case(x, truth, all_assigned(0.9))


def shallow_majority(rng: Generator, cells: int, depth: int) -> Case:
    """Most cells are of a distinct type with little RNA, as neutrophils are."""
    x, truth = real("zheng_sorted10")
    rates, weights = 0.5 * profile("zheng_sorted10", "CD14+ Monocyte"), 1 / np.arange(1, 61)
    rates[rng.choice(len(rates), 60, replace=False)] += 0.5 * weights / weights.sum()
    x = sp.vstack([x, draw(rates, cells, depth, rng)], format="csr")
    return Case(
        x,
        np.r_[truth, ["shallow"] * cells],
        lambda case, found, _: own_cluster(case, found, "shallow"),
    )


def few_deep_cells(rng: Generator, name: str, cells: int, fold: float) -> Case:
    x, truth = real(name)
    deep = draw(profile(name, truth[0]), cells, fold * np.median(np.asarray(x.sum(1))), rng)
    return Case(
        sp.vstack([x, deep], format="csr"), np.r_[truth, [truth[0]] * cells], all_assigned(0.5)
    )


def unfiltered(rng: Generator, name: str, droplets: int, depth: int) -> Case:
    """Here the shallow barcodes are empty droplets, and must go."""
    x, truth = real(name)

    def check(case: Case, found: pd.DataFrame, _: Run) -> Verdict:
        cells, empty = (found.cluster == "").groupby(case.truth == "empty").mean()
        return (
            empty > 0.98 and cells < 0.02,
            f"{empty:.0%} of droplets and {cells:.0%} of cells left out",
        )

    x = sp.vstack([x, draw(profile(name), droplets, depth, rng)], format="csr")
    return Case(x, np.r_[truth, ["empty"] * droplets], check)


def one_entry(rng: Generator, name: str, value: float) -> Case:
    x, truth = real(name)
    changed = x.copy()
    changed.data[0] = value
    return Case(changed, truth, as_good_as(x))


def rescaled(rng: Generator, name: str, how: str) -> Case:
    x, truth = real(name)
    counts = x.toarray()
    shares = counts / counts.sum(1, keepdims=True)
    forms = {
        "plus one": lambda: counts + 1,
        "shares": lambda: shares,
        "per cent": lambda: 100 * shares,
    }
    return Case(forms[how]().astype("f4"), truth, as_good_as(x))


def dim_signal(rng: Generator, kind: str) -> Case:
    """Bulk TPM with few zeros, or intensities with one negative entry. Only dim genes differ."""
    truth, level = np.arange(80) % 4, rng.lognormal(1.5 if kind == "tpm" else 3.0, 1.8, 2000)
    shifts = np.where(rng.random((4, 2000)) < 0.15, rng.normal(0, 1, (4, 2000)), 0) * (level < 8)
    x = (level * np.exp(shifts[truth] + rng.normal(0, 0.35, (80, 2000)))).astype("f4")
    if kind == "negative":
        x[0, 0] = -0.01
    return Case(x, truth.astype(str), at_least(0.9))


def signature(rng: Generator, name: str, genes: int) -> Case:
    """Raw intensities of a short list of genes."""
    x, truth = real(name)
    x = x.toarray()
    x = x[:, np.argsort(-np.log(x.clip(20)).var(0))[:genes]]
    return Case(x, truth, as_good_as(np.log2(x.clip(1))), {"known": some_known(truth, 0.2, rng)})


def antibodies(rng: Generator, count: int) -> Case:
    """Counts of a few proteins, with no zeros."""
    means = np.where(
        rng.random((6, count)) < 0.3,
        rng.lognormal(6, 1, (6, count)),
        rng.lognormal(2.8, 0.3, count),
    )
    truth = rng.integers(6, size=5000)
    x = rng.poisson(
        means[truth] * rng.lognormal(0, 0.4, (5000, 1)) * rng.lognormal(0, 0.45, (5000, count))
    )
    return Case(x.astype("f4"), truth.astype(str), as_good_as(np.log1p(x).astype("f4")))


def outer_join(rng: Generator, name: str, share: float) -> Case:
    """Half of the cells were not measured on a share of the genes."""
    x, truth = real(name)
    x, absent = x.toarray(), rng.random(x.shape[1]) < share
    x[np.ix_(rng.random(len(x)) < 0.5, absent)] = np.nan
    return Case(x, truth, as_good_as(x[:, ~absent]))


# Clustering


def nested_types(rng: Generator, major: int, sub: int, cells: int) -> Labelled:
    sizes, base = rng.lognormal(0, 1.2, major * sub), common_genes(5000)
    sizes = iter(np.maximum(30, sizes / sizes.sum() * cells).astype(int))
    parents = [with_markers(base, 80, 8, rng) for _ in range(major)]
    return stack(
        (f"{a}.{b}", draw(with_markers(parent, 20, 8, rng), next(sizes), 2000, rng))
        for a, parent in enumerate(parents)
        for b in range(sub)
    )


def atlas(rng: Generator, major: int, sub: int, cells: int) -> Case:
    """Types with subtypes of uneven size, all of which their means tell apart without error."""
    return Case(*nested_types(rng, major, sub, cells), at_least(0.95))


def rare_among_round(rng: Generator, cells: int, rare: int) -> Case:
    sizes = {**{f"t{i}": cells // 8 for i in range(8)}, "rare": rare}
    x, truth = stack(
        (t, draw(with_markers(common_genes(3000), 40, 16, rng), n, 600, rng))
        for t, n in sizes.items()
    )
    return Case(x, truth, lambda case, found, _: own_cluster(case, found, "rare"))


def real_rare_type(rng: Generator, name: str, label: str) -> Case:
    return Case(*real(name), lambda case, found, _: own_cluster(case, found, label))


def one_cell_line(rng: Generator, cells: int, spread: float) -> Case:
    """The cells differ only in depth."""
    x = draw(profile("mix_celseq2_5cl", "A549"), cells, 3000, rng, spread)
    return Case(
        x,
        np.zeros(cells),
        lambda _, found, __: (found.cluster.nunique() == 1, f"{found.cluster.nunique()} clusters"),
    )


def small_cohort(rng: Generator, name: str, each: int, *types: str) -> Case:
    x, truth = real(name)
    keep = np.concatenate([np.flatnonzero(truth == name)[:each] for name in types])
    return Case(x[keep].toarray(), truth[keep], at_least(0.99))


# Batches


def batch_layout(rng: Generator, layout: list[str], effect: float) -> Case:
    """Each batch holds the types that `layout` lists for it, with its genes scaled its own way."""
    types = {t: with_markers(common_genes(3000), 40, 6, rng) for t in sorted(set("".join(layout)))}
    factors = rng.lognormal(0, effect, (len(layout), 3000))
    parts = [(t, b) for b, present in enumerate(layout) for t in present]
    x, truth = stack((t, draw(types[t] * factors[b], 200, 2000, rng)) for t, b in parts)
    return Case(x, truth, at_least(0.95), {"batch": np.repeat([f"b{b}" for _, b in parts], 200)})


# Classifying


def lopsided(rng: Generator, name: str, common: str) -> Case:
    """More labels for one class must not make the others worse than two labels each do."""
    x, truth = real(name)
    even = some_known(truth, 2, rng)
    known = np.where((truth == common) & (rng.random(len(truth)) < 0.5), common, even)

    def check(case: Case, found: pd.DataFrame, run: Run) -> Verdict:
        before = quality(case, run(case.x, known=even))
        return quality(
            case, found
        ) >= before - 0.03, f"balanced accuracy {quality(case, found):.2f} against {before:.2f}"

    return Case(x.toarray(), truth, check, {"known": known})


def many_classes(rng: Generator, classes: int) -> Case:
    x, truth = stack(
        (f"t{t}", draw(with_markers(common_genes(5000), 40, 8, rng), 30, 800, rng))
        for t in range(classes)
    )
    return Case(x, truth, at_least(0.95), {"known": some_known(truth, 5, rng)})


def labelled_atlas(rng: Generator, major: int, sub: int, cells: int) -> Case:
    x, truth = nested_types(rng, major, sub, cells)
    return Case(x, truth, at_least(0.95), {"known": some_known(truth, 10, rng)})


def unseen_class(rng: Generator, name: str, hidden: str) -> Case:
    """A plainly different class has no known sample."""
    x, truth = real(name)

    def check(case: Case, found: pd.DataFrame, _: Run) -> Verdict:
        doubted = np.mean(found.confidence.replace("", "0").astype(float)[truth == hidden] < 0.5)
        return doubted >= 0.8, f"{doubted:.0%} doubted"

    return Case(
        x if x.nnz < 0.5 * np.prod(x.shape) else x.toarray(),
        truth,
        check,
        {"known": some_known(truth, 0.2, rng, hidden)},
    )


def placeholder(rng: Generator, name: str, word: str) -> Case:
    """The samples to classify carry a word, as other tools ask. A refusal naming it would do."""
    x, truth = real(name)
    known = some_known(truth, 0.3, rng)

    def check(case: Case, found: pd.DataFrame | str, _: Run) -> Verdict:
        if isinstance(found, str):
            return word in found, "refused"
        return np.mean(
            found["class"] == truth
        ) > 0.7, f"accuracy {np.mean(found['class'] == truth):.2f}"

    return Case(
        x.toarray(),
        truth,
        check,
        {"known": np.where(pd.isna(known), word, known)},
        allows_refusal=True,
    )


CASES: Groups = {
    "preparing": [
        (whole_set, "panc8_5tech", 0.2),
        (real_types, "kidney_young", "6", "8"),
        (spatial_panel, 60, 600),
        (spatial_panel, 60, 800, 20),
        (shallow_majority, 4500, 150),
        (few_deep_cells, "pbmc4k", 20, 200),
        (unfiltered, "zheng_sorted10", 60000, 30),
        (one_entry, "pbmc4k", 2e6),
        (one_entry, "pbmc4k", -1),
        (rescaled, "pbmc4k", "plus one"),
        (rescaled, "pbmc4k", "shares"),
        (dim_signal, "tpm"),
        (dim_signal, "negative"),
        (signature, "tumors11", 100),
        (antibodies, 8),
        (outer_join, "pbmc4k", 0.2),
    ],
    "clustering": [
        (atlas, 10, 6, 20000),
        (atlas, 15, 10, 30000),
        (rare_among_round, 50000, 25),
        (rare_among_round, 200000, 100),
        (real_rare_type, "moncada_pdac", "Mast cells"),
        (real_rare_type, "tumour_immune", "pDC"),
        (real_rare_type, "mop_cortex", "Pvalb Vipr2"),
        (one_cell_line, 3000, 0.7),
        (small_cohort, "tumors11", 5, "PR", "CO"),
    ],
    "batches": [
        (batch_layout, ["abcd", "abcd"], 0.6),
        (batch_layout, ["abc", "abd"], 0.6),
        (batch_layout, ["ab", "bc", "cd"], 0.4),
        (batch_layout, ["abcd", "a", "b"], 0.4),
        (batch_layout, ["abcd"] * 30, 0.3),
        (batch_layout, ["abc", "abd"], 0.0),
    ],
    "classifying": [
        (lopsided, "yeoh", "TEL-AML"),
        (many_classes, 300),
        (labelled_atlas, 15, 10, 30000),
        (unseen_class, "tumors11", "PR"),
        (unseen_class, "lung", "NL"),
        (unseen_class, "zheng_sorted10", "CD19+ B"),
        (placeholder, "tumors11", "Unknown"),
        (placeholder, "tumors11", "-1"),
    ],
}


def write(path: Path, x: Matrix, columns: Columns) -> None:
    obs = pd.DataFrame(
        {key: pd.Categorical(values) for key, values in columns.items()},
        [f"c{i}" for i in range(x.shape[0])],
    )
    anndata.AnnData(x, obs).write_h5ad(path)


def outcome(binary: str, case: Case, path: Path) -> Verdict:
    def run(x: Matrix, **columns: NDArray[Any]) -> pd.DataFrame | str:
        """The output table, or the message of a refusal."""
        write(path, x, columns := case.columns | columns)
        job = ["classify", "--labels", "known"] if "known" in columns else ["cluster"]
        batch = ["--batch", "batch"] if "batch" in columns else []
        done = subprocess.run(
            [binary, *job, *batch, path], capture_output=True, text=True, timeout=120
        )
        if done.returncode:
            return next(
                line
                for line in [*done.stderr.splitlines(), "error: a crash"]
                if line.startswith("error")
            )
        return pd.read_csv(io.StringIO(done.stdout), dtype=str).fillna("")

    found = run(case.x)
    if isinstance(found, str) and not case.allows_refusal:
        return False, found
    return case.check(case, found, run)


def main(cases: Groups, arguments: list[str], seed: int = 0) -> None:
    warnings.simplefilter("ignore")
    only_write = arguments[0] == "--write"
    target, *groups = arguments[only_write:]
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for make, *settings in (row for group in groups or cases for row in cases[group]):
            case, name = (
                make(np.random.default_rng(seed), *settings),
                " ".join([make.__name__, *map(str, settings)])[:60],
            )
            if only_write:
                write(Path(target, f"{name}.h5ad"), case.x, {"label": case.truth, **case.columns})
                continue
            holds, figure = outcome(target, case, Path(scratch, "case.h5ad"))
            print("holds" if holds else "FAILS", f"{name}: {figure}", flush=True)
            results.append(holds)
    print(f"{sum(results)} of {len(results)} hold")
    sys.exit(not all(results))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(CASES, sys.argv[1:])
