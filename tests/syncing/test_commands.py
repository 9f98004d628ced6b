"""Two homes, through the installed command and hook."""

import time
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from hardwon.syncing.commands import sync
from tests.support import specimen, stores
from tests.support.commands import hardwon, hardwon_json
from tests.support.stories import Live

RULE, PUSH = "Never force-push to main.", "git push -f origin main"


@pytest.fixture
def on(tmp_path, monkeypatch, sqlite_template):
    """Moves to a machine, and gives its clone."""

    def move(name):
        if not (clone := tmp_path / name / "code" / "shop").exists():
            specimen.clone(clone)
            stores.copy_sqlite(sqlite_template, tmp_path / name / "home")
        monkeypatch.setenv("HARDWON_HOME", str(tmp_path / name / "home"))
        monkeypatch.setenv("HARDWON_MACHINE", name)
        monkeypatch.chdir(clone)
        return clone

    return move


def is_denied(clone):
    (live := Live(clone)).before("Bash", command=PUSH)
    return live.answer.get("hookSpecificOutput", {}).get("permissionDecision") == "deny"


def test_the_command_encrypts_reports_and_stops(on, shared):
    on("a")
    assert "hardwon sync FOLDER" in hardwon("sync", code=1).stderr
    hardwon("remember", RULE, "--kind", "rule")
    assert "It is encrypted" in hardwon("sync", shared, "--encrypt", stdin="tea horse battery\n").stdout
    clone = on("b")
    assert hardwon_json("sync", shared, code=1)["error"]["code"] == "needs_passphrase"
    assert "passphrase is wrong" in hardwon("sync", shared, "--encrypt", stdin="tea house", code=1).stderr
    assert hardwon_json("sync", shared / "hardwon-sync", "--encrypt", stdin="tea horse battery")["received"] == 1
    assert is_denied(clone)
    assert "hardwon-sync, encrypted, last at" in hardwon("status").stdout
    assert hardwon_json("sync", "--stop")["folder"] is None
    before = sorted(shared.rglob("*"))
    hardwon("remember", "Said after the stop.")
    assert sorted(shared.rglob("*")) == before and hardwon_json("status")["sync"] is None


def eventually(step):
    deadline = time.monotonic() + 90
    while not step():
        assert time.monotonic() < deadline


def test_hooks_sync_where_the_worker_is_off(on, shared):
    for name in "ba":
        clone = on(name)
        hardwon("sync", shared)
    (live := Live(clone)).asks("Where does the walrus live?")
    eventually(lambda: (live.says("By the sea."), list(shared.rglob("*.zst")))[1])
    hardwon("remember", RULE, "--kind", "rule")
    clone = on("b")
    eventually(lambda: (Live(clone).starts(), is_denied(clone))[1])
    assert "walrus" in hardwon("search", "walrus").stdout


@pytest.mark.full
def test_a_worker_that_was_running_already_syncs(on, shared, monkeypatch):
    clone = on("b")
    monkeypatch.setenv("HARDWON_WORKER", "on")
    hardwon("worker", "start")
    try:
        hardwon("sync", shared)
        on("a")
        hardwon("sync", shared)
        hardwon("remember", RULE, "--kind", "rule")
        on("b")
        eventually(lambda: time.sleep(0.5) or is_denied(clone))
        Live(clone).asks("Where does the walrus live?")
        on("a")
        eventually(lambda: time.sleep(1) or hardwon_json("search", "walrus")["hits"])
    finally:
        on("b")
        hardwon("worker", "stop")


@pytest.mark.parametrize(("typed", "outcome"), [("tea horse battery", "It is encrypted"), ("", "It is not encrypted")])
def test_a_person_is_asked_for_a_passphrase_before_anything_is_written(on, shared, monkeypatch, typed, outcome):
    on("a")
    monkeypatch.setattr("hardwon.syncing.commands.sys", SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True)))
    assert outcome in CliRunner().invoke(sync, [str(shared)], input=f"{typed}\n{typed}\n").stdout
