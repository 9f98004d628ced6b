import json
import os
import pty
import shutil
import stat
import subprocess
from pathlib import Path

import pytest

import hardwon as api
from hardwon.agents.installer import PlannedEdit
from hardwon.core.errors import ConfigError
from hardwon.setup import edits
from tests.support.commands import BIN, hardwon, hardwon_json
from tests.support.logs import SAMPLES

pytestmark = pytest.mark.usefixtures("no_agent_on_path")

SETTINGS = b'\xef\xbb\xbf{\r\n\t"model": "opus",\r\n\t"hooks": { "Stop": [ ] }\r\n}'


def setup(*agents):
    with api.open() as memory:
        return memory.setup(agents)


def uninstall():
    with api.open() as memory:
        return memory.uninstall()


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_setup_connects_what_it_finds_imports_and_says_what_is_left(database, home, claude_settings, codex_hooks):
    (home / ".claude/projects/shop").mkdir(parents=True)
    shutil.copy(SAMPLES / "claude-code/session.jsonl", home / ".claude/projects/shop")
    said = hardwon("setup", "--yes").stdout
    for expected in ("~/.claude/settings.json", "Codex is now set up", "Imported 1 session", "type /hooks"):
        assert expected in said
    assert "trusted_hash" not in (home / ".codex/config.toml").read_text(), "trust is the user's to give"

    before = claude_settings.read_bytes(), codex_hooks.read_bytes()
    again = hardwon_json("setup")  # with nothing to change, there is nothing to ask
    assert [agent["edits"] for agent in again["changes"]["agents"]] == [[], []]
    assert (again["imported"]["sessions"], again["sessions"]) == (0, {"claude-code": 1})
    assert (claude_settings.read_bytes(), codex_hooks.read_bytes()) == before


def test_without_a_terminal_nothing_changes_until_yes_is_given(home, claude_settings):
    assert "hardwon setup --yes" in hardwon("setup", stdin="y\n", code=1).stderr
    assert files_in(home) == {}
    setup()
    before = files_in(home)
    assert hardwon_json("uninstall", code=1)["error"]["code"] == "not_confirmed"
    assert files_in(home) == before


@pytest.mark.parametrize(("typed", "agreed"), [(b"y\n", True), (b"\n", True), (b"n\n", False), (b"\x04", False)])
def test_on_a_terminal_it_asks(claude_settings, typed, agreed):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed)
    done = subprocess.run([BIN / "hardwon", "setup", "--json"], stdin=terminal, capture_output=True, timeout=120)
    os.close(keyboard), os.close(terminal)
    assert b"Go ahead?" in done.stderr
    assert ("error" not in json.loads(done.stdout), claude_settings.exists()) == (agreed, agreed)


def test_an_agent_is_detected_by_its_program_or_named(home):
    assert "No agent was found" in hardwon("setup", "--yes").stdout
    (home / "bin/codex").touch(0o700)
    assert [agent.agent for agent in setup().changes.agents] == ["codex"]
    assert [agent.agent for agent in setup("Claude-Code").changes.agents] == ["claude-code"]


def test_an_unknown_agent_changes_nothing(home):
    assert "claude-code, codex" in hardwon("setup", "--yes", "--agent", "codex", "--agent", "vim", code=1).stderr
    assert files_in(home) == {}


def test_one_broken_file_does_not_stop_the_other_agents(claude_settings, codex_hooks):
    claude_settings.write_text('{\n  "model": opus\n}')
    assert f"{claude_settings}, line 2" in hardwon_json("setup", "--yes", code=1)["error"]["message"]
    assert "hardwon-hook" in codex_hooks.read_text()
    assert f"{claude_settings}, line 2" in hardwon("uninstall", "--yes", code=1).stderr
    assert (claude_settings.read_text(), codex_hooks.exists()) == ('{\n  "model": opus\n}', False)


def test_a_read_only_file_is_left_alone(claude_settings):
    claude_settings.write_text("{}")
    claude_settings.chmod(0o444)
    assert "read-only" in setup().changes.agents[0].error
    assert claude_settings.read_text() == "{}"


def test_a_file_that_changed_since_it_was_read_is_not_overwritten(home, claude_settings):
    claude_settings.write_text('{"new": 1}')
    with pytest.raises(ConfigError, match="another program"):
        edits.install(home / "hardwon", PlannedEdit(claude_settings, b"{}", b'{"ours": 1}', ""), pristine=True)
    assert claude_settings.read_text() == '{"new": 1}'


