"""From the draws of the chains to one estimate, interval and probability per edge."""

import numpy as np

TAIL = 0.025


def summarise(chance: np.ndarray, response: np.ndarray) -> tuple[np.ndarray, ...]:
    """(draw, target, source) twice -> coefficient, lower, upper, probability.

    The interval is for the edge's size if it exists, stretched to hold zero while absence is
    plausible. Mixing in the absent case instead would give a doubtful edge the interval [0, 0],
    which mistakes a lack of evidence for evidence of absence.

    The coefficient is the median size of an edge of the likelier sign, times the margin by which
    that sign is likelier. Unlike the posterior mean it is not dragged out by a skewed tail, and
    unlike the posterior median it still ranks doubtful edges.
    """
    order = np.argsort(response, axis=0)
    chance, response = (np.take_along_axis(a, order, axis=0) for a in (chance, response))

    def quantile(weights: np.ndarray, share: float) -> np.ndarray:
        below = np.cumsum(weights, axis=0, dtype=float)
        index = (below < share * below[-1]).sum(axis=0, keepdims=True)
        return np.where(below[-1] > 0, np.take_along_axis(response, index, axis=0)[0], 0.0)

    probability = chance.mean(axis=0, dtype=float)
    margin = (chance * np.sign(response)).mean(axis=0, dtype=float)
    coefficient = np.abs(margin) * quantile(chance * (response * np.sign(margin) > 0), 0.5)
    nearest = np.where(probability < 1 - TAIL, 0, coefficient)
    lower = np.minimum.reduce([quantile(chance, TAIL), coefficient, nearest])
    upper = np.maximum.reduce([quantile(chance, 1 - TAIL), coefficient, nearest])
    return coefficient, lower, upper, probability


def sampling_errors(chances: list[np.ndarray]) -> np.ndarray:
    """(target, source): the Monte Carlo standard error of each edge's probability.

    chances: (draw, target, source) per chain. As in the split R-hat of Gelman et al. (2013),
    each chain counts as two halves, so both drift and disagreement raise the error.
    """
    halves = [half.mean(axis=0) for chain in chances for half in np.array_split(chain, 2)]
    return np.std(halves, axis=0, ddof=1) / np.sqrt(len(halves))
