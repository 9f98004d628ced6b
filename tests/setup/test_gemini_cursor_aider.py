"""Set-up, doctor and uninstall for the agents whose settings are not in Claude Code's shape."""

import json

import pytest
import yaml

from tests.support.commands import hardwon, hardwon_json

TITLES = {"gemini": "Gemini CLI", "cursor": "Cursor", "aider": "Aider"}
THEIRS = {
    ".gemini/settings.json": '{\n\t// né\n\t"hooks": {}\n}\n',
    ".cursor/hooks.json": '{\n\t// né\n\t"version": 1,\n\t"hooks": {"stop": [{"command": "mine"}]}\n}\n',
    ".cursor/mcp.json": '{"mcpServers": {"mine": {"command": "né"}}}',
    ".aider.conf.yml": "# né\nread:\n  - CONVENTIONS.md\nmodel: x\n",
}
EXTENSION = ".gemini/extensions/hardwon"


def set_up(*agents, code=0):
    return hardwon_json("setup", "--yes", *(f"--agent={agent}" for agent in agents or TITLES), code=code)


def write(home, name, text, encoding="utf-8"):
    (home / name).parent.mkdir(parents=True, exist_ok=True)
    (home / name).write_bytes(text.encode(encoding))


def contents(home):
    paths = (path for path in home.rglob("*") if path.relative_to(home).parts[0] != "hardwon")
    return {path: path.is_file() and path.read_bytes() for path in paths}


def findings(code=0):
    checks = hardwon_json("doctor", code=code)["checks"]
    return [check for check in checks if check["name"].partition(":")[0] in TITLES.values()]


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-8-sig"])
def test_all_are_set_up_once_pass_the_doctor_and_get_their_bytes_back(home, encoding):
    for name, text in THEIRS.items() if encoding else ():
        write(home, name, text.replace("\n", "\r\n") if "sig" in encoding else text, encoding)
    before = contents(home)
    set_up()
    after = contents(home)
    set_up()
    assert contents(home) == after != before
    assert [(check["name"], check["status"]) for check in findings()] == [
        (name, "ok") for name in ("Gemini CLI: hook", "Cursor: hook", "Aider: brief")
    ]
    hardwon("uninstall", "--yes")
    assert contents(home) == before


def test_the_mcp_server_is_registered_and_not_trusted(home):
    set_up()
    for name in (f"{EXTENSION}/gemini-extension.json", ".cursor/mcp.json"):
        server = json.loads((home / name).read_text())["mcpServers"]["hardwon"]
        assert server == {"command": str(home / "hardwon/bin/hardwon-mcp"), "args": []}


def test_a_server_of_our_name_that_the_user_wrote_stays(home):
    write(home, ".cursor/mcp.json", theirs := '{"mcpServers": {"hardwon": {"command": "uvx"}}}')
    set_up("cursor")
    assert (home / ".cursor/mcp.json").read_text() == theirs


def test_a_moved_home_replaces_the_old_one_and_the_users_later_edits_outlast_uninstall(home, monkeypatch):
    for name, text in THEIRS.items():
        write(home, name, text)
    with monkeypatch.context() as earlier:
        earlier.setenv("HARDWON_HOME", str(home.parent / "old place"))
        set_up()
    set_up()
    assert not any(b"old place" in data for data in contents(home).values() if data)
    assert yaml.safe_load((home / ".aider.conf.yml").read_text())["read"][0] == "CONVENTIONS.md"
    for name in THEIRS:
        write(home, name, (home / name).read_text().replace("né", "later"))
    hardwon("uninstall", "--yes")
    assert {name: (home / name).read_text().replace("later", "né") for name in THEIRS} == THEIRS
    assert not (home / EXTENSION).exists()


@pytest.mark.parametrize(
    ("agent", "name", "text"),
    [
        ("gemini", f"{EXTENSION}/hooks/hooks.json", '{\n"hooks": {,}}'),
        ("cursor", ".cursor/hooks.json", '{\n"hooks": {"stop": 1}}'),
        ("cursor", ".cursor/mcp.json", '{\n"mcpServers": []}'),
        ("aider", ".aider.conf.yml", "model: x\nread: a: b\n"),
    ],
)
def test_a_file_that_makes_no_sense_leaves_its_agent_alone(home, agent, name, text):
    write(home, name, text)
    before = contents(home)
    assert f"{name}, line 2" in set_up(agent, code=1)["error"]["message"]
    assert contents(home) == before


@pytest.mark.parametrize(
    ("name", "settings", "cause", "status"),
    [
        ("settings.json", {"hooksConfig": {"enabled": False}}, "hooksConfig.enabled", "broken"),
        ("settings.json", {"hooksConfig": {"disabled": ["hardwon"]}}, "hooksConfig.disabled", "broken"),
        ("settings.json", {"security": {"allowedExtensions": ["x"]}}, "allowedExtensions", "broken"),
        ("extensions/extension-enablement.json", {"hardwon": {"overrides": ["!/srv/*"]}}, "/srv/*", "warning"),
    ],
)
def test_what_keeps_gemini_from_running_the_hooks_is_named(home, name, settings, cause, status):
    set_up("gemini")
    write(home, f".gemini/{name}", json.dumps(settings))
    assert [check["status"] for check in findings(int(status == "broken")) if cause in check["detail"]] == [status]
