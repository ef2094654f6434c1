"""The exact t-test of a partial correlation, which is all that the learners ask of the data.

With k nodes held fixed, t = r sqrt(df / (1 - r^2)) has df = rows - 2 - k degrees of freedom.
Since t grows with |r|, a test is one comparison of |r| with a critical value for that k.

The functions marked `register_jitable` are plain Python that numba compiles into their callers.
"""

import numpy as np
from numba.extending import register_jitable
from numpy.typing import ArrayLike
from scipy.special import betainc, betainccinv

NO_VARIANCE = 1e-10  # a node with less of its variance left is determined by the fixed nodes
STEPS = ("grow", "shrink", "neighbours", "v-structures")
GROW, SHRINK, NEIGHBOURS, V_STRUCTURES = range(4)


def p_value(r: ArrayLike, rows: ArrayLike, fixed: ArrayLike = 0) -> np.ndarray:
    """Two-sided p-value of a correlation `r` with `fixed` other nodes held fixed."""
    return betainc((np.subtract(rows, fixed) - 2) / 2, 0.5, 1 - np.square(r))


def critical_correlation(alpha: float, rows: ArrayLike, fixed: ArrayLike = 0) -> np.ndarray:
    """The smallest |r| that is significant; infinite when no degree of freedom is left."""
    freedom = np.subtract(rows, fixed) - 2
    return np.where(freedom > 0, np.sqrt(betainccinv(0.5, freedom / 2, alpha)), np.inf)


@register_jitable
def hold_fixed(matrix: np.ndarray, factor: np.ndarray, depth: int, node: int) -> None:
    """Add `node` to the `depth` nodes that are already held fixed.

    Row d of `factor` is what the d-th fixed node explains of every node, beyond the rows above
    (a Cholesky factor). Tests that share their first fixed nodes therefore share that work.
    """
    size = len(matrix)
    for j in range(size):
        factor[depth, j] = matrix[node, j]
    for d in range(depth):
        weight = factor[d, node]
        for j in range(size):
            factor[depth, j] -= weight * factor[d, j]
    left = factor[depth, node]
    scale = 1 / np.sqrt(left) if left > NO_VARIANCE else 0.0
    for j in range(size):
        factor[depth, j] *= scale


@register_jitable
def partial(matrix: np.ndarray, factor: np.ndarray, depth: int, x: int, y: int) -> float:
    """The correlation of x and y that the first `depth` fixed nodes leave unexplained."""
    xx, xy, yy = matrix[x, x], matrix[x, y], matrix[y, y]
    for d in range(depth):
        xx -= factor[d, x] * factor[d, x]
        xy -= factor[d, x] * factor[d, y]
        yy -= factor[d, y] * factor[d, y]
    return xy / np.sqrt(xx * yy) if xx > NO_VARIANCE and yy > NO_VARIANCE else 0.0


@register_jitable
def submatrix(matrix: np.ndarray, nodes: np.ndarray, size: int) -> np.ndarray:
    """The rows and columns of the first `size` of `nodes`."""
    result = np.empty((size, size))
    for i in range(size):
        for j in range(size):
            result[i, j] = matrix[nodes[i], nodes[j]]
    return result


@register_jitable
def record(
    log: np.ndarray, step: int, x: int, y: int, fixed: np.ndarray, depth: int, r: float
) -> None:
    """Count a test in log[0, 0] and, while rows are left, keep it: step, x, y, r, fixed nodes."""
    log[0, 0] += 1
    if log[0, 0] < len(log):
        row = int(log[0, 0])
        log[row, 0], log[row, 1], log[row, 2], log[row, 3] = step, x, y, r
        for d in range(depth):
            log[row, 4 + fixed[d]] = 1
