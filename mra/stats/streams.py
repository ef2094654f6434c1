"""Random streams that depend on what is simulated, never on the order of the work."""

import hashlib
from numbers import Real
from typing import Any

import numpy as np

from mra.errors import check_number


def stream(seed: int, *key: Any) -> np.random.Generator:
    """The generator for one cell of a grid, named by its settings (numbers and strings)."""
    check_number("seed", seed, 0, whole=True)
    name = "/".join(repr(float(part)) if isinstance(part, Real) else str(part) for part in key)
    digest = int.from_bytes(hashlib.sha256(name.encode()).digest()[:16])
    return np.random.Generator(np.random.SFC64([int(seed), digest]))
