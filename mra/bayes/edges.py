"""Moves that add, remove, reshape or rewire one edge of a row.

Each is conditional importance sampling (Andrieu, Doucet and Holenstein 2010): the present edge
competes with a few fresh candidates, each weighted by its posterior over its proposal density.
"""

import math

import numpy as np

from mra.bayes import priors
from mra.bayes.state import ABSENT, Curves, Evidence, Network, Row, kernel

TRIES = 4  # candidates for an edge from a given source
SWAP_TRIES = 10  # candidates from any source
PROPOSAL_WIDTH = 0.7  # wider than the gain's prior, as an importance sampler must be
LEAST_DAMPING = 1e-3  # at zero, positive feedback runs away


@kernel
def add_input(row: Row, net: Network, curves: Curves, j: int, curve: int, gain: float) -> None:
    """Put an edge from source j into the row's equation. A negative gain takes it out."""
    slope, reach = curves.slope[j, curve], row.reach[j]
    row.damping[0] -= gain * slope * reach
    for c in range(len(row.drive)):
        without_feedback = net.levels[j, c] - reach * row.level[c]
        row.drive[c] += gain * (curves.offset[j, curve, c] + slope * without_feedback)
    refresh(row)


@kernel
def refresh(row: Row) -> None:
    echo = 1 / row.damping[0]
    for c in range(len(row.drive)):
        row.gap[c] = row.wanted[c] - row.drive[c] * echo
        row.trust[c] = 1 / (row.doubt[c] + row.error[c] * echo**2)


@kernel
def redraw_edge(
    row: Row,
    net: Network,
    curves: Curves,
    data: Evidence,
    i: int,
    j: int,
    swap: bool,
    rng: np.random.Generator,
) -> tuple[float, float]:
    """Draw the edge j -> i anew. Returns its probability, and its local response if it exists.

    With `swap` it stays an edge but may take another source. Two sources that respond alike
    could otherwise only trade places by way of an improbable network with both or neither.
    """
    held, held_gain = net.curve[i, j], net.gain[i, j]
    if held != ABSENT:
        if row.damping[0] + held_gain * curves.slope[j, held] * row.reach[j] < LEAST_DAMPING:
            return 1.0, held_gain * curves.response[held]  # it keeps the network stable
        add_input(row, net, curves, j, held, -held_gain)
        net.curve[i, j], net.gain[i, j] = ABSENT, 0.0

    tries = SWAP_TRIES if swap else TRIES
    first_sign = held if held != ABSENT else int(2 * rng.random())
    best, total = -math.inf, 0.0  # the weights sum to total * exp(best)
    chosen_source, chosen, chosen_gain = j, held, held_gain
    for attempt in range(tries):
        source, curve, gain = j, held, held_gain
        if attempt > 0 or held == ABSENT:
            curve = 2 * int(rng.random() * priors.CURVES / 2) + (first_sign + attempt) % 2
            gain = 0.0
            if swap:
                source = int(rng.random() * len(row.odds))
                if net.curve[i, source] != ABSENT or not data.free[i, source]:
                    continue
        gain, log_weight = _weigh(row, net, curves, source, curve, gain, rng.standard_normal())
        if gain > 0:
            if log_weight > best:
                total, best = total * math.exp(best - log_weight), log_weight
            weight = row.odds[source] * math.exp(log_weight - best)
            total += weight
            if rng.random() * total < weight:
                chosen_source, chosen, chosen_gain = source, curve, gain
    if chosen == ABSENT:
        return 0.0, 0.0

    chance = 1.0 if swap or data.known[i, j] else total / (total + tries * math.exp(-best))
    if rng.random() < chance:
        net.curve[i, chosen_source], net.gain[i, chosen_source] = chosen, chosen_gain
        add_input(row, net, curves, chosen_source, chosen, chosen_gain)
    return chance, chosen_gain * curves.response[chosen]


@kernel
def _weigh(
    row: Row, net: Network, curves: Curves, j: int, curve: int, gain: float, normal: float
) -> tuple[float, float]:
    """A candidate's gain (proposed here if 0; 0 if impossible) and log weight against no edge.

    Through feedback the target's level is not linear in the gain, but it is in
    effect = gain / (damping - gain * loop). So the effect is proposed, by linear regression.
    """
    slope, usual, echo = curves.slope[j, curve], net.usual_gain[curve], 1 / row.damping[0]
    loop = slope * row.reach[j]
    score = size = 0.0
    for c in range(len(row.gap)):
        x = curves.offset[j, curve, c] + slope * net.levels[j, c]
        x += loop * (row.drive[c] * echo - row.level[c])
        score += x * row.trust[c] * row.gap[c]
        size += x * row.trust[c] * x
    prior_precision = 1 / (PROPOSAL_WIDTH * usual * echo) ** 2
    precision = size + prior_precision
    mean = (score + prior_precision * usual * echo) / precision
    if gain > 0:
        effect = gain * echo / (1 - gain * echo * loop)
    else:
        effect = mean + normal / math.sqrt(precision)
    louder = 1 + effect * loop  # the factor by which the edge changes the echo
    if effect <= 0 or louder <= 0:
        return 0.0, 0.0
    gain = effect / (echo * louder)

    fit, volume = effect * score - effect**2 * size / 2, 1.0
    if loop != 0:  # a new feedback loop also rescales the model error
        fit = 0.0
        for c in range(len(row.gap)):
            x = curves.offset[j, curve, c] + slope * net.levels[j, c]
            x += loop * (row.drive[c] * echo - row.level[c])
            variance = row.doubt[c] + row.error[c] * (echo * louder) ** 2
            fit += (row.gap[c] ** 2 * row.trust[c] - (row.gap[c] - effect * x) ** 2 / variance) / 2
            volume *= variance * row.trust[c]
    prior = -((math.log(gain / usual) / priors.GAIN_SPREAD) ** 2) / 2
    proposal = -precision * (effect - mean) ** 2 / 2
    # The normalising constants of all three densities, and d log(gain) / d effect.
    scale = priors.GAIN_SPREAD * effect * louder * math.sqrt(precision * max(volume, 1e-250))
    return (gain, fit + prior - proposal - math.log(scale)) if scale < math.inf else (0.0, 0.0)
