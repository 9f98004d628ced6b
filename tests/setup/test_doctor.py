import json
import os
import shutil

import pytest

import hardwon as api
from hardwon.core import diagnostics
from hardwon.setup import launcher
from hardwon.told.queries import RecallQueries
from tests.support import outside
from tests.support.commands import hardwon, hardwon_json
from tests.support.logs import SAMPLES, write

pytestmark = pytest.mark.usefixtures("no_agent_on_path")


@pytest.fixture
def ours(home, claude_settings):
    """Hardwon's home, with Claude Code set up."""
    with api.open() as memory:
        memory.setup()
    return home / "hardwon"


def findings(status):
    with api.open() as memory:
        checks = memory.doctor().checks
    return {check.name: f"{check.detail} {check.mend}" for check in checks if check.status == status}


@pytest.mark.parametrize("worker", ["off", "on"])
def test_a_healthy_install_passes_and_the_probes_leave_nothing(database, home, monkeypatch, worker):
    monkeypatch.setenv("HARDWON_HOME", str(home / "Zoë's memory"))
    monkeypatch.setenv("HARDWON_WORKER", worker)
    with api.open() as memory:
        memory.setup(["claude-code", "codex"])
        memory.remember("Run hardwon doctor before a probe launch", kind="rule")
        before = memory.stats(all_projects=True)
        try:
            if worker == "on":
                memory.start_worker()
            found = {check["name"]: check["status"] for check in hardwon_json("doctor")["checks"]}
        finally:
            memory.stop_worker()
        assert found.pop("Codex: trust") == "warning"
        assert {"store", "spool", "launcher", "Claude Code: hook", "Codex: hook"} <= set(found)
        assert set(found.values()) == {"ok"}
        assert memory.stats(all_projects=True) == before
        assert RecallQueries(memory.store).latest(None) == []
        assert [*memory.config.home.glob("sessions/*"), *memory.config.home.glob("doctor*")] == []


def test_a_launcher_that_runs_and_stores_nothing_is_caught(ours):
    (ours / "bin/hardwon-hook").write_bytes(launcher.script(ours, client=ours / "deleted.py"))
    assert "never reached the store" in findings("broken")["Claude Code: hook"]
    hardwon("setup", "--yes")
    assert findings("broken") == {}


def test_a_deleted_home_is_broken(ours):
    shutil.rmtree(ours)
    assert "hardwon setup" in findings("broken")["launcher"]


def test_hooks_that_lead_to_another_home_are_not_run(ours, home, monkeypatch):
    monkeypatch.setenv("HARDWON_HOME", str(home / "other"))
    assert "another home" in findings("broken")["Claude Code: hook"]
    assert not (ours / "sessions").exists()


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("file", "check", "cause"),
    [
        ("hardwon/config.toml", "settings", "not valid TOML"),
        ("hardwon/hardwon.db", "store", "doctor --repair"),
        ("hardwon/spool", "spool", "cannot write"),
        (".claude/settings.json", "Claude Code: settings", "line 1"),
    ],
)
def test_a_corrupt_part_is_named_and_the_rest_is_still_examined(ours, home, file, check, cause):
    (home / file).write_text("garbage " * 1000)
    result = hardwon_json("doctor", code=1)
    broken = {one["name"]: one["detail"] for one in result["checks"] if one["status"] == "broken"}
    assert cause in broken[check]
    assert check in result["error"]["message"]
    assert result["checks"][-1]["name"] in ("launcher", "MCP server", "agents")


def test_a_missing_or_disabled_hook_is_broken(ours, claude_settings):
    settings = json.loads(claude_settings.read_text())
    write(claude_settings, settings | {"disableAllHooks": True})
    assert "Remove disableAllHooks" in hardwon("doctor", code=1).stdout
    del settings["hooks"]["Stop"]
    write(claude_settings, settings)
    assert "on Stop" in findings("broken")["Claude Code: settings"]


@pytest.mark.sqlite
def test_degraded_modes_warn_and_do_not_fail(ours, codex_hooks, monkeypatch):
    (ours / "hook.log").write_text("2020-01-01T00:00:00Z long ago\n")
    diagnostics.report(ours, "codex Stop", ValueError("no such thing"))
    write(ours / "spool/1-1-1.events", {"format": 99})
    ours.chmod(0o755)
    (ours / "hardwon.db").chmod(0o644)
    monkeypatch.setenv("HARDWON_EMBEDDINGS", "local")
    warnings = findings("warning")
    assert "1 in the last day" in warnings["hook errors"]
    assert "no such thing" in warnings["hook errors"]
    assert "upgrade" in warnings["backlog"]
    assert "hardwon.db" in warnings["home"]
    assert "HARDWON_EMBEDDINGS" in warnings["settings"]
    assert "by words" in warnings["embeddings"]
    assert "--agent codex" in warnings["Codex: settings"]
    hardwon("doctor")


def test_the_model_is_proved_by_using_it(monkeypatch):
    monkeypatch.setenv("HARDWON_EMBEDDINGS", "local")
    monkeypatch.setenv("HARDWON_EMBEDDINGS_MODEL", outside.setting("HARDWON_TEST_MODEL", "the embedding model"))
    assert "answers" in findings("ok")["embeddings"]


def test_logs_that_never_came_in_or_cannot_be_read_are_noticed(ours, home):
    log = write(home / ".claude/projects/shop/old.jsonl", (SAMPLES / "claude-code/session.jsonl").read_bytes())
    os.utime(log, (1e9, 1e9))
    assert "hardwon import" in findings("warning")["Claude Code: logs"]
    hardwon("import")
    assert "Claude Code: logs" in findings("ok")
    write(log.with_name("new.jsonl"), [{"format": 2, "said": "hello"}])
    assert "new.jsonl" in findings("warning")["Claude Code: logs"]
