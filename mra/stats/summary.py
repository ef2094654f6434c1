"""Robust summaries of a Monte Carlo sample, and their errors."""

from collections.abc import Iterable

import numpy as np

from mra.stats.medcouple import tails_of_sorted

STATISTICS = ["median", "q25", "q75", "iqr", "lmc", "rmc"]


def describe(sample: np.ndarray) -> list[float]:
    """The STATISTICS of the finite values of a vector. Callers count the others."""
    ordered = np.sort(sample[np.isfinite(sample)])
    if ordered.size == 0:
        return [np.nan] * len(STATISTICS)
    below, share = np.divmod(np.array([0.5, 0.25, 0.75]) * (ordered.size - 1), 1)
    pair = ordered.take([below.astype(int), below.astype(int) + 1], mode="clip")
    median, q25, q75 = pair[0] + share * (pair[1] - pair[0])
    return [median, q25, q75, q75 - q25, *tails_of_sorted(ordered)]


def batch_slices(draws: int, batches: int) -> list[slice]:
    """All draws (batch 0), then `batches` disjoint parts of them (1, 2, ...)."""
    bounds = np.linspace(0, draws, batches + 1).astype(int)
    return [slice(0, draws), *map(slice, bounds[:-1], bounds[1:])]


def describe_columns(columns: Iterable[np.ndarray], batches: int = 0) -> dict[str, np.ndarray]:
    """Each of the STATISTICS as a (column, batch) array."""
    table = [
        [describe(column[part]) for part in batch_slices(len(column), batches)]
        for column in map(np.ascontiguousarray, columns)
    ]
    return dict(zip(STATISTICS, np.transpose(table, (2, 0, 1)), strict=True))
