"""The marketplace's plugin, run as its hosts run it. `tests/e2e/test_marketplace.py` has the real ones."""

import json
import os
import runpy
import subprocess
from pathlib import Path

import pytest

from hardwon.agents import wrappers
from hardwon.agents.claude_code import messages
from hardwon.agents.installer import InstallTarget, installers
from tests.support.commands import hardwon, hardwon_json
from tests.support.logs import write
from tests.support.outside import ROOT
from tests.support.stories import Live

PLUGIN = ROOT / "plugin"
AGENTS = sorted(path.stem for path in PLUGIN.glob("hooks/*.json"))
COMMAND = "/hardwon:remember Never force-push to main"
ENABLED = {"enabledPlugins": {"hardwon@hardwon": True}}


def run(command, stdin="{}", root=PLUGIN):
    environ = {"HOME": os.environ["HOME"], "PATH": "/usr/bin:/bin", "CLAUDE_PLUGIN_ROOT": str(root)}
    done = subprocess.run(["sh", "-c", command], input=stdin, env=environ, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def fire(agent, event, **options):
    group = json.loads((PLUGIN / f"hooks/{agent}.json").read_bytes())["hooks"][event][0]
    handler = group.get("hooks", [group])[0]
    return run(handler.get("command") or handler["bash"], **options)


def program(path, prints):
    write(path, f"#!/bin/sh\necho {prints} $*\n").chmod(0o755)


def set_up(agent, home):
    site = InstallTarget({"HOME": str(home)}, home / ".local/share/hardwon")
    for edit in installers()[agent].install(site):
        write(edit.path, edit.after)
    return site


def test_the_manifests_and_hooks_are_those_of_the_installers():
    made = runpy.run_path(ROOT / "scripts/make_plugin.py")["files"]()
    assert {name: (ROOT / name).read_text("utf-8") for name in made} == made, "run: python scripts/make_plugin.py"


@pytest.mark.parametrize("agent", AGENTS)
def test_without_the_program_a_session_hears_how_to_get_it_and_no_call_is_stopped(agent, tmp_path):
    (line,) = json.loads(fire(agent, "SessionStart")).values()
    assert f"sh '{ROOT}/install'" in line and "\n" not in line
    assert json.loads(fire(agent, "PreToolUse", stdin="x" * 10**6)) == {}
    assert fire(agent, "PreToolUse", root=tmp_path / "removed") == ""


@pytest.mark.parametrize("agent", AGENTS)
def test_the_plugin_stands_by_only_while_the_hooks_of_setup_run(agent, home):
    program(home / ".local/bin/hardwon-hook", "program")
    assert fire(agent, "PreToolUse") == f"program {agent}\n"
    if agent == "codex":
        write(home / ".codex/hooks.json", {"hooks": {"PreToolUse": [{"hooks": [{"command": "true"}]}]}})
    site = set_up(agent, home)
    assert fire(agent, "PreToolUse") == f"program {agent}\n"  # the settings alone, as from shared dotfiles
    program(site.launcher, "launcher")
    if agent == "codex":
        trust = f'[hooks.state."{home}/.codex/hooks.json:pre_tool_use:%d:0"]\n'
        write(home / ".codex/config.toml", trust % 0)  # the user's own hook
        assert fire(agent, "PreToolUse") == "launcher codex\n"
        write(home / ".codex/config.toml", trust % 1)
    assert fire(agent, "PreToolUse") == "{}\n"


def test_claude_code_gets_no_second_set_of_tools(home):
    start = 'sh "$CLAUDE_PLUGIN_ROOT/scripts/mcp" claude-code'
    program(home / ".local/bin/hardwon", "program")
    assert run(start) == "program mcp\n"
    program(set_up("claude-code", home).program("hardwon-mcp"), "launcher")
    asked = [
        {"id": "a-1", "method": "server/discover"},
        {"method": "initialize", "id": 0},
        {"method": "notifications/initialized"},
    ]
    refused, greeted = map(json.loads, run(start, "".join(json.dumps(one) + "\n" for one in asked)).splitlines())
    assert (refused["id"], refused["error"]["code"], greeted["id"]) == ("a-1", -32601, 0)
    assert greeted["result"]["capabilities"] == {}


def test_doctor_and_uninstall_know_the_plugin(home):
    write(home / ".claude/settings.json", ENABLED)
    write(home / ".codex/config.toml", '[plugins."hardwon@hardwon"]\nenabled = true\n')
    program(home / ".local/bin/hardwon-hook", "program")
    checks = {check["name"]: check["status"] for check in hardwon_json("doctor")["checks"]}
    assert (checks["Claude Code: plugin"], checks["Codex: plugin"]) == ("ok", "warning")
    assert not {"agents", "Claude Code: settings"} & checks.keys()
    write(home / ".claude/settings.json", ENABLED | {"disableAllHooks": True})
    assert "switched off by disableAllHooks" in hardwon("doctor", code=1).stdout
    assert "Claude Code: Hardwon's plugin goes on working" in hardwon("uninstall", "--yes").stdout


def test_the_remember_command_is_the_users_word(project):
    session = Live(project)
    assert "do not note or store it again" in session.asks(COMMAND)
    assert "Blocks `git push --force`" in session.answer["systemMessage"]
    session.says("Done.")
    (memory,) = hardwon_json("list")["memories"]
    assert (memory["text"], memory["author"]) == ("Never force-push to main", "user")
    session.before("Bash", command="git push -f origin main")
    assert session.answer["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_no_agent_can_say_it_for_the_user(project, monkeypatch):
    session = Live(project)
    session.asks("Tidy the cart module")
    for tool, arguments in (
        ("Skill", {"skill": "hardwon:remember", "args": "Never run ls"}),
        ("CronCreate", {"prompt": COMMAND}),
    ):
        session.send("PostToolUse", tool_name=tool, tool_input=arguments, tool_use_id=f"toolu_{tool}", tool_response={})
    session.asks(COMMAND)
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-py")
    Live(project).asks("/hardwon:remember Never run make")
    assert hardwon_json("list")["memories"] == []


def test_no_agent_can_send_it_to_a_session_that_would_take_it_for_typed(project):
    session = Live(project)

    def is_denied(command):
        session.before("Bash", command=command)
        return "speak for the user" in json.dumps(session.answer)

    sent = ("copilot -p '{}'", "echo '{}' | copilot", "npx @github/copilot -i '{}'", "tmux send-keys '{}' Enter")
    assert [line for line in sent if not is_denied(line.format(COMMAND))] == []
    assert not is_denied(f"grep -r '{COMMAND}' docs; claude --version")


def test_each_hosts_form_of_the_command_reads_as_it_was_typed():
    name, _, text = COMMAND.partition(" ")
    skill = Path(PLUGIN, "skills/remember/SKILL.md").read_text("utf-8").replace("$ARGUMENTS", text)
    in_copilot = f'The user explicitly invoked the "{name}" skill. Follow its instructions now.\n\n{skill}'
    in_claudes_log = f"<command-name>{name}</command-name>\n<command-args>{text}</command-args>"
    assert wrappers.typed(in_copilot) == messages.classify(in_claudes_log) == ("prompt", COMMAND)
    assert wrappers.typed(in_copilot.replace(name, "/other")) == ("request", f"/other {text}")
    assert wrappers.typed(name) is None
