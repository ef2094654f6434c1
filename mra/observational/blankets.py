"""Step 1: each node's Markov blanket, the nodes that make all others irrelevant to it.

Grow-Shrink: Margaritis (2003), PhD thesis, Carnegie Mellon University.
IAMB: Tsamardinos, Aliferis and Statnikov (2003), FLAIRS 16:376.
"""

import numpy as np
from numba.extending import register_jitable

from mra.observational.independence import (
    GROW,
    NO_VARIANCE,
    SHRINK,
    hold_fixed,
    partial,
    record,
    submatrix,
)
from mra.stats.compiled import compiled

MAX_BLANKET = 100


@compiled
def find_blankets(
    correlations: np.ndarray,
    queues: np.ndarray,
    critical: np.ndarray,
    iamb: bool,
    log: np.ndarray,
    blankets: np.ndarray,
) -> None:
    """Set blankets[network, x, y] where y is in the blanket of x.

    queues[network, x] lists the nodes in the order in which x tries them.
    """
    nodes = correlations.shape[1]
    factor = np.empty((MAX_BLANKET + 1, nodes))
    members = np.empty(nodes + 1, np.int64)
    for network in range(len(correlations)):
        matrix = correlations[network]
        for x in range(nodes):
            blanket = blankets[network, x]
            size = grow(
                matrix, x, queues[network, x], critical, iamb, log, factor, members, blanket
            )
            shrink(matrix, x, size, critical, iamb, log, factor, members, blanket)


@register_jitable
def grow(
    matrix: np.ndarray,
    x: int,
    queue: np.ndarray,
    critical: np.ndarray,
    iamb: bool,
    log: np.ndarray,
    factor: np.ndarray,
    members: np.ndarray,
    blanket: np.ndarray,
) -> int:
    """Admit nodes that depend on x given the members so far, and return their number.

    Grow-Shrink admits the first such node in the queue, IAMB the most dependent one.
    """
    for size in range(MAX_BLANKET):
        best, strongest = -1, critical[size]
        for i in range(len(queue)):
            y = queue[i]
            if y == x or blanket[y]:
                continue
            r = partial(matrix, factor, size, x, y)
            record(log, GROW, x, y, members, size, r)
            if abs(r) > strongest:
                best, strongest = y, abs(r)
                if not iamb:
                    break
        if best < 0:
            return size
        hold_fixed(matrix, factor, size, best)
        members[size], blanket[best] = best, True
    return MAX_BLANKET


@register_jitable
def shrink(
    matrix: np.ndarray,
    x: int,
    size: int,
    critical: np.ndarray,
    iamb: bool,
    log: np.ndarray,
    factor: np.ndarray,
    members: np.ndarray,
    blanket: np.ndarray,
) -> None:
    """Drop the members that later ones made redundant, oldest first.

    Grow-Shrink starts over after each removal. IAMB makes one pass and spares its last member.
    The inverse of the correlation matrix holds every test "given all other members", and
    holding a node fixed in that inverse takes it out of the set.
    """
    members[size] = x
    precision = submatrix(matrix, members, size + 1)
    invert(precision)
    others = np.empty(size, np.int64)
    dropped = i = 0
    while i < (size - 1 if iamb else size):
        y = members[i]
        if blanket[y]:
            depth = 0
            for j in range(size):
                if j != i and blanket[members[j]]:
                    others[depth] = members[j]
                    depth += 1
            r = -partial(precision, factor, dropped, size, i)
            record(log, SHRINK, x, y, others, depth, r)
            if abs(r) <= critical[depth]:
                hold_fixed(precision, factor, dropped, i)
                blanket[y] = False
                dropped += 1
                if not iamb:
                    i = -1
        i += 1


@register_jitable
def invert(matrix: np.ndarray) -> None:
    """Gauss-Jordan in place. Unlike LAPACK it survives a resample whose columns are collinear."""
    size = len(matrix)
    for k in range(size):
        scale = 1 / (matrix[k, k] if matrix[k, k] > NO_VARIANCE else NO_VARIANCE)
        matrix[k, k] = 1.0
        for j in range(size):
            matrix[k, j] *= scale
        for i in range(size):
            if i != k:
                weight, matrix[i, k] = matrix[i, k], 0.0
                for j in range(size):
                    matrix[i, j] -= weight * matrix[k, j]
