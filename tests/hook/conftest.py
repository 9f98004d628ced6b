import pytest

from hardwon.worker import control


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
        from hardwon.core import config

        request.getfixturevalue("worker")
        control.start(config.load())
    return request.param
