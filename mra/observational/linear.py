"""A linear network with noise at every node: node = coefficients @ nodes + noise."""

from dataclasses import dataclass

import numpy as np

from mra.errors import check_number

MAX_VALUES = 50_000_000  # in one simulation, which is 400 MB


@dataclass(frozen=True)
class LinearNetwork:
    """Leading axes, if any, hold one network per realization.

    coefficients: (..., target, source)
    noise:        (..., node) standard deviations of the noise that each node passes on.
    error:        standard deviation of a measurement error, which it does not pass on.
    """

    coefficients: np.ndarray
    noise: np.ndarray
    error: np.ndarray | float = 0.0

    @classmethod
    def fit(cls, covariances: np.ndarray) -> "LinearNetwork":
        """Regress each node on all before it. A Cholesky factor holds those regressions."""
        identity = np.eye(covariances.shape[-1])
        factor = np.linalg.cholesky(covariances * (1 + 1e-12 * identity) + 1e-100 * identity)
        noise = np.diagonal(factor, axis1=-2, axis2=-1)
        return cls(np.tril(identity - np.linalg.inv(factor / noise[..., None, :]), -1), noise)

    @property
    def effects(self) -> np.ndarray:
        """(..., node, source): how far a node moves when a source is pushed by 1, by all paths."""
        return np.linalg.inv(np.eye(self.noise.shape[-1]) - self.coefficients)

    @property
    def mixing(self) -> np.ndarray:
        """(..., node, source): each node as a weighted sum of independent unit noises."""
        weights = self.effects * self.noise[..., None, :]
        if not np.any(self.error):
            return weights
        errors = np.broadcast_to(np.eye(weights.shape[-1]) * self.error, weights.shape)
        return np.linalg.cholesky(weights @ weights.mT + errors**2)

    def covariance(self) -> np.ndarray:
        """(..., node, node), exact."""
        return self.mixing @ self.mixing.mT

    def sample(
        self, rows: int, realizations: int, rng: np.random.Generator, skewed: bool = False
    ) -> np.ndarray:
        """(realization, row, node). Skewed noise is log-normal (sigma 1), standardised."""
        nodes = self.noise.shape[-1]
        check_number("rows", rows, 1, MAX_VALUES // nodes, whole=True)
        most = MAX_VALUES // (nodes * rows)
        check_number(
            f"The number of data sets, at {rows:,} rows,", realizations, 1, most, whole=True
        )
        noise = rng.standard_normal((realizations, rows, nodes))
        if skewed:
            noise = (np.exp(noise) - np.exp(0.5)) / np.sqrt(np.e * (np.e - 1))
        return noise @ self.mixing.mT

    def sample_covariances(
        self, rows: int, realizations: int, rng: np.random.Generator
    ) -> np.ndarray:
        """(realization, node, node), distributed exactly like the covariances of Gaussian samples.

        Bartlett's decomposition of the Wishart distribution draws them without drawing the rows,
        so a million rows cost no more than ten.
        """
        nodes = self.noise.shape[-1]
        check_number("rows", rows, nodes + 1, whole=True)
        check_number("realizations", realizations, 1, MAX_VALUES // nodes**2 // 10, whole=True)
        factor = np.tril(rng.standard_normal((realizations, nodes, nodes)), -1)
        lengths = rng.chisquare(rows - 1 - np.arange(nodes), (realizations, nodes))
        factor = self.mixing @ (factor + np.sqrt(lengths)[..., None] * np.eye(nodes))
        return factor @ factor.mT / rows
