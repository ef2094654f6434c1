"""What a speed benchmark is made of. Each speed_*.py yields Cases; run.py times them."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field


class Seconds(float):
    """Returned by a job that timed itself, such as an R script that leaves out R's start-up."""


class Unavailable(Exception):
    """Raised by a peer that is not installed; the message says what to install."""


@dataclass(frozen=True)
class Case:
    """One job, by us and by its peers. Inputs are made beforehand, outside the timed calls."""

    job: str
    ours: Callable[[], object]
    peers: dict[str, Callable[[], object]] = field(default_factory=dict)
    warm_up: bool = True  # run ours once untimed, to leave out imports and compilation


def best_time(job: Callable[[], object], budget: float = 1.5) -> float:
    """The least wall time of up to seven runs; a job slower than the budget runs once."""
    times: list[float] = []
    began = time.perf_counter()
    while len(times) < 7 and time.perf_counter() - began < budget:
        start = time.perf_counter()
        result = job()
        times.append(result if isinstance(result, Seconds) else time.perf_counter() - start)
    return min(times)
