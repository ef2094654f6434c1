import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def command():
    """Runs `mra` as a user would, in a process of its own."""

    def run(*arguments, cwd=ROOT, succeeds=True, **environment):
        line = [sys.executable, "-m", "mra", *map(str, arguments)]
        env = os.environ | environment
        done = subprocess.run(line, cwd=cwd, env=env, capture_output=True, encoding="utf-8")
        assert (done.returncode == 0) == succeeds, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
