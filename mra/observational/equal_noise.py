"""Steps 1 to 9 of the paper's section 2.4: would the network change if all noises were equal?"""

from dataclasses import dataclass, replace

import numpy as np

from mra.errors import check_number
from mra.observational.correlation import covariance
from mra.observational.linear import MAX_VALUES, LinearNetwork
from mra.observational.structure import Learner, Networks
from mra.observational.table import MIN_ROWS


@dataclass(frozen=True)
class Comparison:
    """The paper's three networks for every resample, and the model fitted to each resample."""

    networks: dict[str, Networks]
    fitted: LinearNetwork


def resample(
    values: np.ndarray, rows: int, resamples: int, replacement: bool, rng: np.random.Generator
) -> np.ndarray:
    """(resample, row, node): `rows` of the rows of `values`, centred."""
    check_number("rows, the size of a resample,", rows, MIN_ROWS, len(values), whole=True)
    check_number("resamples", resamples, 2, MAX_VALUES // (rows * values.shape[1]), whole=True)
    picks = [rng.choice(len(values), rows, replace=replacement) for _ in range(resamples)]
    samples = values[picks]
    return samples - samples.mean(axis=1, keepdims=True)


def compare_noise(
    samples: np.ndarray, learner: Learner, skewed: bool, rng: np.random.Generator
) -> Comparison:
    """Learn from each resample, from a model fitted to it, and from that model with equal noise.

    samples: (resample, row, node), with the nodes in causal order.
    """
    resamples, rows, nodes = samples.shape
    observed = covariance(samples)
    fitted = LinearNetwork.fit(observed)
    equal = replace(fitted, noise=np.repeat(fitted.noise[:, :1], nodes, axis=1))
    covariances = {
        "data": observed,
        "fitted model": covariance(fitted.sample(rows, resamples, rng, skewed)),
        "equal noise": covariance(equal.sample(rows, resamples, rng, skewed)),
    }
    return Comparison({name: learner.learn(c, rows) for name, c in covariances.items()}, fitted)
