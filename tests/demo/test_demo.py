import pytest

import hardwon as package
from tests.support.commands import hardwon_json


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary files").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def test_every_scene_shows_what_it_promises_and_nothing_is_left(home, temporary, monkeypatch):
    monkeypatch.setenv("HARDWON_DATABASE_URL", "postgresql:///none?host=/no/such/folder")  # the user's own store
    lines = hardwon_json("demo")["lines"]
    scenes = []
    for line in lines:
        if line["voice"] == "scene":
            scenes.append("")
        elif line["voice"] in ("to agent", "to you"):
            scenes[-1] += line["text"] + "\n"
    noted, amended, explained, stopped, carried_on, searched = scenes
    assert "--reject" in noted and "expire after 30 days" in noted
    assert amended.index("Standing") < amended.index("30 days") < amended.index("7 days") < amended.index("in place of")
    assert "The bank locks a card" in explained
    assert "Blocked, and not run: `git push origin +HEAD:main`" in stopped
    assert all(words in carried_on for words in ("expire after 7 days", "cut off", "refunds.py"))
    assert "30 days" not in carried_on and "the delay" not in carried_on
    assert "Answer: It loads the tax table" in searched and "days" not in searched
    assert [*home.iterdir(), *temporary.iterdir()] == []


def test_an_interrupted_demo_clears_up(temporary, monkeypatch):
    def interrupt(line):
        assert list(temporary.iterdir())
        raise KeyboardInterrupt

    monkeypatch.setattr("tempfile.tempdir", None)
    with pytest.raises(KeyboardInterrupt):
        package.open().demo(interrupt)
    assert list(temporary.iterdir()) == []
