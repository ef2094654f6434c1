import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import mra

distributed = pytest.importorskip("distributed")
GRID = {"strength": [0.2, 0.5], "replicates": list(range(1, 13)), "draws": 30_000}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A real scheduler and two workers on loopback, started as a user would."""
    record = tmp_path_factory.mktemp("dask") / "scheduler.json"

    def start(role, *options):
        line = [sys.executable, "-m", "dask", role, "--host", "127.0.0.1", "--no-dashboard"]
        line += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", record, *options]
        return subprocess.Popen(line, cwd=record.parent, stderr=subprocess.DEVNULL)

    processes = [start("scheduler", "--port", "0")]
    processes += [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
    try:
        with distributed.Client(scheduler_file=str(record), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield json.loads(record.read_text())["address"], client, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def finished(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def test_a_chapter_sends_its_grids_to_the_cluster(cluster, command, tmp_path):
    address, client, _ = cluster
    before = sum(finished(client).values())
    for out, extra in [("local", []), ("dask", ["--scheduler", address])]:
        command("run", "replicates", "-p", "draws", 200, "--out", tmp_path / out, *extra)
    assert sum(finished(client).values()) >= before + 27
    local, remote = (
        (tmp_path / out / "replicates/grid.csv").read_text() for out in ["local", "dask"]
    )
    assert local == remote


def test_same_numbers_when_a_worker_dies_midway(cluster):
    address, client, worker = cluster
    model = mra.load_model("mapk")
    before = finished(client)
    with ThreadPoolExecutor() as pool:
        remote = pool.submit(mra.grid, model, scheduler=address, **GRID)
        while not remote.done() and any(n == before[w] for w, n in finished(client).items()):
            time.sleep(0.01)
        worker.kill()
        assert not remote.done()
        table = remote.result(timeout=120)
    pd.testing.assert_frame_equal(table, mra.grid(model, **GRID), check_exact=True)


def test_an_unreachable_scheduler_is_a_clear_error(command, tmp_path):
    with socket.socket() as reserved:  # ours, and not listening
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        done = command("run", "auc", "--scheduler", address, "--out", tmp_path, succeeds=False)
    assert f"No Dask scheduler answers at {address}" in done.stderr
    assert "Running" not in done.stderr
