"""What macOS and Windows do differently, as far as it can be tried on Linux."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import hardwon
from hardwon.agents import windows
from hardwon.agents.installer import InstallTarget, installers, is_hook_command
from hardwon.agents.settings.mcp import is_server_command
from hardwon.capture import places
from hardwon.core import config, files
from hardwon.core.model import Place, ToolCall
from hardwon.doctor.actions import examine
from hardwon.gates import globs
from hardwon.gates.exact import form
from hardwon.gates.gate import CompiledGate
from hardwon.gates.location import CallLocation
from hardwon.gates.rulebook import Rulebook
from hardwon.hook.client import socket_folder
from hardwon.setup import connecting
from hardwon.worker import loopback
from hardwon.worker.listening import Listener
from tests.support.commands import BIN
from tests.support.outside import ROOT


def test_windows_launchers_find_their_home_and_uninstall_leaves_nothing(home, monkeypatch):
    monkeypatch.delenv("HARDWON_HOME")
    site = InstallTarget(os.environ, home / "Zoë O'Neil" / "hardwon", is_windows=True)
    connecting.connect(site, config.load(site.home), list(installers()), write=True)
    assert sorted(path.name for path in site.launcher.parent.iterdir()) == ["hardwon-hook.exe", "hardwon-mcp.exe"]
    checks = {check.name: check.status for check in examine(site).checks}
    assert "broken" not in checks.values()
    assert (checks["Claude Code: hook"], checks["Codex: hook"], checks["MCP server"]) == ("ok",) * 3
    assert not config.find_home().exists()

    payload = b'{"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": "/shop", "prompt": "add refunds"}'
    subprocess.run(["bash", "-c", site.hook_command("claude-code")], input=payload, check=True)
    with hardwon.open(site.home) as memory:
        assert memory.stats(all_projects=True).prompts == 1

    assert not any(one.edits for one in connecting.connect(site, config.load(site.home), ["codex"], write=False).agents)
    connecting.disconnect(site, write=True)
    assert not connecting.disconnect(site, write=False).agents and not list(site.launcher.parent.iterdir())


@pytest.mark.parametrize(
    ("folder", "agent", "command"),
    [
        (r"C:\Users\zoe", "codex", "C:/Users/zoe/bin/hardwon-hook.exe codex"),
        (r"C:\Users\Zoe Doe", "claude-code", 'C:/Users/"Zoe Doe"/bin/hardwon-hook.exe claude-code'),
        (r"C:\Users\Zoe $x", "claude-code", "'C:/Users/Zoe $x/bin/hardwon-hook.exe' claude-code"),
        (r"C:\Users\O'Neil $x", "codex", "& 'C:/Users/O''Neil $x/bin/hardwon-hook.exe' codex"),
    ],
)
def test_a_windows_hook_is_spelled_for_its_hosts_shell(folder, agent, command):
    assert windows.hook_command(folder + r"\bin\hardwon-hook.exe", agent) == command
    assert is_hook_command(command, agent) and not is_hook_command(f"mine.exe; {command}", agent)
    assert is_server_command(folder + r"\bin\hardwon-mcp.exe")


def test_a_file_that_is_open_for_a_moment_is_still_replaced(home, monkeypatch):
    refusals, replace = [PermissionError(13, "in use")] * 3, os.replace

    def as_windows(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(os, "replace", as_windows)
    monkeypatch.setattr(files, "_BUSY_SECONDS", 30)
    files.write_atomically(home / "snapshot", b"new")
    assert [(path.name, path.read_bytes()) for path in home.iterdir()] == [("snapshot", b"new")]


def protects(glob, root, call):
    gate = CompiledGate(
        "m1",
        "p",
        form("", paths=[glob], access=["edit", "delete"], branches=(), unless=(), tools=(), needs=(), instead=""),
    )
    return bool(Rulebook.of([gate]).hits(call, CallLocation(Place(root), root, lambda place: "p", live=False), ()))


@pytest.mark.parametrize("ignores_case", [True, False])
def test_a_protected_file_is_protected_in_any_case_where_the_disk_ignores_it(ignores_case, monkeypatch, request):
    monkeypatch.setattr(places, "IGNORES_CASE", ignores_case)
    globs._regex.cache_clear()
    request.addfinalizer(globs._regex.cache_clear)
    for path in ("/Users/zoe/shop/config/PROD.env", "/users/zoe/Shop/config/Prod.env"):
        assert protects("config/Prod.env", "/Users/zoe/shop", ToolCall("Edit", "edit", files=(path,))) == ignores_case
    assert protects("config/Prod.env", "/Users/zoe/shop", ToolCall("Edit", "edit", files=("config/Prod.env",)))


@pytest.mark.parametrize(
    "command", ["rm /c/shop/config/prod.env", "cd C:/shop/config && rm prod.env", "rm config/prod.env"]
)
def test_gates_follow_windows_paths(command):
    assert protects("config/prod.env", "C:/shop", ToolCall("Bash", "shell", command))
    assert not protects("config/prod.env", "C:/shop", ToolCall("Bash", "shell", command.replace("config", "docs")))


def test_the_workers_socket_fits_macos_in_any_home():
    homes = ["/Users/" + letter * size for letter in "aë記" for size in range(300)]
    assert max(len(f"{socket_folder(home)}/worker".encode()) for home in homes) < 104


def test_on_a_port_the_worker_and_its_callers_each_prove_themselves(home):
    first, second = (Listener(home / name, on_port=True) for name in ("first", "second"))
    own = (home / "first").read_bytes()
    # A worker has died, and something else has its port: one that checks, and one that takes any caller.
    (home / "stale").write_bytes((home / "second").read_bytes()[:32] + own[32:])

    def serve(admit):
        with first.socket.accept()[0] as connection:
            admit(connection)
            return connection.recv(100)

    with first.socket, second.socket, ThreadPoolExecutor(1) as pool:
        heard = pool.submit(serve, first.admit)
        with closing(loopback.connect(str(home / "first"), 30)) as connection:
            connection.sendall(b"prompt")
        assert heard.result() == b"prompt"

        heard = pool.submit(serve, first.admit)
        with pytest.raises(ConnectionError):
            loopback.connect(str(home / "stale"), 30)
        assert isinstance(heard.exception(), PermissionError)

        heard = pool.submit(serve, lambda connection: connection.sendall(connection.recv(16)))
        with pytest.raises(ConnectionError):
            loopback.connect(str(home / "stale"), 30)
        assert heard.result() == b""


def test_no_command_leans_on_the_locales_encoding(project):
    strict = [sys.executable, "-X", "warn_default_encoding", "-m", "hardwon"]
    environ = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    log = Path(ROOT, "tests/samples/claude-code/session.jsonl")
    for arguments in (["setup", "--agent=codex", "--yes"], ["import", log], ["sessions", "--all-projects"], []):
        done = subprocess.run([*strict, *arguments], env=environ, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.full
def test_the_source_uses_nothing_that_windows_lacks(tmp_path):
    command = [sys.executable, "-m", "mypy", "--platform", "win32", "--cache-dir", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    "rest", [["Doe/bin/hardwon-hook.exe claude-code"], ["-", "Doe/hardwon-hook.exe", "claude-code"]]
)
def test_a_hook_whose_path_was_cut_at_a_space_knows_its_agent(rest):
    payload = b'{"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": "/shop", "prompt": "add refunds"}'
    subprocess.run([BIN / "hardwon-hook", *rest], input=payload, check=True)
    with hardwon.open() as memory:
        assert memory.stats(all_projects=True).prompts == 1
