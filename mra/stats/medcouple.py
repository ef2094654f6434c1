"""The medcouple (Brys, Hubert and Struyf 2004) and the tail weights built on it (2006)."""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from mra.errors import InputError


def medcouple(values: ArrayLike, axis: int = -1) -> np.ndarray:
    """A robust skewness from -1 to 1, exact, in O(n log n) time.

    It is the median of ((b - m) - (m - a)) / (b - a) over all a <= m <= b, m being the median.
    """
    return np.apply_along_axis(_of_sorted, -1, _sort(values, axis))[()]


def tail_weights(values: ArrayLike, axis: int = -1) -> tuple[np.ndarray, np.ndarray]:
    """Left and right medcouple: about 0.2 for a Gaussian and 0.5 for a Cauchy distribution."""
    both = np.apply_along_axis(tails_of_sorted, -1, _sort(values, axis))
    return both[..., 0][()], both[..., 1][()]


def _sort(values: ArrayLike, axis: int) -> np.ndarray:
    array = np.moveaxis(np.atleast_1d(np.asarray(values, dtype=float)), axis, -1)
    if array.size == 0 or not np.isfinite(array).all():
        raise InputError(
            "The medcouple needs at least one value, and no NaN or infinity. "
            "Keep the finite ones with values[np.isfinite(values)]."
        )
    return np.ascontiguousarray(np.sort(array))


def tails_of_sorted(ordered: np.ndarray) -> tuple[float, float]:
    """Left and right medcouple of a sorted, finite vector."""
    below, above = _sides(ordered)
    return -_of_sorted(below) + 0.0, _of_sorted(above)


def _sides(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values strictly below and strictly above the median."""
    if ordered.size == 0:
        return ordered, ordered
    median = _median(ordered)
    below = ordered[: ordered.searchsorted(median)]
    return below, ordered[ordered.searchsorted(median, side="right") :]


def _median(ordered: np.ndarray) -> float:
    return ordered[(ordered.size - 1) // 2] / 2 + ordered[ordered.size // 2] / 2


def _of_sorted(ordered: np.ndarray) -> float:
    below, above = _sides(ordered)
    if below.size + above.size == 0:
        return 0.0
    median = _median(ordered)
    down, up = median - below[::-1], above - median
    ties = ordered.size - down.size - up.size
    # Pairs with a value on the median give -1, 0 or +1; ranks are counted past the -1s.
    minus_ones = ties * down.size + ties * (ties - 1) // 2
    pairs = (down.size + ties) * (up.size + ties)
    middle = np.array([(pairs - 1) // 2, pairs // 2]) - minus_ones
    return float(_select(down, up, ties, middle).mean())


def _select(down: np.ndarray, up: np.ndarray, zeros: int, ranks: np.ndarray) -> np.ndarray:
    """The two kernel values at `ranks`, among all (up, down) pairs and some extra zeros."""
    total = down.size * up.size + zeros

    def one_by_one() -> np.ndarray:
        return np.array([_select(down, up, zeros, np.full(2, rank))[0] for rank in ranks])

    if ranks[1] < 0 or ranks[0] >= total:
        return np.full(2, -1.0 if ranks[1] < 0 else 1.0)
    if ranks[0] < 0 or ranks[1] >= total:
        return one_by_one()
    # Halve the range of kernel values until few enough pairs are left to list.
    low, high, passed, reached = -1.0, 1.0, 0, total
    while reached - passed > down.size + up.size + 4096:
        if high - low < 1e-15:
            return np.full(2, high)
        cut = (low + high) / 2
        count = _count_up_to(down, up, cut) + zeros * (cut >= 0)
        if count <= ranks[0]:
            low, passed = cut, count
        elif count > ranks[1]:
            high, reached = cut, count
        else:  # the cut fell between the two ranks
            return one_by_one()
    left = np.zeros(reached - passed)  # what no pair overwrites are the extra zeros
    _list_between(down, up, low, high, left)
    return np.sort(left)[ranks - passed]


@njit(inline="always")
def _at_most(down: float, up: float, cut: float) -> bool:
    """Whether (up - down) / (up + down) <= cut, without the division."""
    return up * (1 - cut) <= down * (1 + cut)


@njit(cache=True, nogil=True)
def _count_up_to(down: np.ndarray, up: np.ndarray, cut: float) -> int:
    """The kernel rises with `up` and falls with `down`, so one walk over both counts the pairs."""
    count = i = j = 0
    while i < down.size and j < up.size:
        inside = _at_most(down[i], up[j], cut)
        count += j * (1 - inside)  # arithmetic, since a branch here cannot be predicted
        i += 1 - inside
        j += inside
    return count + (down.size - i) * up.size


@njit(cache=True, nogil=True)
def _list_between(
    down: np.ndarray, up: np.ndarray, low: float, high: float, out: np.ndarray
) -> None:
    first = last = filled = 0
    for d in down:
        while first < up.size and _at_most(d, up[first], low):
            first += 1
        while last < up.size and _at_most(d, up[last], high):
            last += 1
        for u in up[first:last]:
            out[filled] = (u - d) / (u + d)
            filled += 1
