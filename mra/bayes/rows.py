"""Update one target's equation: its edges, its model error, and every level that follows.

With the other equations held fixed, the levels of all nodes lie on one line in each condition,
and the target's own level says where. So the readings of the whole network act as one reading of
the target, and its level can be integrated out while its edges are drawn. Conditioning on the
levels instead would pin the edges, and the chain would barely move.
"""

import math

import numpy as np

from mra.bayes import priors
from mra.bayes.edges import add_input, redraw_edge, refresh
from mra.bayes.state import ABSENT, Curves, Evidence, Network, Noise, Row, kernel

SWAPS = 3
NEGLIGIBLE = 1e-9


@kernel
def update_row(
    row: Row,
    net: Network,
    noise: Noise,
    curves: Curves,
    data: Evidence,
    i: int,
    chance: np.ndarray,
    response: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Records each (source,) edge's `chance` and `response`."""
    nodes = len(chance)
    if net.inverse[i, i] < NEGLIGIBLE:  # the other nodes have no stable state without this one
        for j in range(nodes):
            chance[j] = net.curve[i, j] != ABSENT
            response[j] = net.gain[i, j] * curves.response[net.curve[i, j]]
        return
    _open(row, net, noise, data, i)
    for j in range(nodes):
        row.change[j] = -net.gain[i, j] * curves.slope[j, net.curve[i, j]]
        if net.curve[i, j] != ABSENT:
            add_input(row, net, curves, j, net.curve[i, j], net.gain[i, j])

    for move in range(nodes + SWAPS):
        swap = move >= nodes
        j = _random_input(net.curve[i], rng) if swap else move
        if j != ABSENT and (data.free[i, j] or (data.known[i, j] and not swap)):
            drawn = redraw_edge(row, net, curves, data, i, j, swap, rng)
            if not swap:
                chance[j], response[j] = drawn

    _update_wobble(row, net, data, i, rng)
    _update_levels(row, net, data, i, rng)
    for j in range(nodes):
        row.change[j] += net.gain[i, j] * curves.slope[j, net.curve[i, j]]
    _update_inverse(row, net.inverse, i)


@kernel
def _open(row: Row, net: Network, noise: Noise, data: Evidence, i: int) -> None:
    """Pool the readings of every node that follows target i, and start from no inputs."""
    nodes, conditions = net.levels.shape
    for c in range(conditions):
        row.wanted[c], row.doubt[c] = 0.0, NEGLIGIBLE
    for k in range(nodes):
        reach = net.inverse[k, i] / net.inverse[i, i]
        row.reach[k] = reach if abs(reach) > NEGLIGIBLE else 0.0
        if row.reach[k] != 0:
            for c in range(conditions):
                row.doubt[c] += noise.weight[k, c] * reach**2
                row.wanted[c] += (
                    noise.weight[k, c] * reach * (noise.measured[k, c] - net.levels[k, c])
                )
    for c in range(conditions):
        row.level[c], row.drive[c] = net.levels[i, c], data.dose[i, c]
        row.doubt[c] = 1 / row.doubt[c]
        row.wanted[c] = row.level[c] + row.wanted[c] * row.doubt[c]
        row.error[c] = (net.wobble[i] ** 2 + data.misfit[i, c]) * net.surprise[i, c]
    row.damping[0] = 1.0
    refresh(row)


@kernel
def _random_input(curve: np.ndarray, rng: np.random.Generator) -> int:
    chosen, inputs = ABSENT, 0
    for j in range(len(curve)):
        if curve[j] != ABSENT:
            inputs += 1
            if rng.random() * inputs < 1:
                chosen = j
    return chosen


@kernel
def _update_wobble(
    row: Row, net: Network, data: Evidence, i: int, rng: np.random.Generator
) -> None:
    """A Metropolis step, long or short, on the log of the wobble."""
    step = rng.standard_normal() * (1 if rng.random() < 0.5 else 2 / math.sqrt(len(row.gap)))
    wobble = net.wobble[i] * math.exp(step)
    fit = -step * (math.log(net.wobble[i] / priors.WOBBLE) + step / 2) / priors.WOBBLE_SPREAD**2
    for c in range(len(row.gap)):
        error = (wobble**2 + data.misfit[i, c]) * net.surprise[i, c]
        trust = 1 / (row.doubt[c] + error / row.damping[0] ** 2)
        fit += (row.gap[c] ** 2 * (row.trust[c] - trust) + math.log(trust / row.trust[c])) / 2
    if math.log(rng.random()) < fit:
        net.wobble[i] = wobble


@kernel
def _update_levels(
    row: Row, net: Network, data: Evidence, i: int, rng: np.random.Generator
) -> None:
    """Draw the model error and its heavy tails, and move every node along the line."""
    nodes, conditions = net.levels.shape
    for c in range(conditions):
        scale = (net.wobble[i] ** 2 + data.misfit[i, c]) / row.damping[0] ** 2
        share = 1 / (1 + row.doubt[c] / (scale * net.surprise[i, c]))
        error = share * row.gap[c] + math.sqrt(share * row.doubt[c]) * rng.standard_normal()
        row.moved[c] = row.drive[c] / row.damping[0] + error - row.level[c]
        chi_squared = 2 * (rng.standard_exponential() + rng.standard_exponential())
        net.surprise[i, c] = (3 + error**2 / scale) / chi_squared
    for k in range(nodes):
        if row.reach[k] != 0:
            for c in range(conditions):
                net.levels[k, c] += row.reach[k] * row.moved[c]


@kernel
def _update_inverse(row: Row, inverse: np.ndarray, i: int) -> None:
    """Sherman and Morrison's formula, for a change in row i of B."""
    nodes, reach, change, through = len(inverse), row.reach, row.change, row.through
    through[:] = 0.0
    for j in range(nodes):
        if change[j] != 0:
            for k in range(nodes):
                through[k] += change[j] * inverse[j, k]
    factor = inverse[i, i] / (1 - through[i])
    for k in range(nodes):
        if reach[k] != 0:
            for j in range(nodes):
                inverse[k, j] += reach[k] * factor * through[j]
