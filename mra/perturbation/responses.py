"""The two steps of Modular Response Analysis: levels -> global -> local responses."""

import numpy as np

# Past this condition number, rounding error decides the answer.
SINGULAR = 1e12


def global_responses(perturbed: np.ndarray, control: np.ndarray) -> np.ndarray:
    """Step T1: the change of each level, relative to the mean of its two values."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return 2 * (perturbed - control) / (perturbed + control)


def local_from_global(responses: np.ndarray) -> np.ndarray:
    """Step T2: (..., node, experiment) -> (..., target, source); NaN where it is singular.

    Row i of r must give sum_j r_ij R_jk = 0 in every experiment k but its own. Row i of the
    inverse of R does just that, so it only needs scaling to r_ii = -1.
    """
    inverse = invert(responses)
    own = np.diagonal(inverse, axis1=-2, axis2=-1)
    usable = np.abs(own) * SINGULAR > np.einsum("...j->...", np.abs(inverse))
    return inverse / np.where(usable, -own, np.nan)[..., None] + 0.0


def invert(matrices: np.ndarray) -> np.ndarray:
    """Invert a stack of matrices. A singular one becomes NaN and spares the rest."""
    with np.errstate(all="ignore"):
        try:
            inverse = np.linalg.inv(matrices)
        except np.linalg.LinAlgError:
            broken = ~(np.abs(np.linalg.slogdet(matrices).sign) == 1)[..., None, None]
            inverse = np.linalg.inv(np.where(broken, np.eye(matrices.shape[-1]), matrices))
            inverse = np.where(broken, np.nan, inverse)
        size, inverse_size = (np.einsum("...ij,...ij->...", m, m) for m in (matrices, inverse))
        inverse[~(size * inverse_size < SINGULAR**2)] = np.nan
    return inverse
