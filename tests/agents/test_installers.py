"""The plans that installers make. Writing them to disk is tested in tests/setup."""

import json
import os
from dataclasses import replace

import pytest

from hardwon.agents.claude_style import MOMENTS
from hardwon.agents.installer import InstallTarget, installers, is_hook_command
from hardwon.core.errors import ConfigError

FILES = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json"}
MINE = {"type": "command", "command": "notify-send 'hardwon-hook codex'"}
each_agent = pytest.mark.parametrize("agent", FILES)


@pytest.fixture
def site(home):
    return InstallTarget(os.environ, home / "hardwon")


def write(home, agent, content):
    path = home / FILES[agent]
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content, indent=2).encode())
    return path


def carry_out(changes):
    for change in changes:
        change.path.parent.mkdir(exist_ok=True)
        change.path.write_bytes(change.after)
    return json.loads(changes[0].after)


def test_the_installed_definition_never_changes(home):
    """Codex would silently stop running it for every user."""
    hooks = carry_out(installers()["codex"].install(InstallTarget(os.environ, type(home)("/data/my memory"))))["hooks"]
    command = "'/data/my memory/bin/hardwon-hook' codex 2>/dev/null || true"
    timeouts = {"SessionStart": 15, "SubagentStart": 10, "UserPromptSubmit": 10, "PreToolUse": 10, "PostToolUse": 10}
    timeouts |= {"Stop": 15, "SubagentStop": 15, "SessionEnd": 3}
    assert hooks == {
        event: [{"hooks": [{"type": "command", "command": command, "timeout": timeout}]}]
        for event, timeout in timeouts.items()
    }


def test_claude_code_gets_every_event_that_the_hook_understands(site):
    assert set(carry_out(installers()["claude-code"].install(site))["hooks"]) == set(MOMENTS)


@each_agent
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_hooks_go_after_the_users_once_and_come_out_again(home, site, agent, encoding):
    text = json.dumps({"description": "né", "hooks": {"Stop": [{"hooks": [MINE]}]}}, indent="\t", ensure_ascii=False)
    original = text.replace("\n", "\r\n").encode(encoding)
    path, installer = write(home, agent, original), installers()[agent]
    theirs, ours = carry_out(installer.install(site))["hooks"]["Stop"]
    assert (theirs, ours["hooks"][0]["command"]) == ({"hooks": [MINE]}, site.hook_command(agent))
    assert installer.install(site) == []
    carry_out(installer.uninstall(site))
    assert path.read_bytes() == original
    assert installer.uninstall(site) == []


@each_agent
def test_a_moved_home_corrects_the_command_and_keeps_what_the_user_tuned(home, site, agent):
    installer = installers()[agent]
    settings = carry_out(installer.install(replace(site, home=home / "old")))
    settings["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 99
    settings["hooks"]["Stop"] *= 2
    write(home, agent, settings)
    handler = {"type": "command", "command": site.hook_command(agent), "timeout": 99}
    assert carry_out(installer.install(site))["hooks"]["Stop"] == [{"hooks": [handler]}]


@each_agent
def test_a_hook_that_the_user_put_in_our_group_stays(home, site, agent):
    installer = installers()[agent]
    settings = carry_out(installer.install(site))
    settings["hooks"]["Stop"][0]["hooks"].append(MINE)
    write(home, agent, settings)
    changes = installer.uninstall(site)
    assert carry_out(changes) == {"hooks": {"Stop": [{"hooks": [MINE]}]}}
    assert any("/hooks" in step for step in changes[0].steps) == (agent == "codex")


@pytest.mark.parametrize(("agent", "left_in_our_place"), [("claude-code", []), ("codex", [{"hooks": []}])])
def test_later_groups_keep_their_index_where_trust_depends_on_it(home, site, agent, left_in_our_place):
    installer = installers()[agent]
    settings = carry_out(installer.install(site))
    settings["hooks"]["Stop"].append({"hooks": [MINE]})
    write(home, agent, settings)
    assert carry_out(installer.uninstall(site)) == {"hooks": {"Stop": [*left_in_our_place, {"hooks": [MINE]}]}}


@each_agent
@pytest.mark.parametrize(
    "content", [b'{\n"hooks": {,}}', b'{\n"hooks": []}', b'{"hooks":\n{"Stop": {}}}', b'{\n"\xe9": 1}']
)
def test_a_file_that_makes_no_sense_is_refused_with_its_line(home, site, agent, content):
    path = write(home, agent, content)
    with pytest.raises(ConfigError, match=f"{path.name}, line 2"):
        installers()[agent].install(site)


@pytest.mark.parametrize(("agent", "variable"), [("claude-code", "CLAUDE_CONFIG_DIR"), ("codex", "CODEX_HOME")])
def test_the_agents_own_variable_moves_its_folder(home, agent, variable):
    site = InstallTarget({"HOME": str(home), variable: str(home / "elsewhere")}, home / "hardwon")
    assert not installers()[agent].detected(site)
    (home / "elsewhere").mkdir()
    assert installers()[agent].detected(site)
    assert installers()[agent].install(site)[0].path.parent == home / "elsewhere"


@pytest.mark.parametrize(
    ("agent", "content", "cause"),
    [
        ("claude-code", {"disableAllHooks": True}, "switched off"),
        ("claude-code", b"// mine\n{}", "comment"),
        ("codex", b"\xef\xbb\xbf{}", "byte order mark"),
        ("codex", {"model": "x"}, "the key 'model'"),
        ("codex", {"hooks": {"Stop": [{"hooks": [{"type": "http"}]}]}}, "http"),
    ],
)
def test_what_makes_the_host_ignore_our_hooks_is_named(home, site, agent, content, cause):
    write(home, agent, content)
    [broken] = [check for check in installers()[agent].checks(site) if check.status == "broken"]
    assert cause in broken.detail


@pytest.mark.parametrize(
    "command",
    [
        "hardwon-hook codex",
        "nice /x/bin/hardwon-hook codex 2>/dev/null || true",
        "/x/bin/hardwon-hook claude-code 2>/dev/null || true",
        "'/x/bin/hardwon-hook codex 2>/dev/null || true",
        None,
    ],
)
def test_a_command_that_setup_did_not_write_is_not_ours(command):
    assert not is_hook_command(command, "codex")


@pytest.mark.parametrize(("config", "cause"), [("[features]\nhooks = false", "switched off"), ("a = 1\nb", "line 2")])
def test_codex_settings_that_stop_every_hook_are_named(home, site, config, cause):
    carry_out(installers()["codex"].install(site))
    (home / ".codex/config.toml").write_text(config + "\n")
    [check] = installers()["codex"].checks(site)
    assert (check.status, cause in check.detail) == ("broken", True)
