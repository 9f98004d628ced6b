"""Installs Hardwon as a Windows user would, and uses it. Wine is not Windows, but it runs the same programs."""

import json
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from hardwon.agents import windows
from tests.support import outside
from tests.support.commands import BIN
from tests.support.wine import Wine

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    machine = Wine(tmp_path_factory.mktemp("wine"))
    try:
        machine.start()
        checkout = outside.copy_checkout(machine.profile / "my checkout")
        for agent in (".claude", ".codex"):
            (machine.profile / agent).mkdir()
        model = machine.path(outside.setting("HARDWON_TEST_MODEL", "the embedding model"))
        machine.run("cmd", "/c", "install.cmd", "--yes", cwd=checkout, HARDWON_EMBEDDINGS_MODEL=model)
        shutil.rmtree(checkout)
        yield machine
    finally:
        machine.stop()


def hardwon(wine, *arguments):
    return json.loads(wine.run(wine.profile / ".local/bin/hardwon.exe", *arguments, "--json", cwd=wine.profile))


def hook(wine, **payload):
    """Through cmd, with the command that set-up wrote."""
    settings = json.loads((wine.profile / ".claude/settings.json").read_bytes())
    command = settings["hooks"][payload["hook_event_name"]][0]["hooks"][0]["command"]
    shell = f"import subprocess; subprocess.run({command!a}, shell=True, check=True)"
    payload = {"session_id": "s", "cwd": wine.path(wine.profile)} | payload
    return wine.run("python", "-c", shell, stdin=json.dumps(payload))


def test_doctor_is_content(wine):
    checks = {check["name"]: check["status"] for check in hardwon(wine, "doctor")["checks"]}
    assert [checks[name] for name in ("Claude Code: hook", "Codex: hook", "MCP server", "embeddings")] == ["ok"] * 4


def test_a_hook_starts_the_worker_which_keeps_gates_and_recalls_by_meaning(wine):
    hardwon(wine, "remember", "Never force-push to main")
    hardwon(wine, "remember", "Customers get their money back within five days of a return")
    hardwon(wine, "embed")
    assert not hardwon(wine, "worker", "stop")["running"]
    push = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git push -f origin main"}}
    assert '"deny"' in hook(wine, **push)

    deadline, question = time.monotonic() + 120, "how long until a buyer is refunded for a returned order?"
    while not any("vector" in one["paths"] for one in hardwon(wine, "last")["recalls"]):  # only the worker has a model
        assert time.monotonic() < deadline
        hook(wine, hook_event_name="UserPromptSubmit", prompt=question, session_id=str(time.monotonic()))
    assert hardwon(wine, "worker", "status")["running"]
    assert '"deny"' in hook(wine, **push)
    assert not hardwon(wine, "worker", "stop")["running"]
    assert hardwon(wine, "stats")["prompts"] > 0


def test_the_core_tests_pass(wine):
    environment = wine.profile / ".local/share/hardwon-venv"
    install = [BIN / "uv", "pip", "install", "--python", BIN / "python", "--python-version=3.11"]
    install += ["--python-platform=windows", "--target", environment / "Lib/site-packages", "-c", "constraints.txt"]
    environ = {"HOME": str(wine.prefix), **outside.NETWORK_ENVIRONMENT}
    subprocess.run([*install, "pytest", "hypothesis"], cwd=outside.ROOT, env=environ, check=True)
    pytest_run = [environment / "Scripts/python.exe", "-m", "pytest", "-q", "-p", "no:cacheprovider", "--no-skips"]
    wine.run(*pytest_run, "@tests/windows/core.txt", cwd=outside.ROOT)


def test_uninstall_works_while_the_mcp_server_runs(wine):
    programs = wine.profile / "AppData/Local/hardwon/bin"
    script = f"""if True:
        import subprocess
        server = subprocess.Popen([{wine.path(programs / "hardwon-mcp.exe")!a}], stdin=subprocess.PIPE)
        subprocess.run([{wine.path(wine.profile / ".local/bin/hardwon.exe")!a}, "uninstall", "--yes"], check=True)
        server.communicate()"""
    try:
        wine.run("python", "-c", script)
        assert not list(programs.glob("*.exe")) and not (wine.profile / ".claude/settings.json").exists()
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
