"""The prior over what an edge does: a catalogue of dose-response curves.

A local response is a slope at the control, but a knockdown moves its node far from there. So an
edge is a whole curve f, from the log fold change y of its source to that of its target:

    f(y) = log(1 + w (e^{hy} - 1)) - log(1 + v (e^{hy} - 1)),    f'(0) = h (w - v).

This is any Hill function of steepness h, with a leak, divided by its value at the control.
There, v is the share of the target that the source occupies, and w the share of the target's
activity that comes from the occupied form. An activator has w > v, an inhibitor w < v.
"""

import numpy as np

from mra.bayes import priors
from mra.bayes.state import Curves


def _catalogue() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """h, v and w, spread evenly over their prior. Even entries activate, odd ones inhibit."""
    pair = np.arange(priors.CURVES) // 2 + 0.5
    # Multiples of these two irrational numbers fill a square more evenly than random points.
    first, second, third = pair / (priors.CURVES // 2), pair * 0.7548777 % 1, pair * 0.5698403 % 1
    steepness = np.maximum(1, priors.STEEPEST ** (1.25 * second - 0.25))  # a fifth have h = 1
    centre, spread = priors.OCCUPANCY
    occupied = 1 / (1 + np.exp(-centre) * (1 / first - 1) ** spread)  # logistic in the log odds
    leak = priors.LEAKIEST * third**2
    active = np.where(np.arange(priors.CURVES) % 2, occupied * leak, 1 - (1 - occupied) * leak)
    return steepness, occupied, active


STEEPNESS, OCCUPIED, ACTIVE = _catalogue()
RESPONSE = STEEPNESS * (ACTIVE - OCCUPIED)


def hill(y: np.ndarray) -> np.ndarray:
    """(..., curve, point): every curve of the catalogue at the (..., point) log fold changes."""
    change = np.expm1(STEEPNESS[:, None] * y[..., None, :])
    return np.log((1 + ACTIVE[:, None] * change) / (1 + OCCUPIED[:, None] * change))


def hill_curves(levels: np.ndarray) -> Curves:
    """The catalogue, exact at these (node, condition) levels and straight around them."""
    y = np.where(np.abs(levels) < 1e-6, 1e-6, levels)
    value = hill(y)
    slope = (value / y[:, None]).mean(axis=2)
    return Curves(value - slope[..., None] * y[:, None], slope, RESPONSE)


def straight_curves(levels: np.ndarray) -> Curves:
    """The same local responses without any bend: a log-linear model."""
    nodes, conditions = levels.shape
    offset = np.zeros((nodes, priors.CURVES, conditions))
    return Curves(offset, np.tile(RESPONSE, (nodes, 1)), RESPONSE)
