"""Compilation with numba, cached on disk for as long as the sources stay the same."""

import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit


def compiled(function: Callable, **options: Any) -> Callable:
    """Like njit(cache=True), which by itself overlooks edits to callees in other files."""
    neighbours = sorted(Path(inspect.getfile(function)).parent.glob("*.py"))
    stamp = zlib.crc32(b"".join(file.read_bytes() for file in neighbours))
    function.__qualname__ += f"_{stamp:08x}"  # numba names its cache files after this
    return njit(cache=True, nogil=True, **options)(function)
