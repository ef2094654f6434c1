"""From correlation matrices to networks: the four steps of Grow-Shrink and IAMB in order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mra.errors import InputError, check_choice, check_number
from mra.observational.blankets import MAX_BLANKET, find_blankets
from mra.observational.confidence import edge_table
from mra.observational.correlation import correlation
from mra.observational.independence import STEPS, critical_correlation, p_value
from mra.observational.orientation import orient
from mra.observational.separation import MAX_TESTS, find_edges

ALGORITHMS = ("gs", "iamb")
SYMMETRIES = {"and": np.logical_and, "or": np.logical_or}


@dataclass(frozen=True)
class Networks:
    """One learned network per data set. Arrays are boolean, (network, node, node)."""

    blankets: np.ndarray  # [x, y]: y is in the blanket of x, before the symmetry correction
    corrected: np.ndarray  # the blankets after it
    adjacent: np.ndarray
    arrows: np.ndarray  # [x, y]: x -> y
    conflicts: np.ndarray  # edges left undirected because their directions contradict
    cut_short: bool  # a blanket or a search for a separating set reached its size limit
    log: np.ndarray  # see independence.record

    @property
    def tests(self) -> int:
        return int(self.log[0, 0])

    def edges(self, names: Sequence[str]) -> pd.DataFrame:
        """The confidence of each edge over these networks."""
        return edge_table(self.adjacent.mean(axis=0), self.arrows.mean(axis=0), names)


@dataclass(frozen=True)
class Learner:
    """A constraint-based structure learner with its settings."""

    algorithm: str = "gs"
    alpha: float = 0.01
    symmetry: str = "and"

    def __post_init__(self) -> None:
        check_choice("algorithm", self.algorithm, ALGORITHMS)
        check_choice("symmetry", self.symmetry, SYMMETRIES)
        check_number("alpha", self.alpha, 0, 1)
        if self.alpha in (0, 1):
            raise InputError(f"alpha must lie between 0 and 1, such as 0.01, not {self.alpha}.")

    def learn(self, covariances: np.ndarray, rows: int, keep_tests: int = 0) -> Networks:
        """Learn from (network, node, node) covariances, each of a data set with `rows` rows."""
        nodes = covariances.shape[-1]
        # Rounding keeps equal correlations equal, whatever the units and the order of the rows.
        matrices = np.ascontiguousarray(correlation(covariances).round(12)).reshape(
            -1, nodes, nodes
        )
        critical = critical_correlation(self.alpha, rows, np.arange(nodes + 1))
        blankets, adjacent, arrows, conflicts = np.zeros((4, *matrices.shape), dtype=bool)
        log = np.zeros((1 + keep_tests, 4 + nodes))

        # Trying the most correlated nodes first makes the order of the columns irrelevant.
        queues = np.argsort(-np.abs(matrices), kind="stable")
        find_blankets(matrices, queues, critical, self.algorithm == "iamb", log, blankets)
        corrected = np.ascontiguousarray(SYMMETRIES[self.symmetry](blankets, blankets.mT))
        cut_short = find_edges(matrices, corrected, critical, log, adjacent, arrows)
        if cut_short < 0:
            raise InputError(
                f"The columns are so densely related that one network needs over {MAX_TESTS:,} "
                "tests. Use fewer columns or a smaller alpha, or remove a factor common to all."
            )
        orient(adjacent, arrows, conflicts)
        limited = bool(cut_short or blankets.sum(axis=-1).max() == MAX_BLANKET)
        return Networks(blankets, corrected, adjacent, arrows, conflicts, limited, log)

    def trace(self, covariance: np.ndarray, rows: int, names: Sequence[str]) -> pd.DataFrame:
        """Every test that `learn` makes on one data set, in order."""
        tests = self.learn(covariance, rows).tests
        log = self.learn(covariance, rows, keep_tests=tests).log[1:]
        step, node, other = log[:, :3].astype(int).T
        r, fixed, labels = log[:, 3], log[:, 4:] == 1, np.array(names)
        p = p_value(r, rows, fixed.sum(axis=1))
        return pd.DataFrame(
            {
                "step": np.array(STEPS)[step],
                "node": labels[node],
                "other": labels[other],
                "given": [", ".join(labels[mask]) for mask in fixed],
                "correlation": r,
                "p_value": p,
                "dependent": p < self.alpha,
            }
        )
