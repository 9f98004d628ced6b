import pytest

from hardwon.core.config import find_home
from hardwon.worker import control as worker
from tests.rig import clients
from tests.support.commands import git, hardwon

pytest.register_assert_rewrite("tests.e2e.plugin_story")


@pytest.fixture
def shop(project):
    """A repository with a failing test."""
    (project / "prices.py").write_text("def with_tax(net):\n    return net - net // 5\n")
    (project / "test_prices.py").write_text("from prices import with_tax\n\nassert with_tax(100) == 120\n")
    git(project, "add", ".")
    git(project, "commit", "-m", "Add prices")
    return project


@pytest.fixture(params=["on", pytest.param("off", marks=pytest.mark.full)], ids="worker {}".format)
def set_up(request, home, monkeypatch):
    """Sets agents up as a user would, Codex's review included, with the memory in its default place."""

    def set_up(*agents):
        hardwon("setup", "--yes", *(f"--agent={agent}" for agent in agents))
        if "codex" in agents:
            clients.trust_codex_hooks()

    monkeypatch.delenv("HARDWON_HOME")
    monkeypatch.delenv("HARDWON_NOTING")
    monkeypatch.setenv("HARDWON_WORKER", request.param)
    yield set_up
    worker.stop(find_home())
