"""What the server learns from its host, and how it lives and dies with it."""

import json
import os
import select
import subprocess
import sys

import pytest
from mcp import types

import hardwon
from hardwon.agents.installer import InstallTarget
from hardwon.agents.settings.mcp import server_command
from hardwon.capture import callers
from hardwon.core.model import SessionRef
from hardwon.mcp.asker import Request, identify
from tests.support import commands, mcp
from tests.support.commands import BIN

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "tests", "version": "0"}}
INITIALIZE = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}).encode() + b"\n"


def test_the_project_comes_from_roots_when_the_server_starts_elsewhere(project, home):
    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=project.as_uri())])

    with mcp.connect(home, list_roots_callback=roots, mode="legacy") as server:
        server.call("remember", text="Prices are whole cents")
    with hardwon.open() as memory:
        assert (len(memory.list(project=project)), memory.list(project=home)) == (1, [])


def test_each_host_names_its_project_and_session_in_its_own_way(project, home, monkeypatch):
    monkeypatch.chdir(home)
    claude = {"CLAUDE_PROJECT_DIR": str(project), "CLAUDE_CODE_SESSION_ID": "stale"}
    assert identify(Request("search", "claude-code", {}), home, claude) == SessionRef("claude-code", "", str(project))
    assert identify(Request("search", "gemini-cli", {}), home, claude) == SessionRef("gemini", "", str(home))
    meta = {"sessionId": "s1", "threadId": "t1", "x-codex-turn-metadata": {"workspaces": {str(project): {}}}}
    assert identify(Request("search", "codex-mcp-client", meta), home, {}) == SessionRef("codex", "s1", str(project))


def test_without_a_call_id_the_session_is_known_only_when_there_is_no_doubt(project, home):
    def session():
        return identify(Request("search", "gemini-cli-mcp-client", {}), home, {}).id

    def announce(id, agent="gemini", folder=project, tool="mcp_hardwon_search"):
        callers.announce(home, SessionRef(agent, id, str(folder)), "", tool)

    announce("another agent", agent="opencode")
    announce("another folder", folder=home)
    announce("another tool", tool="mcp_hardwon_show")
    announce("first")
    assert (session(), session()) == ("first", "")
    announce("first")
    announce("second")
    assert session() == ""


def test_the_registered_command_needs_no_environment_and_ignores_the_projects_modules(project, home, monkeypatch):
    monkeypatch.setenv("HARDWON_HOME", str(home / "Zoë's $tore"))
    commands.hardwon("setup", "--yes", "--agent", "codex")
    commands.hardwon("remember", "Prices are whole cents")
    (project / "mcp.py").write_text("raise SystemExit(3)")
    command = server_command(InstallTarget({}, home / "Zoë's $tore"))
    environ = {"HOME": str(home), "PATH": "/usr/bin:/bin", "PYTHONPATH": str(project)}
    with mcp.connect(project, command=command, environ=environ) as server:
        assert "whole cents" in server.call("search", query="prices")


def test_it_writes_only_protocol_opens_nothing_early_and_exits_when_stdin_closes(home):
    with subprocess.Popen([BIN / "hardwon", "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as server:
        server.stdin.write(b"not json\n" + INITIALIZE)
        while (answer := json.loads(server.stdout.readline())).get("id") != 1:
            assert answer["jsonrpc"] == "2.0"
        assert answer["result"]["serverInfo"]["name"] == "hardwon"
        server.stdin.close()
        assert (server.wait(60), server.stdout.read()) == (0, b"")
    assert not (home / "hardwon").exists()


@pytest.mark.skipif(os.name != "posix", reason="only POSIX gives an orphan a new parent")
def test_it_exits_when_its_host_dies_though_stdin_stays_open():
    command = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])", BIN / "hardwon", "mcp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as host:
        host.stdin.write(INITIALIZE)
        assert b"hardwon" in host.stdout.readline()
        host.kill()
        assert select.select([host.stdout], [], [], 60)[0], "the server still holds its stdout"
        assert host.stdout.read() == b""
