"""The paper's three motifs on the nodes x, y and z, and what can be learned of them."""

import numpy as np

from mra.errors import InputError, check_choice, check_number
from mra.observational.correlation import correlation, partial_correlation
from mra.observational.linear import LinearNetwork

NODES = ("x", "y", "z")
MOTIFS = {  # (target, source)
    "common effect": np.array([[0, 0, 0], [0, 0, 0], [1, 1, 0]], dtype=bool),
    "three-chain": np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], dtype=bool),
    "feed-forward loop": np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0]], dtype=bool),
}
PAIRS = np.triu_indices(3, 1)  # xy, xz, yz
DEPENDENCIES = ("xy", "xz", "yz", "xy|z", "xz|y", "yz|x")
MAX_NOISE, MAX_COUPLING = 1_000_000, 10


def motif(name: str, g1: float = 1, g2: float = 1, coupling: float = 0.5) -> LinearNetwork:
    """The noise has standard deviation 1 at x, `g1` at y and `g2` at z."""
    check_choice("motif", name, MOTIFS)
    for level in (g1, g2):
        check_number("A noise level", level, 0.001, MAX_NOISE)
    check_number("coupling", coupling, -MAX_COUPLING, MAX_COUPLING)
    if coupling == 0:
        raise InputError("A coupling of 0 leaves no motif. The paper uses 0.5.")
    return LinearNetwork(coupling * MOTIFS[name], np.array([1.0, g1, g2]))


def noise_settings(large: float) -> dict[str, tuple[float, float]]:
    """The paper's three choices of (g1, g2), in the order of its panels."""
    return {"equal noise": (1, 1), "noisy z": (1, large), "noisy y": (large, 1)}


def dependencies(covariances: np.ndarray) -> np.ndarray:
    """(..., 3, 3) -> (..., 6): three correlations and three partial ones, as in DEPENDENCIES."""
    both = correlation(covariances), partial_correlation(covariances)
    return np.concatenate([matrix[..., *PAIRS] for matrix in both], axis=-1)


def limits(name: str, noisy: str, coupling: float = 0.5, other: float = 1) -> np.ndarray:
    """The paper's Table 1: DEPENDENCIES as the noise at node `noisy` grows without bound.

    `other` is the noise level that stays finite.
    """
    check_choice("motif", name, MOTIFS)
    check_choice("noisy node", noisy, ["y", "z"])
    left, sign = coupling / np.hypot(coupling, other), np.sign(coupling)
    if noisy == "z":
        xy = 0 if name == "common effect" else left
        return np.array([xy, 0, 0, xy, 0, 0])
    xz = 0 if name == "three-chain" else left
    return np.array([0, 0, sign, -sign * xz + 0.0, xz, sign])


def equivalence_class(edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(..., target, source) on three nodes -> the `adjacent` and `arrows` that data can show.

    Only a v-structure, two parents without an edge between them, shows its directions.
    """
    adjacent = edges | edges.mT
    two_parents = edges.sum(axis=-1, keepdims=True) == 2
    unshielded = edges.sum(axis=(-1, -2), keepdims=True) == 2
    return adjacent, (edges & two_parents & unshielded).mT


def recovers(truth: str | np.ndarray, adjacent: np.ndarray, arrows: np.ndarray) -> np.ndarray:
    """(network,): whether each learned network is exactly the equivalence class of `truth`.

    That is a motif's name, or any (target, source) edges.
    """
    true_adjacent, true_arrows = equivalence_class(
        MOTIFS[truth] if isinstance(truth, str) else truth
    )
    return ((adjacent == true_adjacent) & (arrows == true_arrows)).all(axis=(-1, -2))
