"""Friedman's confidence: the share of learned networks that hold an edge."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

SOLID, HIDDEN = 0.8, 0.05  # the paper trusts edges from the first, and draws none up to the second


def edge_table(adjacent: np.ndarray, arrows: np.ndarray, names: Sequence[str]) -> pd.DataFrame:
    """One row for each pair that any network joins, the most confident first.

    `adjacent` and `arrows` are (node, node) shares of the networks. `direction_confidence` is the
    share of source -> target among the networks that join the pair, where an undirected edge
    counts half (as in bnlearn). An edge is `directed` if most of them direct it that way, unless
    it is the least confident edge of a cycle.
    """
    directed = arrows > adjacent / 2 + 1e-12
    directed &= ~weakest_of_a_cycle(adjacent * directed)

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


def share_error(share: ArrayLike, networks: int) -> np.ndarray:
    """The standard error of a share of independent networks. It is not zero at 0 or 1."""
    inner = (np.multiply(share, networks) + 1) / (networks + 2)
    return np.sqrt(inner * (1 - inner) / networks)


def weakest_of_a_cycle(weights: np.ndarray) -> np.ndarray:
    """(node, node): the arrows whose head leads back to their tail by arrows no weaker.

    Floyd and Warshall's algorithm finds, for all pairs, the path with the strongest weakest link.
    """
    best = weights.copy()
    for via in np.flatnonzero(weights.any(axis=0) & weights.any(axis=1)):
        starts = np.flatnonzero(best[:, via])
        best[starts] = np.maximum(best[starts], np.minimum(best[starts, via, None], best[via]))
    return (weights > 0) & (weights <= best.T)


def estimated_threshold(adjacent: np.ndarray) -> float:
    """The least confidence that counts as an edge, by Scutari and Nagarajan (2013).

    Ideally every confidence is 0 or 1, so that their distribution function is flat at the share
    of non-edges. The flat line nearest to the real function F in the L1 norm is its median over
    [0, 1], which is F(1/2) because F never falls. So the pairs above 1/2 are the edges.
    Source: Artificial Intelligence in Medicine 57:207.
    """
    return float(adjacent.min(where=adjacent > 0.5, initial=1.0))
