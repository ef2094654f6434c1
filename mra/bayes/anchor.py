"""The levels around which the model is made linear, and the evidence as seen from there."""

from dataclasses import dataclass

import numpy as np

from mra.bayes import priors
from mra.bayes.samples import Samples
from mra.bayes.state import Draws, Evidence
from mra.stats.grouped import mean_by, sum_by

UNDETECTED = 0.01  # first guess at a level that only ever read zero, as a share of its blot
LONGEST_STEP = 1.5
WIDEST = 15.0  # log fold change
LEAST_NOISE = 1e-3


@dataclass(frozen=True)
class Anchor:
    """levels, variance: (node, condition) of the log fold change. blot_level: (node, blot)."""

    levels: np.ndarray
    variance: np.ndarray
    blot_level: np.ndarray

    @classmethod
    def of(cls, samples: Samples) -> "Anchor":
        """A first guess, reading = blot x level, in squares so that negative readings can join."""
        squares = np.where(samples.values == 0, UNDETECTED, samples.values).T ** 2
        blot = np.ones((samples.blot.max() + 1, len(samples.values)))
        for _ in range(3):
            level = np.nan_to_num(mean_by(samples.condition, squares / blot[samples.blot]), nan=1)
            expected = sum_by(samples.blot, level[samples.condition] * samples.seen.T)
            blot = (sum_by(samples.blot, squares) + 1e-12) / (expected + 1e-12)
        levels, blot = np.log(level.T.copy()) / 2, blot.T.copy()
        # Perturbations move a node either way or, in a large network, mostly not at all.
        baseline = np.median(levels, axis=1, keepdims=True)
        if len(levels) <= 5 and samples.is_control.any():
            baseline = levels[:, samples.is_control]
        levels = np.clip(levels - baseline, -WIDEST, WIDEST)
        return cls(levels, np.zeros_like(levels), np.log(blot) / 2 + baseline)

    def moved_to(self, draws: Draws) -> "Anchor":
        """Towards the posterior mean, in steps short enough for the linearisation to hold."""

        def step(start: np.ndarray, end: np.ndarray) -> np.ndarray:
            return (start + (end - start).clip(-LONGEST_STEP, LONGEST_STEP)).clip(-WIDEST, WIDEST)

        variance = np.clip(draws.squares - draws.levels**2, 0, 1)
        return Anchor(
            step(self.levels, draws.levels), variance, step(self.blot_level, draws.blot_level)
        )

    def evidence(self, samples: Samples, known: np.ndarray, free: np.ndarray) -> Evidence:
        """Readings enter as the working response of a generalised linear model with a log link.

        Unlike a logarithm, it is defined for zero and negative readings, and is not biased by
        additive noise.
        """
        log_level = self.levels.take(samples.condition, axis=1)
        level = np.exp(self.levels + self.variance / 2).take(samples.condition, axis=1)
        blot_level = self.blot_level.take(samples.blot, axis=1)
        logs = blot_level + log_level + samples.values / (level * np.exp(blot_level)) - 1

        unknown, dose = np.isnan(samples.dose), np.nan_to_num(samples.dose)
        dose_error = priors.DOSE_ERROR * np.minimum(np.abs(dose), priors.SATURATION)
        from_inputs = np.minimum(np.abs(self.levels - dose), priors.SATURATION)
        misfit = dose_error**2 + (priors.MISFIT * from_inputs) ** 2
        return Evidence(
            logs=np.where(samples.seen, logs, 0),
            faintness=level**-2,
            seen=samples.seen,
            condition=samples.condition,
            blot=samples.blot,
            least_variance=samples.technical**2 + LEAST_NOISE**2,
            dose=dose,
            misfit=np.where(unknown, priors.UNKNOWN_DOSE**2, misfit),
            known=known,
            free=free,
        )
