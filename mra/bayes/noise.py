"""Update the measurement model: the noise of each node, and the scale of each blot."""

import math

import numpy as np

from mra.bayes import priors
from mra.bayes.state import Evidence, Noise, kernel

VAGUE = 1e-2  # prior precision of a blot's log scale, so that an empty blot stays finite


@kernel
def update_noise(
    noise: Noise, levels: np.ndarray, data: Evidence, rng: np.random.Generator
) -> None:
    nodes, samples = data.logs.shape
    precision, proposed = noise.per_sample[0], noise.per_sample[1]
    for i in range(nodes):
        # A Metropolis step on both of the node's noise levels.
        reach = (2 if rng.random() < 0.6 else 6) / math.sqrt(samples)
        steps = min(reach, 0.5) * rng.standard_normal(), 1.5 * reach * rng.standard_normal()
        log_eta, log_epsilon = noise.log_sd[0, i], noise.log_sd[1, i]
        _fill_precision(precision, data, i, log_eta, log_epsilon)
        _fill_precision(proposed, data, i, log_eta + steps[0], log_epsilon + steps[1])
        fit = 0.0
        for kind in range(2):
            distance = noise.log_sd[kind, i] - noise.typical[kind] + steps[kind] / 2
            fit -= steps[kind] * distance / priors.NOISE_BETWEEN_NODES[kind] ** 2
        for s in range(samples):
            if data.seen[i, s]:
                expected = noise.blot_level[i, data.blot[s]] + levels[i, data.condition[s]]
                fit += (data.logs[i, s] - expected) ** 2 * (precision[s] - proposed[s]) / 2
                fit += math.log(proposed[s] / precision[s]) / 2
        if math.log(rng.random()) < fit:
            noise.log_sd[0, i], noise.log_sd[1, i] = log_eta + steps[0], log_epsilon + steps[1]
            precision, proposed = proposed, precision
        _update_blots(noise, levels, data, i, precision, rng)

    for kind in range(2):
        of_node, of_prior = priors.NOISE_BETWEEN_NODES[kind] ** -2, priors.NOISE_SPREAD[kind] ** -2
        total, weight = math.log(priors.NOISE[kind]) * of_prior, of_prior + nodes * of_node
        for i in range(nodes):
            total += noise.log_sd[kind, i] * of_node
        noise.typical[kind] = total / weight + rng.standard_normal() / math.sqrt(weight)


@kernel
def _fill_precision(
    precision: np.ndarray, data: Evidence, i: int, log_eta: float, log_epsilon: float
) -> None:
    """Of node i's log readings: 1 / (sigma_eta^2 + (sigma_epsilon / level)^2), or 0 if missing."""
    proportional, additive = math.exp(2 * log_eta), math.exp(2 * log_epsilon)
    for s in range(len(precision)):
        variance = max(proportional + additive * data.faintness[i, s], data.least_variance[i])
        precision[s] = data.seen[i, s] / variance


@kernel
def _update_blots(
    noise: Noise,
    levels: np.ndarray,
    data: Evidence,
    i: int,
    precision: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Draw node i's scale on each blot, then pool its readings by condition."""
    blots, conditions = noise.blot_level.shape[1], levels.shape[1]
    total, weight = noise.per_blot[0], noise.per_blot[1]
    total[:] = weight[:] = 0.0
    for s in range(len(precision)):
        total[data.blot[s]] += precision[s] * (data.logs[i, s] - levels[i, data.condition[s]])
        weight[data.blot[s]] += precision[s]
    for b in range(blots):
        sd = 1 / math.sqrt(weight[b] + VAGUE)
        noise.blot_level[i, b] = total[b] * sd**2 + sd * rng.standard_normal()

    for c in range(conditions):
        noise.weight[i, c] = noise.measured[i, c] = 0.0
    for s in range(len(precision)):
        level = data.logs[i, s] - noise.blot_level[i, data.blot[s]]
        noise.weight[i, data.condition[s]] += precision[s]
        noise.measured[i, data.condition[s]] += precision[s] * level
    for c in range(conditions):
        noise.measured[i, c] /= max(noise.weight[i, c], 1e-300)
