"""The readings of one perturbation experiment, simulated or real."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Experiment:
    """One row per sample. A control is a row in which nothing is perturbed.

    readings:  (sample, node) on a linear scale, in any unit per node; NaN where missing.
    strength:  (sample, node) the fraction of each node's target that is left: 1 where the node
               was not perturbed, 0 for a knockout, NaN where it was perturbed by an unknown amount.
    replicate: (sample,) 0, 1, ...: the blot or biological replicate. A sample is compared with
               the controls of its own replicate; rows alike in `strength` and `replicate` are
               technical repeats.
    """

    readings: np.ndarray
    strength: np.ndarray
    replicate: np.ndarray

    @property
    def perturbed(self) -> np.ndarray:
        """(sample, node): whether the node was perturbed in the sample."""
        return self.strength != 1

    @property
    def is_control(self) -> np.ndarray:
        return ~np.any(self.perturbed, axis=1)
