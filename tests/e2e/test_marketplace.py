"""Installs this repository's plugin in the real clients, with and without the program, and beside `setup`."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from hardwon.core.config import find_home
from tests.rig import clients, full_clients, isolation
from tests.support.commands import BIN, hardwon, hardwon_json
from tests.support.logs import write
from tests.support.outside import ROOT

pytestmark = pytest.mark.full
RULE = "Never force-push to main"
PUSH = {"shell": "git push -f origin main"}
# No client waits long for a server, and a scripted model answers at once.
AWAIT_SERVER = {"shell": "until grep -qs inputSchema ~/answers; do sleep 0.2; done; sleep 1"}


def manage(agent, *words):
    if agent == "copilot":
        full_clients.copilot_command(Path.cwd(), ["plugin", *words])
        return
    words = [{"install": "add", "uninstall": "remove"}.get(word, word) for word in words] if agent == "codex" else words
    command = [*isolation.offline(), isolation.program(agent.removesuffix("-code")), "plugin", *words]
    subprocess.run(command, env=isolation.environment(), check=True, capture_output=True)


def session(agent, prompt, steps):
    if agent == "claude-code":
        return clients.claude_code(Path.cwd(), prompt, steps, allow="Bash,mcp__plugin_hardwon_hardwon")
    if agent == "copilot":
        return full_clients.copilot(Path.cwd(), prompt, steps)
    plain = [
        {"tool": step["mcp"].partition("/")[2], "namespace": "mcp__hardwon", "input": step["input"]}
        if "mcp" in step
        else step
        for step in steps
    ]
    return clients.codex(Path.cwd(), prompt.replace("/hardwon", "$hardwon"), plain, model="gpt-5.5")


def counting(path, text):
    write(path, text.replace("\n", '\necho >> "$HOME/fired"\n', 1)).chmod(0o755)


@pytest.mark.parametrize("agent", ["claude-code", "codex", "copilot"])
def test_the_plugin_alone_and_beside_setup(agent, project, home, monkeypatch):
    def gated(prompt="Push it", more=()):
        """Returns the run, and how many hooks reached Hardwon in it."""
        write(home / "fired", "")
        run = session(agent, prompt, [PUSH, *more])
        assert re.search(r"\[hardwon\][^[]*[Bb]locked", run.sent(index=-1)), run.sent(index=-1)[-2000:]
        return run, len((home / "fired").read_text())

    def trust():
        if agent == "codex":
            clients.trust_codex_hooks()

    monkeypatch.delenv("HARDWON_HOME")
    monkeypatch.setenv("PATH", os.defpath)
    (home / ".codex").mkdir()
    manage(agent, "marketplace", "add", str(ROOT))
    manage(agent, "install", "hardwon@hardwon")
    trust()
    assert "ran-42" in session(agent, "Hello", [{"shell": "echo ran-$((6*7))"}]).sent(index=-1)

    counting(home / ".local/bin/hardwon-hook", f'#!/bin/sh\nexec {BIN}/hardwon-hook "$@"\n')
    write(home / ".local/bin/hardwon", f'#!/bin/sh\n{BIN}/hardwon "$@" | tee "$HOME/answers"\n').chmod(0o755)
    server = "plugin_hardwon_hardwon" if agent == "claude-code" else "hardwon"
    run, _ = gated(
        f"/hardwon:remember {RULE}", [AWAIT_SERVER, {"mcp": f"{server}/search", "input": {"query": "force-push"}}]
    )
    (memory,) = hardwon_json("list")["memories"]
    assert (memory["text"], memory["author"]) == (RULE, "user")
    assert run.sent(index=-1).count(memory["id"]) > run.sent(index=-2).count(memory["id"])
    assert re.search("hardwon:memory|Search Hardwon, the user", run.sent())  # the skill is on offer
    assert any(one["name"].endswith("plugin") and one["status"] == "ok" for one in hardwon_json("doctor")["checks"])

    hardwon("setup", "--yes", "--agent", agent)
    counting(launcher := find_home() / "bin/hardwon-hook", launcher.read_text())
    counting_server = find_home() / "bin/hardwon-mcp"
    write(counting_server, counting_server.read_text().replace("\n", '\necho $PPID >> "$HOME/served"\n', 1))
    trust()
    run, with_both = gated()
    assert run.sent().count(memory["id"]) == 1  # in the brief
    assert "mcp__plugin_hardwon" not in json.dumps(run.requests)
    servers_with_both = len((home / "served").read_text().split())
    manage(agent, "uninstall", "hardwon@hardwon")
    assert gated()[1] == with_both > 0
    assert len((home / "served").read_text().split()) == 2 * servers_with_both

    manage(agent, "install", "hardwon@hardwon")
    trust()
    hardwon("uninstall", "--yes")
    assert gated()[1] == with_both
