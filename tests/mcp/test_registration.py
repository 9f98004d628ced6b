import json
import os
import tomllib

import pytest

import hardwon
from hardwon.agents.claude_code import mcp as claude_code
from hardwon.agents.codex import mcp as codex
from hardwon.agents.installer import InstallTarget
from hardwon.agents.settings.mcp import server_command
from hardwon.core.errors import ConfigError

LAYOUTS = [
    '# mine\nmodel = "x"  # why\n\n[mcp_servers.other]\ncommand = "other"\n\n[tui]\ntheme = "dark"\n# the end\n',
    '\ufeffmodel = "x"\r\n\r\n[tui]\r\n',
    'model = "no newline at the end"',
    "",
    "[mcp_servers]\n",
    'mcp_servers.other.command = "other"\n',
]


@pytest.fixture
def site(home):
    (home / ".codex").mkdir()
    return InstallTarget(os.environ, home / 'Zoë\'s "home"')


def apply(changes):
    [change] = changes
    change.path.write_bytes(change.after)
    return change.after.decode("utf-8-sig")


@pytest.mark.parametrize("before", LAYOUTS)
def test_codex_settings_keep_their_layout_and_get_their_bytes_back(site, home, before):
    file = home / ".codex/config.toml"
    file.write_bytes(before.encode())
    after = apply(codex.install(site))
    assert after.startswith(before.lstrip("\ufeff"))
    assert [tomllib.loads(after)["mcp_servers"]["hardwon"]["command"]] == server_command(site)
    assert codex.install(site) == []
    apply(codex.uninstall(site))
    assert file.read_bytes().decode() in (before, before + "\n" * (not before.endswith("\n")))


def test_an_inline_table_of_servers_is_edited_too(site, home):
    (home / ".codex/config.toml").write_text(before := 'mcp_servers = { other = { command = "other" } } # mine\n')
    assert set(tomllib.loads(apply(codex.install(site)))["mcp_servers"]) == {"other", "hardwon"}
    after = apply(codex.uninstall(site))
    assert tomllib.loads(after) == tomllib.loads(before) and "# mine" in after


def test_what_the_user_adds_later_survives_a_new_home_and_uninstall(site, home):
    file = home / ".codex/config.toml"
    later = '\n# my theme\n[tui]\ntheme = "dark"\n'
    file.write_text(apply(codex.install(site)) + "enabled = false\n\n[mcp_servers.hardwon.env]\nA = 'b'\n" + later)
    moved = InstallTarget(os.environ, home / "moved")
    entry = tomllib.loads(apply(codex.install(moved)))["mcp_servers"]["hardwon"]
    assert entry == {"command": server_command(moved)[0], "enabled": False, "env": {"A": "b"}}
    assert [check.status for check in codex.checks(moved)] == ["warning"]
    assert apply(codex.uninstall(moved)) == later


def test_a_server_that_the_user_registered_is_theirs(site, home):
    (home / ".codex/config.toml").write_text('[mcp_servers.hardwon]\ncommand = "hardwon"\nargs = ["mcp"]\n')
    (home / ".claude.json").write_text('{"mcpServers": {"hardwon": {"command": "hardwon", "args": ["mcp"]}}}')
    assert [
        *codex.install(site),
        *codex.uninstall(site),
        *claude_code.install(site),
        *claude_code.uninstall(site),
    ] == []


@pytest.mark.parametrize(
    ("agent", "name", "text"),
    [
        (codex, ".codex/config.toml", "a = 1\nb = = 2\nc = 3\n"),
        (codex, ".codex/config.toml", "a = 1\nb = [1,"),
        (claude_code, ".claude.json", '{\n"a": oops\n}'),
    ],
)
def test_a_file_that_does_not_parse_is_left_alone_and_its_line_named(site, home, agent, name, text):
    (home / name).write_text(text)
    with pytest.raises(ConfigError, match="line 2"):
        agent.install(site)
    assert agent.uninstall(site) == []


def test_claude_codes_own_state_is_kept_through_its_rewrites(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home))
    state = {"numStartups": 3, "projects": {f"/p/{number}": {"history": ["\ud83d x"]} for number in range(500)}}
    (file := home / ".claude.json").write_text(json.dumps(state, indent=2))
    with hardwon.open() as memory:
        memory.setup(["claude-code"])
        written = json.loads(file.read_text())
        assert written["mcpServers"]["hardwon"]["command"] == str(home / "hardwon/bin/hardwon-mcp")
        file.write_text(json.dumps(written | {"numStartups": 4}, indent=2))
        memory.uninstall()
    assert file.read_text() == json.dumps(state | {"numStartups": 4}, indent=2)


def test_doctor_starts_the_server_and_tells_why_it_will_not(home):
    with hardwon.open() as memory:

        def finding():
            return next(check for check in memory.doctor().checks if check.name == "MCP server")

        memory.setup(["codex"])
        assert finding().status == "ok"
        (home / "hardwon/bin/hardwon-mcp").write_text("#!/bin/sh\necho 'No module named mcp' >&2; exit 1\n")
        assert (broken := finding()).status == "broken" and "No module named mcp" in broken.detail
