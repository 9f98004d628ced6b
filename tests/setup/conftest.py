import pytest


@pytest.fixture
def claude_settings(home):
    (home / ".claude").mkdir()
    return home / ".claude/settings.json"


@pytest.fixture
def codex_hooks(home):
    (home / ".codex").mkdir()
    return home / ".codex/hooks.json"


@pytest.fixture
def no_agent_on_path(home, monkeypatch):
    """This machine may have an agent installed, which set-up would detect."""
    (home / "bin").mkdir()
    monkeypatch.setenv("PATH", str(home / "bin"))
