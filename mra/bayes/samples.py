"""An experiment reduced to what the model reads: biological samples, free of units."""

from dataclasses import dataclass

import numpy as np

from mra.perturbation.experiment import Experiment

KNOCKOUT = 1e-3  # the fraction that stands for "nothing left" on a log scale


@dataclass(frozen=True)
class Samples:
    """One sample per condition and blot. A condition is one set of perturbations, or the control.

    values:    (node, sample) as shares of the blot's typical reading; NaN where missing.
    condition: (sample,)
    blot:      (sample,)
    dose:      (node, condition) the log of the strength; NaN where it is unknown.
    technical: (node,) the relative standard error that technical repeats leave in a sample.
    unscaled:  how many readings were left out, since their blot detected nothing of the node.
    """

    values: np.ndarray
    condition: np.ndarray
    blot: np.ndarray
    dose: np.ndarray
    technical: np.ndarray
    unscaled: int

    @classmethod
    def of(cls, experiment: Experiment) -> "Samples":
        blot = np.unique(experiment.replicate, return_inverse=True)[1]
        strength = np.nan_to_num(experiment.strength, nan=-1.0)
        keys, sample = np.unique(np.column_stack([blot, strength]), axis=0, return_inverse=True)
        blot, strength = keys[:, 0].astype(int), keys[:, 1:]

        # Technical repeats share their biological noise, so together they count once.
        readings = np.where(np.isfinite(experiment.readings), experiment.readings, np.nan).T
        means = group_means(readings, sample)
        size = group_means(np.abs(means), blot)[:, blot]
        size[~(group_means(means, blot)[:, blot] > 0)] = np.nan  # nothing detected: no scale
        scatter = ((readings - means[:, sample]) / size[:, sample]) ** 2
        repeats = group_sums(~np.isnan(scatter), sample).clip(1)
        errors = (group_sums(scatter, sample) / repeats).sum(axis=1)
        technical = np.sqrt(errors / (repeats - 1).sum(axis=1).clip(1))
        # Rounding removes the last bits, in which two choices of unit would differ.
        values = (means / size).astype(np.float32).astype(float, order="C")

        strength, condition = np.unique(strength, axis=0, return_inverse=True)
        dose = np.where(strength < 0, np.nan, np.log(strength.clip(KNOCKOUT))).T.copy()
        unscaled = int((~np.isnan(readings) & np.isnan(size[:, sample])).sum())
        return cls(values, condition, blot, dose, technical.round(6), unscaled)

    @property
    def seen(self) -> np.ndarray:
        return ~np.isnan(self.values)

    @property
    def is_control(self) -> np.ndarray:
        """(condition,)"""
        return (self.dose == 0).all(axis=0)

    @property
    def is_replicated(self) -> bool:
        return bool((np.bincount(self.condition)[~self.is_control] > 1).any())


def group_sums(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    """(node, sample) -> (node, group), with NaN as 0."""
    sums = np.zeros((group.max() + 1, len(values)))
    np.add.at(sums, group, np.where(np.isnan(values), 0, values).T)
    return sums.T.copy()


def group_means(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    """(node, sample) -> (node, group); NaN for a group without a value."""
    with np.errstate(invalid="ignore"):
        return group_sums(values, group) / group_sums(~np.isnan(values), group)
