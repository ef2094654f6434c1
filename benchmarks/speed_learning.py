"""Structure learning beside R's bnlearn (the same algorithm) and pybnesian (PC, in C++)."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import Case, Seconds, Unavailable

import mra
from mra.data.sachs import sachs_cells
from mra.observational.correlation import covariance
from mra.observational.linear import LinearNetwork
from mra.observational.motifs import NODES, motif
from mra.observational.structure import ALGORITHMS, Learner

REPEATS, ROWS = 200, 2000
FIRST_CALL = "import mra, mra.data.sachs as data; mra.learn(data.sachs_cells())"


def bnlearn(frame: pd.DataFrame, algorithm: str, job: str) -> Seconds:
    rscript = shutil.which("Rscript")
    if (
        not rscript
        or subprocess.run([rscript, "-e", "library(bnlearn)"], capture_output=True).returncode
    ):
        raise Unavailable("install r-bnlearn from conda-forge and put Rscript on the PATH")
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(table := Path(folder) / "table.csv", index=False)
        command = [rscript, Path(__file__).with_suffix(".R"), table, algorithm, job, str(REPEATS)]
        return Seconds(subprocess.run(command, capture_output=True, check=True).stdout)


def pybnesian_pc(frames: list[pd.DataFrame]) -> None:
    """The peer gets its resamples ready-made; our time includes drawing them."""
    try:
        import pybnesian
    except ImportError:
        raise Unavailable("pip install pybnesian") from None
    for frame in frames:
        pybnesian.PC().estimate(pybnesian.LinearCorrelation(frame), alpha=0.01)


def random_table(nodes: int, rng: np.random.Generator, rows: int = ROWS) -> pd.DataFrame:
    """Samples of a random acyclic network with about as many edges as nodes."""
    edges = np.tril(rng.random((nodes, nodes)) < 2 / nodes, -1)
    weights = rng.uniform(0.4, 1, edges.shape) * rng.choice([-1, 1], edges.shape)
    values = LinearNetwork(edges * weights, np.ones(nodes)).sample(rows, 1, rng)[0]
    return pd.DataFrame(values[:, rng.permutation(nodes)]).add_prefix("V")


def learn_each(samples: np.ndarray, algorithm: str) -> None:
    Learner(algorithm).learn(covariance(samples), samples.shape[1])


def new_process(compiled: bool) -> None:
    with tempfile.TemporaryDirectory() as empty:
        cache = {} if compiled else {"NUMBA_CACHE_DIR": empty}
        subprocess.run([sys.executable, "-c", FIRST_CALL], env=os.environ | cache, check=True)


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(0)
    cells = sachs_cells()
    resamples = [
        cells.sample(frac=1, replace=True, random_state=rng, ignore_index=True)
        for _ in range(REPEATS)
    ]
    samples = motif("feed-forward loop").sample(ROWS, REPEATS, rng)
    realizations = [pd.DataFrame(sample, columns=NODES) for sample in samples]
    tables = {nodes: random_table(nodes, rng) for nodes in (50, 200)}

    for algorithm in ALGORITHMS:
        yield Case(
            f"learn, {algorithm}: {REPEATS} resamples of the Sachs cells, 11 variables",
            partial(mra.learn, cells, algorithm, resamples=REPEATS),
            {
                "bnlearn": partial(bnlearn, cells, algorithm, "bootstrap"),
                "pybnesian PC": partial(pybnesian_pc, resamples),
            },
        )
        yield Case(
            f"learn, {algorithm}: {REPEATS} realizations of a motif, {ROWS:,} rows",
            partial(learn_each, samples, algorithm),
            {
                "bnlearn": partial(bnlearn, pd.concat(realizations), algorithm, "stacked"),
                "pybnesian PC": partial(pybnesian_pc, realizations),
            },
        )
        for nodes, table in tables.items():
            yield Case(
                f"learn, {algorithm}: one network of {nodes} variables, {ROWS:,} rows",
                partial(mra.learn, table, algorithm, resamples=0),
                {
                    "bnlearn": partial(bnlearn, table, algorithm, "once"),
                    "pybnesian PC": partial(pybnesian_pc, [table]),
                },
            )
    yield Case(f"learn, gs: {REPEATS} resamples of 200 variables", partial(mra.learn, tables[200]))
    for rows in (10_000, 100_000):
        table = random_table(20, rng, rows)
        job = f"learn, gs: {REPEATS} resamples of 20 variables, {rows:,} rows"
        yield Case(job, partial(mra.learn, table))
    yield Case("learn: Sachs cells in a new process, with imports", partial(new_process, True))
    yield Case(
        "learn: the same on first use, with compilation", partial(new_process, False), warm_up=False
    )
