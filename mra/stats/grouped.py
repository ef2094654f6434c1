"""Sums and means of (row, column) values by the group of each row, skipping NaN."""

import numpy as np


def sum_by(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(group, column), for groups numbered 0, 1, ..."""
    sums = np.zeros((group.max() + 1, values.shape[1]))
    np.add.at(sums, group, np.where(np.isnan(values), 0, values))
    return sums


def count_by(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    return sum_by(group, ~np.isnan(values))


def mean_by(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """NaN for a group without a value."""
    with np.errstate(invalid="ignore"):
        return sum_by(group, values) / count_by(group, values)
