#!/usr/bin/env python3
"""Race the program against the fastest peers, from an .h5ad file to labels, count not given.

The program is timed as a whole process. A peer is timed warm: its imports and compilation are
not counted. Each time is the best of two. A peer's memory includes some 300 MB of Python and
imports, so compare memory on large files only. The last line is the lead over the fastest peer.
Where a file has `obs["batch"]`, all correct for it: scanpy by Harmony, and scranpy by MNN.

usage: race.py BINARY FILE.h5ad...
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
from numpy.typing import NDArray


def best_of_two(job: Callable[[], object]) -> float:
    times = []
    for _ in range(2):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_megabytes(who: int) -> float:
    return resource.getrusage(who).ru_maxrss / 1024


def time_program(binary: str, file: str) -> tuple[float, float, list[str]]:
    with h5py.File(file) as contents:
        batch = ["--batch", "batch"] if "batch" in contents["obs"] else []
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "labels.csv")
        command = [binary, "cluster", file, *batch, "--quiet", "-o", str(out)]
        seconds = best_of_two(lambda: subprocess.run(command, check=True))
        labels = [row.rsplit(",", 1)[1] for row in out.read_text().splitlines()[1:]]
    return seconds, peak_megabytes(resource.RUSAGE_CHILDREN), labels


def time_peer(name: str, file: str) -> tuple[float, float, NDArray[Any]]:
    import anndata
    import peers

    def job() -> NDArray[Any]:
        return peers.fastest(name, anndata.read_h5ad(file))

    labels = job()
    megabytes = peak_megabytes(resource.RUSAGE_SELF)
    return best_of_two(job), megabytes, labels


def measure(name: str, binary: str, file: str) -> None:
    """Runs in a process of its own, so that one contender's memory is not another's."""
    warnings.simplefilter("ignore")
    seconds, megabytes, labels = (
        time_program(binary, file) if name == "simlearn" else time_peer(name, file)
    )
    import anndata
    from sklearn.metrics import adjusted_rand_score

    truth = anndata.read_h5ad(file, backed="r").obs["label"]
    print(json.dumps([seconds, megabytes, adjusted_rand_score(truth, labels)]))


def main(binary: str, *files: str) -> None:
    leads = []
    for file in files:
        results = {}
        for name in ("simlearn", "scanpy", "scranpy"):
            command = [sys.executable, __file__, "--measure", name, binary, file]
            results[name] = json.loads(subprocess.check_output(command).splitlines()[-1])
            print(Path(file).stem, name, "{:.2f} s, {:.0f} MB, ARI {:.3f}".format(*results[name]))
        seconds, megabytes, _ = results.pop("simlearn")
        speed = min(r[0] for r in results.values()) / seconds
        memory = megabytes / min(r[1] for r in results.values())
        leads.append(f"{Path(file).stem} {speed:.2f}x speed {memory:.2f}x memory")
    print("; ".join(leads))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    measure(*sys.argv[2:]) if sys.argv[1] == "--measure" else main(*sys.argv[1:])
