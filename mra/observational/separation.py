"""Steps 2 and 3: neighbours and v-structures, both by a search for a separating set.

A blanket holds a node's neighbours, but also the other parents of its children. Some subset of
the blanket makes such a pair independent; no subset does that to true neighbours.
"""

import numpy as np
from numba.extending import register_jitable

from mra.observational.independence import (
    NEIGHBOURS,
    V_STRUCTURES,
    hold_fixed,
    partial,
    record,
    submatrix,
)
from mra.stats.compiled import compiled

MAX_SUBSETS = 4096  # per search: every subset of 12 nodes, or the smaller subsets of more
MAX_TESTS = 100_000_000  # per network


@compiled
def find_edges(
    correlations: np.ndarray,
    blankets: np.ndarray,
    critical: np.ndarray,
    log: np.ndarray,
    adjacent: np.ndarray,
    arrows: np.ndarray,
) -> int:
    """Fill `adjacent`, and set arrows[network, x, z] for each v-structure x -> z <- y.

    All are (network, node, node), and `blankets` is symmetric. Returns the number of searches
    that were cut short at MAX_SUBSETS, or -1 if a network needs more than MAX_TESTS tests.
    """
    nodes = correlations.shape[1]
    sizes, around = np.empty(nodes, np.int64), np.empty(nodes, np.int64)
    for network in range(len(correlations)):
        matrix, blanket, edges = correlations[network], blankets[network], adjacent[network]
        limit = log[0, 0] + MAX_TESTS
        for x in range(nodes):
            sizes[x] = members_of(blanket[x], around)

        for x in range(nodes):
            for y in range(x + 1, nodes):
                if blanket[x, y]:
                    # Two nodes that have only each other are not tested again, as in bnlearn.
                    edges[x, y] = edges[y, x] = sizes[x] + sizes[y] == 2 or not separable(
                        matrix, blanket, sizes, x, y, -1, critical, log
                    )
            if log[0, 0] > limit:
                return -1

        for z in range(nodes):
            degree = members_of(edges[z], around)
            for i in range(degree):
                for j in range(i + 1, degree):
                    x, y = around[i], around[j]
                    if not (
                        edges[x, y] or separable(matrix, blanket, sizes, x, y, z, critical, log)
                    ):
                        arrows[network, x, z] = arrows[network, y, z] = True
                if log[0, 0] > limit:
                    return -1
    return int(log[0, 1])


@register_jitable
def members_of(mask: np.ndarray, members: np.ndarray) -> int:
    """Write the positions that `mask` marks into `members`, and return their number."""
    count = 0
    for node in range(len(mask)):
        if mask[node]:
            members[count] = node
            count += 1
    return count


@register_jitable
def separable(
    matrix: np.ndarray,
    blanket: np.ndarray,
    sizes: np.ndarray,
    x: int,
    y: int,
    z: int,
    critical: np.ndarray,
    log: np.ndarray,
) -> bool:
    """Whether z (-1 for none) and a subset of the smaller blanket make x and y independent.

    Of two different blankets of one size both are searched, so that neither node is preferred.
    """
    pool = np.empty(sizes[x] + sizes[y] + 3, np.int64)
    pool[0], pool[1], pool[2] = x, y, z
    for side in range(2):
        own, other = pool[side], pool[1 - side]
        if sizes[own] > sizes[other]:
            continue
        size, differs = (2 if z < 0 else 3), False
        for node in range(len(matrix)):
            if blanket[own, node] and node != other and node != z:
                pool[size] = node
                size += 1
                differs |= not blanket[other, node]
        searched = side == 1 and sizes[x] == sizes[y] and not differs
        if not searched and search(matrix, pool, size, 0 if z < 0 else 1, critical, log):
            return True
    return False


@register_jitable
def search(
    whole: np.ndarray,
    pool: np.ndarray,
    size: int,
    always: int,
    critical: np.ndarray,
    log: np.ndarray,
) -> bool:
    """Test pool[0] against pool[1] given subsets of the rest, smallest first.

    Every subset includes pool[2] if `always` is 1. Returns at the first independence.
    """
    matrix, factor = submatrix(whole, pool, size), np.empty((size, size))
    chosen, fixed = np.empty(size, np.int64), np.empty(size, np.int64)
    step = V_STRUCTURES if always else NEIGHBOURS
    subsets, total = 1, 0
    for depth in range(always, size - 1):
        total += subsets
        if total > MAX_SUBSETS:
            log[0, 1] += 1
            break
        changed, chosen[0] = 0, 2
        while True:
            for d in range(changed, depth):
                if d > changed:
                    chosen[d] = chosen[d - 1] + 1
                fixed[d] = pool[chosen[d]]
                hold_fixed(matrix, factor, d, chosen[d])
            r = partial(matrix, factor, depth, 0, 1)
            record(log, step, pool[0], pool[1], fixed, depth, r)
            if abs(r) <= critical[depth]:
                return True
            # The next subset, like an odometer: advance the last position that has room.
            changed = depth - 1
            while changed >= always and chosen[changed] == size - depth + changed:
                changed -= 1
            if changed < always:
                break
            chosen[changed] += 1
        subsets = subsets * (size - 2 - depth) // (depth - always + 1)
    return False
