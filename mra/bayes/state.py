"""The arrays that the compiled steps of the sampler share. Levels are log fold changes."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from mra.stats.compiled import compiled

# Reordering sums lets the loops over conditions use vector instructions.
OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
}
entry_point: Callable = partial(compiled, **OPTIONS)
# The inner steps allocate nothing, so they can go without numba's reference counting (_nrt),
# which would otherwise take more time than the arithmetic. Python never calls them.
INNER: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
kernel = njit(**INNER, **OPTIONS)

ABSENT = -1


class Evidence(NamedTuple):
    """What stays fixed while a chain runs."""

    logs: np.ndarray  # (node, sample) readings on the log scale
    faintness: np.ndarray  # (node, sample) 1 / level^2, by which additive noise grows there
    seen: np.ndarray  # (node, sample)
    condition: np.ndarray  # (sample,)
    blot: np.ndarray  # (sample,)
    least_variance: np.ndarray  # (node,) of a reading
    dose: np.ndarray  # (node, condition) the expected direct effect of the perturbation
    misfit: np.ndarray  # (node, condition) variance of the model error, without the wobble
    known: np.ndarray  # (target, source) edges that must exist
    free: np.ndarray  # (target, source) edges that may or may not


class Curves(NamedTuple):
    """The catalogue near given levels y of the sources, where f(y) is about offset + slope y."""

    offset: np.ndarray  # (source, curve, condition)
    slope: np.ndarray  # (source, curve)
    response: np.ndarray  # (curve,) f'(0), the local response


class Network(NamedTuple):
    curve: np.ndarray  # (target, source) an index into the catalogue, or ABSENT
    gain: np.ndarray  # (target, source)
    levels: np.ndarray  # (node, condition) without measurement noise
    inverse: np.ndarray  # (I - B)^-1, where B holds the edges' slopes
    wobble: np.ndarray  # (node,) scale of the model error where nothing responds
    surprise: np.ndarray  # (node, condition) variance factors that give that error heavy tails
    wiring: np.ndarray  # the log odds of an edge, and the log of the evenness of out-degrees
    usual_gain: np.ndarray  # (curve,) the median of the gain's prior


class Noise(NamedTuple):
    blot_level: np.ndarray  # (node, blot) log of the control level on each blot
    log_sd: np.ndarray  # (2, node) logs of sigma_eta and sigma_epsilon
    typical: np.ndarray  # (2,) their means over nodes that could have been measured
    weight: np.ndarray  # (node, condition) precision with which the readings fix a level
    measured: np.ndarray  # (node, condition) the level that they point to
    per_sample: np.ndarray  # (2, sample) working space
    per_blot: np.ndarray  # (2, blot) working space


class Row(NamedTuple):
    """One target's equation, level = drive / damping + error, with all others held fixed."""

    reach: np.ndarray  # (node,) how far each node follows when the target moves by 1
    level: np.ndarray  # (condition,) the target's level when the row was opened
    wanted: np.ndarray  # (condition,) the level that the readings of all nodes point to
    doubt: np.ndarray  # (condition,) the variance of `wanted`
    error: np.ndarray  # (condition,) the variance of the model error
    drive: np.ndarray  # (condition,) dose plus inputs, with feedback through the target cut
    damping: np.ndarray  # (1,) one minus the gain of that feedback
    gap: np.ndarray  # (condition,) wanted - drive / damping
    trust: np.ndarray  # (condition,) the precision of `gap`
    odds: np.ndarray  # (source,) prior odds of an edge
    change: np.ndarray  # (source,) how the row's slopes have changed since it was opened
    through: np.ndarray  # (node,) change @ inverse
    moved: np.ndarray  # (condition,) how the target's level has changed


class Draws(NamedTuple):
    """What a chain records."""

    chance: np.ndarray  # (draw, target, source) probability of the edge, given all else
    response: np.ndarray  # (draw, target, source) its local response, if it exists
    log_sd: np.ndarray  # (2, node) posterior mean
    levels: np.ndarray  # (node, condition) posterior mean
    squares: np.ndarray  # (node, condition) posterior mean of levels^2
    blot_level: np.ndarray  # (node, blot) posterior mean
