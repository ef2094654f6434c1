"""Compare the learners with stored results of R's bnlearn.

    python benchmarks/check_bnlearn.py REFERENCE_FOLDER

The folder holds bnlearn/case_NN.{csv,json}, motif_confidence.csv and sachs_confidence_*.csv.
Exits with 1 if anything differs without a known reason.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mra.data.sachs import sachs_cells
from mra.observational.correlation import partial_correlation
from mra.observational.equal_noise import compare_noise, resample
from mra.observational.independence import p_value
from mra.observational.motifs import MOTIFS, NODES, motif
from mra.observational.structure import ALGORITHMS, Learner, Networks
from mra.stats.streams import stream

DRAWS = 4000
Outcome = tuple[str, str, str]  # what was compared, the verdict, where


def pairs(mask: np.ndarray, names: list[str]) -> set[tuple[str, ...]]:
    return {(names[i], names[j]) for i, j in np.argwhere(mask)}


def compare_network(ours: Networks, theirs: dict, names: list[str]) -> Iterator[tuple[str, str]]:
    blankets = {(x, y) for x, members in theirs["markov_blankets"].items() for y in members}
    skeleton = {tuple(pair[::step]) for pair in theirs["skeleton"] for step in (1, -1)}
    arcs = {tuple(pair) for pair in theirs["directed"]}
    for what, mask, expected in [
        ("markov_blankets", ours.blankets, blankets),
        ("skeleton", ours.adjacent, skeleton),
        ("arcs", ours.arrows, arcs),
    ]:
        different = pairs(mask[0], names) ^ expected
        if theirs["order_dependent"][what]:
            yield what, "skipped: bnlearn's result depends on the column order"
        elif not different:
            yield what, "same"
        elif what == "arcs" and different <= pairs(ours.conflicts[0], names):
            yield what, f"explained: we leave the conflict at {sorted(different)} undirected"
        else:
            yield what, f"DIFFERENT: {sorted(different)}"


def check_cases(folder: Path) -> Iterator[Outcome]:
    for path in sorted((folder / "bnlearn").glob("case_*.json")):
        case, frame = json.loads(path.read_text()), pd.read_csv(path.with_suffix(".csv"))
        for test in case["ci_tests"]:
            r = partial_correlation(frame[[test["x"], test["y"], *test["z"]]].cov().to_numpy())[
                0, 1
            ]
            found = r, p_value(r, len(frame), len(test["z"]))
            same = np.allclose(found, [test["cor"], test["p_value"]], rtol=1e-7, atol=0)
            yield "test statistics", "same" if same else f"DIFFERENT: {test}", path.stem
        for algorithm in ALGORITHMS:
            for alpha, theirs in case["results"][algorithm].items():
                ours = Learner(algorithm, float(alpha)).learn(frame.cov().to_numpy(), len(frame))
                for what, verdict in compare_network(ours, theirs, list(frame)):
                    yield what, verdict, f"{path.stem} {algorithm} {alpha}"


def compare_confidence(ours: Networks, names: Sequence[str], theirs: pd.DataFrame) -> Iterator[str]:
    """Two shares of simulated networks agree if they lie within 4 standard errors."""
    adjacent, arrows = ours.adjacent.mean(axis=0), ours.arrows.mean(axis=0)
    for row in theirs.itertuples():
        a, b = names.index(row.a), names.index(row.b)
        found = np.array([adjacent[a, b], arrows[a, b], arrows[b, a]])
        expected = np.array([row.adjacent, row.a_to_b, row.b_to_a])
        share = np.clip(
            (found * DRAWS + expected * row.R) / (DRAWS + row.R), 1 / row.R, 1 - 1 / row.R
        )
        error = np.sqrt(share * (1 - share) * (1 / DRAWS + 1 / row.R))
        close = (np.abs(found - expected) <= 4 * error).all()
        yield "same" if close else f"DIFFERENT: {row.a}-{row.b} {found} against {expected}"


def check_motifs(folder: Path) -> Iterator[Outcome]:
    names = dict(zip(["common_effect", "chain", "ffl"], MOTIFS, strict=True))
    reference = pd.read_csv(folder / "motif_confidence.csv")
    for key, theirs in reference.groupby(["motif", "g1", "g2", "algorithm", "alpha"]):
        name, g1, g2, algorithm, alpha = key
        covariances = motif(names[name], g1, g2).sample_covariances(2000, DRAWS, stream(0, *key))
        ours = Learner(algorithm, alpha).learn(covariances, 2000)
        for verdict in compare_confidence(ours, NODES, theirs):
            yield "motif confidences", verdict, str(key)


def check_sachs(folder: Path) -> Iterator[Outcome]:
    names = ["Plcg", "PIP3", "PIP2"]
    cells = sachs_cells()[names].to_numpy()
    for way in ("with", "without"):
        reference = pd.read_csv(folder / f"sachs_confidence_{way}_replacement.csv")
        for (scale, algorithm), group in reference.groupby(["data", "algorithm"]):
            rng = stream(0, way, scale)
            samples = resample(
                cells if scale == "raw" else np.log(cells), 800, DRAWS, way == "with", rng
            )
            found = compare_noise(samples, Learner(algorithm), scale == "raw", rng)
            for ours, (network, theirs) in zip(
                found.networks.values(), group.groupby("network"), strict=True
            ):
                for verdict in compare_confidence(ours, names, theirs):
                    yield "Sachs confidences", verdict, f"{way} {scale} {algorithm} {network}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    if not any(folder.glob("bnlearn/case_*.json")):
        parser.error(f"{folder} has no bnlearn/case_*.json")
    outcomes = [*check_cases(folder), *check_motifs(folder), *check_sachs(folder)]
    for (what, verdict), count in sorted(
        Counter((w, v.split(":")[0]) for w, v, _ in outcomes).items()
    ):
        print(f"{what:20} {verdict:10} {count:4}")
    for what, verdict, where in outcomes:
        if verdict.startswith(("explained", "DIFFERENT")):
            print(f"{where}, {what}: {verdict}")
    return any(verdict.startswith("DIFFERENT") for _, verdict, _ in outcomes)


if __name__ == "__main__":
    raise SystemExit(main())