@pytest.mark.parametrize("original", [SETTINGS, b"", b"{\n}\n", b'{"hooks": {}}', b'{"hooks": null}'])
def test_uninstall_gives_back_the_original_bytes_even_after_an_upgrade(claude_settings, monkeypatch, original):
    claude_settings.write_bytes(original)
    backup = Path(setup().changes.agents[0].edits[0].backup)
    assert (backup.read_bytes(), stat.S_IMODE(backup.stat().st_mode)) == (original, 0o600)
    monkeypatch.setattr("hardwon.agents.claude_code.install.TIMEOUTS", {"Notification": 5})
    assert setup().changes.agents[0].edits
    uninstall()
    assert claude_settings.read_bytes() == original


def test_uninstall_keeps_what_the_user_changed_meanwhile(claude_settings):
    claude_settings.write_bytes(b'{\n  "model": "opus"\n}\n')
    setup()
    claude_settings.write_bytes(claude_settings.read_bytes().replace(b"opus", b"sonnet"))
    uninstall()
    assert claude_settings.read_bytes() == b'{\n  "model": "sonnet"\n}\n'


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_a_linked_file_keeps_its_link_and_its_mode(home, claude_settings, link):
    dotfile = home / "dotfile.json"
    dotfile.write_bytes(SETTINGS)
    dotfile.chmod(0o664)
    link(claude_settings, dotfile)
    setup()
    assert b"hardwon-hook" in dotfile.read_bytes()
    uninstall()
    assert claude_settings.samefile(dotfile)
    assert (dotfile.read_bytes(), stat.S_IMODE(dotfile.stat().st_mode)) == (SETTINGS, 0o664)


def test_uninstall_removes_what_setup_made_stops_the_worker_and_keeps_the_memory(home, monkeypatch):
    monkeypatch.setenv("HARDWON_WORKER", "on")
    setup("codex")
    hardwon("remember", "Tabs in Makefiles", "--global")
    hardwon("worker", "start")
    try:
        assert str(home / "hardwon") in hardwon("uninstall", "--yes").stdout
        assert not hardwon_json("worker", "status")["running"]
    finally:
        hardwon("worker", "stop")
    assert not (home / ".codex").exists()
    assert not (home / "hardwon/bin/hardwon-hook").exists()
    assert "Tabs in Makefiles" in hardwon("list").stdout


def test_uninstall_works_when_our_own_settings_are_broken(home, claude_settings):
    setup()
    (home / "hardwon/config.toml").write_text("not toml")
    hardwon("uninstall", "--yes")
    assert not claude_settings.exists()


def test_the_database_in_the_environment_is_saved_without_being_shown(postgres_url, home, monkeypatch):
    monkeypatch.setenv("HARDWON_DATABASE_URL", postgres_url + "&sslpassword=hunter2")
    done = hardwon("setup", "--own-database", "--yes")
    assert "save HARDWON_DATABASE_URL" in done.stdout
    assert "hunter2" not in done.stdout + done.stderr
    assert stat.S_IMODE((home / "hardwon/config.toml").stat().st_mode) == 0o600
    monkeypatch.delenv("HARDWON_DATABASE_URL")
    assert hardwon_json("stats")["store"].startswith("postgresql://")


def test_a_database_that_cannot_be_reached_is_not_saved(postgres_url, home, claude_settings, monkeypatch):
    monkeypatch.setenv("HARDWON_DATABASE_URL", postgres_url + "_missing")
    assert hardwon_json("setup", "--yes", code=1)["error"]["code"] == "store_unavailable"
    assert files_in(home) == {}


def test_without_its_model_setup_succeeds_and_names_the_degraded_mode(claude_settings, monkeypatch):
    monkeypatch.setenv("HARDWON_EMBEDDINGS", "local")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "not yet by meaning" in hardwon("setup", "--yes").stdout
    assert claude_settings.exists()


@pytest.mark.parametrize("agent", ["claude-code", "codex", "gemini", "cursor"])
def test_a_folder_made_for_several_files_goes_with_the_last(home, agent):
    hardwon("setup", "--yes", "--agent", agent)
    hardwon("uninstall", "--yes")
    assert list(home.glob(".*")) == []
