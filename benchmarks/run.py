"""Time every public function and command, beside its peers, and print a Markdown table.

    uv run --group benchmark python benchmarks/run.py [TOPIC ...] [--only WORDS]

The R peers need `Rscript` on PATH with bnlearn and robustbase, as from
`conda create -n peers -c conda-forge r-bnlearn r-robustbase`. A missing peer is named and skipped.
"""

import argparse
import contextlib
import importlib
import threading
import time
from collections.abc import Callable
from pathlib import Path

import psutil
from timing import Case, Seconds, Unavailable, best_time

TOPICS = sorted(
    path.stem.removeprefix("speed_") for path in Path(__file__).parent.glob("speed_*.py")
)


def resident_bytes() -> int:
    """Of this process and everything that it has started."""
    total = 0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def watched(job: Callable[[], object]) -> tuple[float, float]:
    """One run's seconds, and the most memory in MB that it added."""
    samples, done = [resident_bytes()], threading.Event()

    def sample() -> None:
        while not done.wait(0.05):
            samples.append(resident_bytes())

    threading.Thread(target=sample, daemon=True).start()
    start = time.perf_counter()
    try:
        result = job()
        seconds = result if isinstance(result, Seconds) else time.perf_counter() - start
        samples.append(resident_bytes())
    finally:
        done.set()
    return seconds, (max(samples) - samples[0]) / 1e6


def shown(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def row(case: Case) -> str:
    seconds, memory = watched(case.ours)
    if case.warm_up and seconds < 20:
        seconds = best_time(case.ours)
    peers = []
    for name, peer in case.peers.items():
        try:
            theirs = best_time(peer)
            ratio = float(f"{theirs / seconds:.3g}")
            peers.append(f"{name}: {shown(theirs)} (**{ratio:,g}×**)")
        except Unavailable as reason:
            peers.append(f"{name}: skipped, {reason}")
    return f"| {case.job} | {shown(seconds)} | {memory:,.0f} | {'; '.join(peers)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(TOPICS))
    parser.add_argument("--only", default="", help="only the jobs whose name holds these words")
    options = parser.parse_args()
    for topic in options.topics or TOPICS:
        print(f"\n### {topic.capitalize()}\n\n| Job | Time | MB | Peers |\n|:--|--:|--:|:--|")
        for case in importlib.import_module(f"speed_{topic}").cases():
            if options.only in case.job:
                print(row(case), flush=True)


if __name__ == "__main__":
    main()
