"""Learn what the edges of a network have in common: how many, from which sources, how strong."""

import math

import numpy as np
from numba.extending import register_jitable

from mra.bayes import priors
from mra.bayes.state import ABSENT, Curves, Network, kernel


@kernel
def update_wiring(
    wiring: np.ndarray, present: np.ndarray, possible: np.ndarray, rng: np.random.Generator
) -> tuple[float, float]:
    """Each source hits a share of its targets that is Beta(a, b). Draws and returns a and b.

    present, possible: (source,) counts of edges, among those that are neither known nor forbidden.
    """
    step = 1.5 / math.sqrt(len(present))
    log_odds = wiring[0] + step * rng.standard_normal()
    log_evenness = wiring[1] + 2 * step * rng.standard_normal()
    proposed = _log_density(log_odds, log_evenness, present, possible)
    if math.log(rng.random()) < proposed - _log_density(wiring[0], wiring[1], present, possible):
        wiring[0], wiring[1] = log_odds, log_evenness
    return _beta_shapes(wiring[0], wiring[1])


@register_jitable
def expected_wiring(nodes: int) -> tuple[float, float]:
    """The centre of the prior of Network.wiring. At most half of all pairs are edges."""
    log_odds = -math.log(max(1.0, (nodes - 1) / priors.INPUTS_PER_NODE - 1))
    return log_odds, math.log(priors.EVENNESS * nodes)


@kernel
def _beta_shapes(log_odds: float, log_evenness: float) -> tuple[float, float]:
    b = math.exp(log_evenness) / (1 + math.exp(log_odds))
    return b * math.exp(log_odds), b


@kernel
def _log_density(
    log_odds: float, log_evenness: float, present: np.ndarray, possible: np.ndarray
) -> float:
    usual_odds, usual_evenness = expected_wiring(len(present))
    density = -(((log_odds - usual_odds) / priors.DENSITY_SPREAD) ** 2) / 2
    density -= ((log_evenness - usual_evenness) / priors.EVENNESS_SPREAD) ** 2 / 2
    a, b = _beta_shapes(log_odds, log_evenness)
    density -= len(present) * _log_beta(a, b)
    for j in range(len(present)):
        density += _log_beta(a + present[j], b + possible[j] - present[j])
    return density


@kernel
def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


@kernel
def update_usual_gain(net: Network, curves: Curves, rng: np.random.Generator) -> None:
    """Draw the network's typical |r|. A curve's usual gain is (typical / its own)^CONFORMITY."""
    weight = priors.TYPICAL_RESPONSE_SPREAD**-2
    total = weight * math.log(priors.TYPICAL_RESPONSE)
    of_edge = (priors.CONFORMITY / priors.GAIN_SPREAD) ** 2
    for i in range(len(net.curve)):
        for j in range(len(net.curve)):
            if net.curve[i, j] != ABSENT:
                own = math.log(abs(curves.response[net.curve[i, j]]))
                total += of_edge * (own + math.log(net.gain[i, j]) / priors.CONFORMITY)
                weight += of_edge
    typical = math.exp(total / weight + rng.standard_normal() / math.sqrt(weight))
    for curve in range(priors.CURVES):
        net.usual_gain[curve] = (typical / abs(curves.response[curve])) ** priors.CONFORMITY
