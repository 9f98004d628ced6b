import sys

import pytest

from hardwon.core import config, interpreter
from hardwon.worker import control

# On a busy machine, a cold worker and a server can together miss a hook's deadline, which has tests of its own.
PATIENT_WORKER = """
from functools import partial
from hardwon.hook import worker
worker._Request = partial(worker._Request, patience=60)
worker.main()
"""


@pytest.fixture
def worker(home, monkeypatch):
    """Switches the worker on, and leaves none behind."""
    monkeypatch.setenv("HARDWON_WORKER", "on")
    yield
    control.stop(home / "hardwon")


@pytest.fixture(params=["in process", "worker"])
def path(request, database, home):
    """Runs the test once on each way to `handle`. Name it before `memory`."""
    if request.param == "worker":
        request.getfixturevalue("worker")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(interpreter, "running", lambda module: [sys.executable, "-I", "-c", PATIENT_WORKER])
            control.start(config.load())
    return request.param
