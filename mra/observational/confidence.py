"""Friedman's confidence: the share of learned networks that hold an edge."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

SOLID, HIDDEN = 0.8, 0.05  # the paper trusts edges from the first, and draws none up to the second


def edge_table(
    adjacent: np.ndarray, arrows: np.ndarray, names: Sequence[str], threshold: float = SOLID
) -> pd.DataFrame:
    """One row for each pair that any network joins, the most confident first.

    `adjacent` and `arrows` are (node, node) shares of the networks. `direction_confidence` is the
    share of source -> target among the networks that join the pair, where an undirected edge
    counts half (as in bnlearn). An edge is `directed` if most of them direct it that way, unless
    that closes a cycle: an edge below `threshold` then yields to those that reach it.
    """
    directed = arrows > adjacent / 2 + 1e-12
    directed &= ~on_cycle(directed & (adjacent >= threshold))
    directed &= ~(on_cycle(directed) & (adjacent < threshold))

    rank = np.argsort(np.argsort(list(names)))
    leads = (arrows > arrows.T) | ((arrows == arrows.T) & (rank[:, None] < rank))
    source, target = np.nonzero((adjacent > 0) & leads)
    order = np.lexsort((rank[target], rank[source], -adjacent[source, target]))
    source, target = source[order], target[order]
    confidence = adjacent[source, target]
    lead = (arrows - arrows.T)[source, target] / confidence
    return pd.DataFrame(
        {
            "source": np.array(names)[source],
            "target": np.array(names)[target],
            "directed": directed[source, target],
            "confidence": confidence,
            "direction_confidence": (0.5 + lead / 2).round(12),
        }
    )


def on_cycle(arrows: np.ndarray) -> np.ndarray:
    """(node, node): the arrows whose head leads back to their tail (Warshall's algorithm)."""
    reaches = arrows.copy()
    for via in np.flatnonzero(arrows.any(axis=0) & arrows.any(axis=1)):
        reaches[reaches[:, via]] |= reaches[via]
    return arrows & reaches.T


def estimated_threshold(adjacent: np.ndarray) -> float:
    """The least confidence that counts as an edge, by Scutari and Nagarajan (2013).

    Ideally every confidence is 0 or 1, so that their distribution function is flat at the share
    of non-edges. The flat line nearest to the real function F in the L1 norm is its median over
    [0, 1], which is F(1/2) because F never falls. So the pairs above 1/2 are the edges.
    Source: Artificial Intelligence in Medicine 57:207.
    """
    return float(adjacent.min(where=adjacent > 0.5, initial=1.0))
