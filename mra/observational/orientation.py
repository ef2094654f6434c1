"""Step 4: the directions that follow from the v-structures (Meek 1995, UAI 11:403).

Tests err, so directions can contradict each other. Every round therefore collects all proposals
before it accepts any: an edge proposed both ways, or on a directed cycle, stays undirected for
good. No node comes first, and the result has no cycle.
"""

import numpy as np
from numba.extending import register_jitable

from mra.observational.separation import members_of
from mra.stats.compiled import compiled


@compiled
def orient(adjacent: np.ndarray, arrows: np.ndarray, conflicts: np.ndarray) -> None:
    """Turn the proposed `arrows` into final ones and mark `conflicts`; (network, node, node)."""
    nodes = adjacent.shape[1]
    around, queue = np.empty(nodes, np.int64), np.empty(nodes, np.int64)
    seen = np.empty(nodes, np.int64)
    found = np.empty(2 * nodes * nodes, np.int64)  # pairs of nodes, end to end
    for network in range(len(adjacent)):
        edges, arrow, conflict = adjacent[network], arrows[network], conflicts[network]
        count = 0
        for x in range(nodes):
            for y in range(nodes):
                if arrow[x, y]:
                    found[count], found[count + 1] = x, y
                    count += 2
        from_tests = True
        while count:
            for cycles in range(2):  # two-way edges go first, or they would count as paths
                for i in range(0, count, 2):
                    x, y = found[i], found[i + 1]
                    if arrow[y, x] or (cycles and leads_to(arrow, y, x, queue, seen)):
                        conflict[x, y] = conflict[y, x] = True
                for i in range(0, count, 2):
                    if conflict[found[i], found[i + 1]]:
                        arrow[found[i], found[i + 1]] = False
            if from_tests:  # a v-structure is one claim: half of it is no evidence
                for i in range(0, count, 2):
                    x, y = found[i], found[i + 1]
                    arrow[x, y] = arrow[x, y] and has_partner(edges, arrow, x, y)
            from_tests, count = False, 0
            for x in range(nodes):
                degree = members_of(edges[x], around)
                for i in range(degree):
                    y = around[i]
                    settled = arrow[x, y] or arrow[y, x] or conflict[x, y]
                    if not settled and is_forced(edges, arrow, x, y, around, degree):
                        found[count], found[count + 1] = x, y
                        count += 2
            for i in range(0, count, 2):
                arrow[found[i], found[i + 1]] = True


@register_jitable
def has_partner(edges: np.ndarray, arrow: np.ndarray, x: int, z: int) -> bool:
    """Whether x -> z is part of a v-structure x -> z <- y."""
    found = False
    for y in range(len(edges)):
        found |= arrow[y, z] and y != x and not edges[x, y]
    return found


@register_jitable
def is_forced(
    edges: np.ndarray, arrow: np.ndarray, x: int, y: int, around: np.ndarray, degree: int
) -> bool:
    """Whether y -> x would make a cycle or a v-structure that the tests did not find."""
    for i in range(degree):
        a = around[i]
        if arrow[a, x] and not edges[a, y]:  # a -> x - y
            return True
        if arrow[x, a] and arrow[a, y]:  # x -> a -> y
            return True
        if arrow[a, y] and not arrow[a, x]:  # x - a -> y <- b - x
            for j in range(i):
                b = around[j]
                if arrow[b, y] and not (arrow[b, x] or edges[a, b]):
                    return True
    return False


@register_jitable
def leads_to(arrow: np.ndarray, start: int, goal: int, queue: np.ndarray, seen: np.ndarray) -> bool:
    """Whether a directed path runs from `start` to `goal`."""
    for node in range(len(arrow)):
        seen[node] = node == start
    queue[0], waiting = start, 1
    while waiting and not seen[goal]:
        waiting -= 1
        x = queue[waiting]
        for y in range(len(arrow)):
            if arrow[x, y] and not seen[y]:
                queue[waiting], seen[y] = y, 1
                waiting += 1
    return seen[goal] == 1
