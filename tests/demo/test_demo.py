import pytest

import hardwon as package
from tests.support.commands import hardwon_json


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary files").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def test_the_second_agent_knows_all_three_and_nothing_is_left(home, temporary, monkeypatch):
    monkeypatch.setenv("HARDWON_DATABASE_URL", "postgresql:///none?host=/no/such/folder")  # the user's own store
    lines = hardwon_json("demo")["lines"]
    brief, fix, block = [line["text"] for line in lines if (line["voice"], line["agent"]) == ("to agent", "Codex")]
    assert "always use pnpm" in brief
    assert "It worked after `pnpm prisma generate`" in fix
    assert "Blocked, and not run: `git push origin +HEAD:main`" in block
    assert [*home.iterdir(), *temporary.iterdir()] == []


def test_an_interrupted_demo_clears_up(temporary, monkeypatch):
    def interrupt(line):
        assert list(temporary.iterdir())
        raise KeyboardInterrupt

    monkeypatch.setattr("tempfile.tempdir", None)
    with pytest.raises(KeyboardInterrupt):
        package.open().demo(interrupt)
    assert list(temporary.iterdir()) == []
