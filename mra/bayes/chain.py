"""One Markov chain: a Gibbs sampler that sweeps the noise, the network's habits and its rows."""

import numpy as np

from mra.bayes import priors
from mra.bayes.anchor import Anchor
from mra.bayes.habits import expected_wiring, update_usual_gain, update_wiring
from mra.bayes.noise import update_noise
from mra.bayes.rows import update_row
from mra.bayes.state import (
    ABSENT,
    Curves,
    Draws,
    Evidence,
    Network,
    Noise,
    Row,
    entry_point,
    kernel,
)


class Chain:
    """Starts from a network without edges, at the anchor's levels."""

    def __init__(self, anchor: Anchor, samples: int, rng: np.random.Generator) -> None:
        nodes, conditions = shape = anchor.levels.shape
        self.rng = rng
        self.net = Network(
            curve=np.full((nodes, nodes), ABSENT),
            gain=np.zeros((nodes, nodes)),
            levels=anchor.levels.copy(),
            inverse=np.eye(nodes),
            wobble=np.full(nodes, priors.WOBBLE),
            surprise=np.ones(shape),
            wiring=np.array(expected_wiring(nodes)),
            usual_gain=np.ones(priors.CURVES),
        )
        typical = np.log(priors.NOISE)
        self.noise = Noise(
            blot_level=anchor.blot_level.copy(),
            log_sd=np.repeat(typical[:, None], nodes, axis=1),
            typical=typical,
            weight=np.zeros(shape),
            measured=np.zeros(shape),
            per_sample=np.zeros((2, samples)),
            per_blot=np.zeros((2, anchor.blot_level.shape[1])),
        )
        sizes: dict = dict.fromkeys(Row._fields, conditions) | {"damping": 1}
        sizes |= dict.fromkeys(["reach", "odds", "change", "through"], nodes)
        self.row = Row(**{name: np.ones(size) for name, size in sizes.items()})

    def run(self, data: Evidence, curves: Curves, sweeps: int) -> Draws:
        net, nodes = self.net, len(self.net.curve)
        system = np.eye(nodes) - net.gain * curves.slope[np.arange(nodes), net.curve]
        if np.linalg.slogdet(system).sign <= 0:  # a new anchor tipped a feedback loop over
            net.curve[:], net.gain[:], system = ABSENT, 0, np.eye(nodes)
        net.inverse[:] = np.linalg.inv(system)

        chance, response = np.zeros((2, sweeps, nodes, nodes), dtype=np.float32)
        means = (self.noise.log_sd, net.levels, net.levels, self.noise.blot_level)
        draws = Draws(chance, response, *(np.zeros(mean.shape) for mean in means))
        _sweep(self.row, net, self.noise, curves, data, draws, self.rng)
        return draws


@entry_point
def _sweep(
    row: Row,
    net: Network,
    noise: Noise,
    curves: Curves,
    data: Evidence,
    draws: Draws,
    rng: np.random.Generator,
) -> None:
    sweeps, nodes = len(draws.chance), len(net.curve)
    present, possible = np.zeros(nodes), np.zeros(nodes)
    for i in range(nodes):
        _count(present, possible, net.curve[i], data.free[i], 1.0)
    for sweep in range(sweeps):
        update_noise(noise, net.levels, data, rng)
        update_usual_gain(net, curves, rng)
        a, b = update_wiring(net.wiring, present, possible, rng)
        for i in range(nodes):
            _count(present, possible, net.curve[i], data.free[i], -1.0)
            for j in range(nodes):
                row.odds[j] = (a + present[j]) / (b + possible[j] - present[j])
            chance, response = draws.chance[sweep, i], draws.response[sweep, i]
            update_row(row, net, noise, curves, data, i, chance, response, rng)
            _count(present, possible, net.curve[i], data.free[i], 1.0)
        _accumulate(draws.log_sd, noise.log_sd, 1 / sweeps, False)
        _accumulate(draws.levels, net.levels, 1 / sweeps, False)
        _accumulate(draws.squares, net.levels, 1 / sweeps, True)
        _accumulate(draws.blot_level, noise.blot_level, 1 / sweeps, False)


@kernel
def _count(
    present: np.ndarray, possible: np.ndarray, curve: np.ndarray, free: np.ndarray, sign: float
) -> None:
    """Add one row's edges to the (source,) tallies, or take them off."""
    for j in range(len(curve)):
        possible[j] += sign * free[j]
        present[j] += sign * (free[j] and curve[j] != ABSENT)


@kernel
def _accumulate(mean: np.ndarray, values: np.ndarray, share: float, squared: bool) -> None:
    for i in range(mean.shape[0]):
        for k in range(mean.shape[1]):
            mean[i, k] += share * values[i, k] * (values[i, k] if squared else 1.0)
