"""Covariances, correlations and partial correlations of many data sets at once."""

import numpy as np


def covariance(samples: np.ndarray) -> np.ndarray:
    """(..., row, node) -> (..., node, node), dividing by the number of rows.

    It takes one pass, so the values should lie around zero. A constant column gets exact zeros.
    """
    rows = samples.shape[-2]
    mean = np.ones(rows) @ samples / rows
    squares = samples.mT @ samples / rows
    result = squares - mean[..., :, None] * mean[..., None, :]
    varies = _diagonal(result) > 1e-12 * _diagonal(squares)
    return result * (varies[..., :, None] & varies[..., None, :])


def correlation(covariances: np.ndarray) -> np.ndarray:
    """(..., node, node). A node that does not vary is correlated with nothing."""
    spread = np.sqrt(_diagonal(covariances))
    spread[spread == 0] = 1
    result = covariances / spread[..., :, None] / spread[..., None, :]
    nodes = np.arange(result.shape[-1])
    result[..., nodes, nodes] = 1
    return result


def partial_correlation(covariances: np.ndarray) -> np.ndarray:
    """(..., node, node): each pair's correlation with all other nodes held fixed."""
    return 2 * np.eye(covariances.shape[-1]) - correlation(np.linalg.inv(covariances))


def _diagonal(matrices: np.ndarray) -> np.ndarray:
    return np.diagonal(matrices, axis1=-2, axis2=-1)
