"""Installs Hardwon as a Windows user would, and uses it. Wine is not Windows, but it runs the same programs."""

import json
import re
import shutil
import subprocess
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from hardwon.agents import windows
from tests.support import outside
from tests.support.commands import BIN
from tests.support.wine import TIME_LIMIT, Wine

pytestmark = pytest.mark.full

HARDWON, PROGRAMS = ".local/bin/hardwon.exe", "AppData/Local/hardwon/bin"
SAMPLES = outside.ROOT / "tests/samples"
RULE, FACT = "Never force-push to main", "Customers in Łódź get their money back within five days of a return"
PUSH = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git push -f origin main"}}


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    machine = Wine(tmp_path_factory.mktemp("wine"))
    try:
        machine.start()
        checkout = outside.copy_checkout(machine.profile / "my checkout")
        for agent in (".claude", ".codex"):
            (machine.profile / agent).mkdir()
        machine.run("cmd", "/c", "install.cmd", "--yes", cwd=checkout)
        shutil.rmtree(checkout)
        for text in (RULE, FACT):
            hardwon(machine, "remember", text)
        yield machine
    finally:
        machine.stop()


def hardwon(wine, *arguments):
    return json.loads(wine.run(wine.profile / HARDWON, *arguments, "--json").stdout)


def hook(wine, **payload):
    """Through cmd, with the command that set-up wrote."""
    settings = json.loads((wine.profile / ".claude/settings.json").read_bytes())
    command = settings["hooks"][payload["hook_event_name"]][0]["hooks"][0]["command"]
    shell = f"import subprocess; subprocess.run({command!a}, shell=True, check=True)"
    payload = {"session_id": str(time.monotonic()), "cwd": wine.path(wine.profile)} | payload
    said = wine.run("python", "-c", shell, stdin=json.dumps(payload)).stdout
    return json.loads(said or "{}").get("hookSpecificOutput", {})


@contextmanager
def mcp_server(wine):
    """Yields a function that calls a tool."""

    def send(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

    def ask(method, **params):
        send(id=1, method=method, params=params)
        return json.loads(server.stdout.readline())["result"]

    with wine.talk_to(wine.profile / PROGRAMS / "hardwon-mcp.exe") as server:
        (limit := threading.Timer(TIME_LIMIT, wine.stop)).start()
        try:
            ask("initialize", protocolVersion="2025-11-25", clientInfo={"name": "t", "version": "1"}, capabilities={})
            send(method="notifications/initialized")
            yield lambda tool, **arguments: ask("tools/call", name=tool, arguments=arguments)["content"][0]["text"]
            server.stdin.close()
            assert server.wait() == 0
        finally:
            limit.cancel()


def test_the_mcp_server_searches(wine):
    with mcp_server(wine) as call:
        assert FACT in call("search", query="money back")


def test_doctor_is_content(wine):
    checks = {check["name"]: check["status"] for check in hardwon(wine, "doctor")["checks"]}
    assert [checks[name] for name in ("Claude Code: hook", "Codex: hook", "MCP server", "embeddings")] == ["ok"] * 4


def test_a_log_is_imported_and_found(wine):
    log = shutil.copy(SAMPLES / "codex/session.jsonl", wine.profile / "an old log.jsonl")
    imported = hardwon(wine, "import", log)
    assert (imported["sessions"], imported["tool_calls"], imported["skipped"]) == (1, 6, [])
    hits = hardwon(wine, "search", "unittest over pytest", "--all-projects")["hits"]
    assert any(hit["agent"] == "codex" and "I prefer unittest" in hit["text"] for hit in hits)


def test_a_hook_denies_and_starts_the_worker_which_searches_and_briefs(wine):
    assert not hardwon(wine, "worker", "stop")["running"]
    assert hook(wine, **PUSH)["permissionDecision"] == "deny"

    deadline = time.monotonic() + TIME_LIMIT
    while not hardwon(wine, "worker", "status")["running"]:
        assert time.monotonic() < deadline
    search = [wine.profile / HARDWON, "search", "how long until a buyer is refunded?"]  # it shares no word with FACT
    while True:  # until the worker has loaded the model and embedded the fact
        done = wine.run(*search, PYTHONPROFILEIMPORTTIME="1")
        if "hardwon.cli.root" not in done.stderr and FACT in done.stdout:  # which a search of its own would import
            break
        assert time.monotonic() < deadline, done.stdout
        hardwon(wine, "worker", "start")
    assert "hardwon.worker.loopback" in done.stderr
    assert hook(wine, **PUSH)["permissionDecision"] == "deny"
    assert RULE in hook(wine, hook_event_name="SessionStart", source="startup")["additionalContext"]
    assert not hardwon(wine, "worker", "stop")["running"]


def test_the_core_tests_pass(wine):
    environment = wine.profile / ".local/share/hardwon-venv"
    install = [BIN / "uv", "pip", "install", "--python", BIN / "python", "--python-version=3.11"]
    install += ["--python-platform=windows", "--target", environment / "Lib/site-packages", "-c", "constraints.txt"]
    environ = {"HOME": str(wine.prefix), **outside.NETWORK_ENVIRONMENT}
    subprocess.run([*install, "pytest", "hypothesis"], cwd=outside.ROOT, env=environ, check=True)
    pytest_run = [environment / "Scripts/python.exe", "-m", "pytest", "-q", "-p", "no:cacheprovider", "--no-skips"]
    listed = (outside.ROOT / "tests/windows/core.txt").read_text().count("::")
    report = wine.run(*pytest_run, "@tests/windows/core.txt", cwd=outside.ROOT).stdout
    assert int(re.search(r"(\d+) passed", report)[1]) >= listed


def test_setup_and_uninstall_work_while_the_mcp_server_runs(wine):
    programs = wine.profile / PROGRAMS
    older = (programs / "hardwon-mcp.exe").read_bytes().replace(b"This program cannot", b"That program cannot")
    (programs / "hardwon-mcp.exe").write_bytes(older)  # as after an upgrade, it is not the same as pip's
    try:
        with mcp_server(wine):
            hardwon(wine, "setup", "--yes")
            assert "hardwon-mcp.exe is running" in wine.run(wine.profile / HARDWON, "uninstall", "--yes").stderr
        assert not (wine.profile / ".claude/settings.json").exists()
        assert [path.name for path in programs.iterdir()] == ["hardwon-mcp.exe"]
        hardwon(wine, "uninstall", "--yes")
        assert not list(programs.iterdir())
    finally:
        hardwon(wine, "setup", "--yes")


@pytest.mark.parametrize("name", ["Zoe Doe", "O'Neil & Zoë (work)", "a $b `c ‘d’"])
def test_powershell_and_bash_run_the_hooks_command(tmp_path, monkeypatch, name):
    """Their builds for Linux, which read a command as those for Windows do."""
    pwsh = Path(outside.setting("HARDWON_TEST_WINDOWS", "PowerShell"), "powershell/bin/pwsh")
    (launcher := tmp_path / name / "bin/hardwon-hook.exe").parent.mkdir(parents=True)
    launcher.write_text('#!/bin/sh\necho "$1"; cat\n')
    launcher.chmod(0o700)
    monkeypatch.setenv("DOTNET_ROOT", str(pwsh.parents[1] / "lib/dotnet"))
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    for agent, shell in (("codex", [pwsh, "-NoProfile", "-Command"]), ("claude-code", ["bash", "-c"])):
        command = windows.hook_command(str(launcher), agent)
        done = subprocess.run([*shell, command], input="payload", capture_output=True, text=True)
        assert done.stdout.split() == [agent, "payload"], done.stderr
