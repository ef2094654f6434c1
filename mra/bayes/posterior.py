"""Fit the model to an experiment: add chains until they agree, and summarise.

In each condition, the log fold change y of node i is

    y_i = log(strength_i) + sum_j gain_ij f_ij(y_j) + model error,

with each f_ij a Hill curve or absent, and a reading is blot x (e^y e^{sigma_eta N} +
sigma_epsilon N). The manual's page on the estimator gives the priors and the approximations.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from mra.bayes import priors
from mra.bayes.anchor import Anchor
from mra.bayes.chain import Chain
from mra.bayes.curves import hill_curves, straight_curves
from mra.bayes.samples import Samples
from mra.bayes.state import Draws
from mra.bayes.summary import sampling_errors, summarise
from mra.errors import InputError, check_number
from mra.perturbation.experiment import Experiment

MAX_NODES = 200
MAX_LEVELS = 100_000  # nodes x conditions

MOST_CHAINS = 8
ANCHORS = 5  # warm-up rounds, each around the levels that the last one found
SWEEPS = 300  # of each chain
TOLERANCE = 0.05  # on the sampling error of every probability
TROUBLE = 0.15  # an error past this gets a note
# Large networks get fewer sweeps. A sweep's work is about nodes^2 x conditions.
MOST_WORK = 2e8
FEWEST_SWEEPS = 60


@dataclass(frozen=True)
class Posterior:
    """coefficient, lower, upper, probability: (target, source); -1, -1, -1, 0 on the diagonal.

    sigma_eta, sigma_epsilon: (node,) the noise, the second as a share of the control level.
    """

    coefficient: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    probability: np.ndarray
    sigma_eta: np.ndarray
    sigma_epsilon: np.ndarray
    notes: list[str]


def infer(
    experiment: Experiment,
    *,
    known: np.ndarray | None = None,
    forbidden: np.ndarray | None = None,
    seed: int | np.random.Generator = 0,
    log_linear: bool = False,
    jobs: int = 1,
) -> Posterior:
    """The posterior of the network behind an experiment.

    known, forbidden: boolean (target, source) edges that must, or cannot, exist.
    log_linear: make every edge a straight line in log fold changes, for comparison.
    jobs: with 2, the chains run in pairs; the result is the same.
    """
    if not isinstance(seed, np.random.Generator):
        check_number("seed", seed, 0, whole=True)
    nodes = experiment.readings.shape[1]
    check_number("For the Bayesian estimator, the number of nodes", nodes, 2, MAX_NODES)
    samples = Samples.of(experiment)
    if samples.dose.size > MAX_LEVELS:
        raise InputError(
            f"The Bayesian estimator takes up to {MAX_LEVELS // nodes:,} different conditions at "
            f"{nodes} nodes, not {samples.dose.shape[1]:,}. Round the strengths to a few values."
        )
    known, free = _edges(nodes, known, forbidden)
    linearise = straight_curves if log_linear else hill_curves
    affordable = max(FEWEST_SWEEPS, int(MOST_WORK / (nodes * samples.dose.size)))
    sweeps = min(SWEEPS, affordable)

    start, streams = Anchor.of(samples), np.random.default_rng(seed)

    def run_chain(rng: np.random.Generator) -> Draws:
        """Each chain finds its own anchor, so that their agreement also vouches for that."""
        anchor, chain = start, Chain(start, len(samples.blot), rng)
        for remaining in reversed(range(ANCHORS + 1)):
            data, curves = anchor.evidence(samples, known, free), linearise(anchor.levels)
            warm_up = chain.run(data, curves, sweeps // 12)
            if remaining:
                anchor = anchor.moved_to(warm_up)
        return chain.run(data, curves, sweeps)

    runs: list[Draws] = []
    with ThreadPoolExecutor(jobs) as pool:
        for _ in range(min(MOST_CHAINS // 2, affordable // sweeps)):
            runs += pool.map(run_chain, streams.spawn(2))
            errors = sampling_errors([run.chance for run in runs])
            if errors.max() < TOLERANCE:
                break

    chance = np.concatenate([run.chance for run in runs])
    response = np.concatenate([run.response for run in runs])
    *sizes, probability = summarise(chance, response)
    coefficient, lower, upper = (size - np.eye(nodes) for size in sizes)
    probability[known] = 1
    eta, epsilon = np.exp(np.mean([run.log_sd for run in runs], axis=0))
    notes = _notes(samples, errors)
    return Posterior(coefficient, lower, upper, probability, eta, epsilon, notes)


def _edges(
    nodes: int, known: np.ndarray | None, forbidden: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the edges that must exist, and of those that the data decide."""
    pairs = ~np.eye(nodes, dtype=bool)
    masks = [np.zeros_like(pairs) if m is None else np.asarray(m, bool) for m in (known, forbidden)]
    if any(mask.shape != pairs.shape for mask in masks):
        raise InputError(f"Give known and forbidden edges as {nodes} x {nodes} masks.")
    must, cannot = masks
    if (pairs & must & cannot).any():
        raise InputError("An edge is both known and forbidden. Take it off one of the lists.")
    return pairs & must, pairs & ~must & ~cannot


def _notes(samples: Samples, errors: np.ndarray) -> list[str]:
    notes = []
    if not samples.is_replicated:
        notes.append(
            "No perturbation has a biological replicate, so the noise is judged from the fit and "
            f"from a prior: about {priors.NOISE[0]:.0%} of each reading plus {priors.NOISE[1]:.0%} "
            "of the control level."
        )
    if samples.unscaled:
        notes.append(
            f"{samples.unscaled:,} readings were left out, because their node averages zero or "
            "less over the whole replicate and so has no fold change there."
        )
    if unsettled := (errors > TROUBLE).sum():
        notes.append(
            f"The sampler's chains still disagree on {unsettled:,} of the "
            f"{errors.size - len(errors):,} probabilities, by up to {2 * errors.max():.1f}. "
            "Several networks fit these data: trust the edges that stay when the seed changes."
        )
    return notes
