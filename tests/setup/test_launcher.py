import os
import shutil
import subprocess
import sys

import pytest

from hardwon.agents.installer import InstallTarget, is_hook_command
from hardwon.setup import launcher

ECHO = "import os, sys; print(os.environ['HARDWON_HOME'], sys.argv[1], sys.stdin.read(), sys.flags.isolated, sep='|')"


@pytest.fixture
def site(home, monkeypatch):
    """A launcher in the most awkward of folders, for a client that says how it was started."""
    site = InstallTarget(os.environ, home / 'Zoë\'s "$HOME" `id` {x} 記憶')
    site.launcher.parent.mkdir(parents=True)
    (site.home / "client.py").write_text(ECHO)
    site.launcher.write_bytes(launcher.script(site.home, client=site.home / "client.py"))
    site.launcher.chmod(0o700)
    monkeypatch.delenv("HARDWON_HOME")
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    return site


def run(command, shell="sh"):
    done = subprocess.run([shutil.which(shell), "-c", command], input="{}", capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_the_hook_gets_its_home_its_agent_and_the_payload(site, shell):
    assert run(site.hook_command("codex"), shell) == f"{site.home}|codex|{{}}|1"
    assert is_hook_command(site.hook_command("codex"), "codex")


def test_a_home_in_the_agents_environment_wins(site, monkeypatch):
    monkeypatch.setenv("HARDWON_HOME", "/elsewhere")
    assert run(site.hook_command("codex")).startswith("/elsewhere|")


@pytest.mark.parametrize("damage", ["launcher gone", "not executable", "package gone", "python gone", "exits 2"])
def test_a_broken_install_says_nothing_and_blocks_nothing(site, damage):
    client = site.home / "client.py"
    {
        "launcher gone": site.launcher.unlink,
        "not executable": lambda: site.launcher.chmod(0o600),
        "package gone": client.unlink,
        "python gone": lambda: site.launcher.write_bytes(launcher.script(site.home, sys.executable + "-gone", client)),
        "exits 2": lambda: client.write_text("import sys; print('no', file=sys.stderr); sys.exit(2)"),
    }[damage]()
    assert run(site.hook_command("claude-code")) == ""


def test_a_session_starts_with_a_notice_when_hardwon_is_gone(site, monkeypatch):
    (site.home / "client.py").unlink()
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    done = subprocess.run([site.launcher, "codex"], input=b'{"hook_event_name": "SessionStart"}', capture_output=True)
    assert (done.returncode, b"gates do not hold" in done.stdout, done.stderr) == (0, True, b"")
    assert subprocess.run([site.launcher, "pi"], input=b"{}").returncode == 1  # which its plugin reports


def test_after_a_reinstall_elsewhere_the_command_on_path_takes_over(site, home, monkeypatch):
    (site.home / "client.py").unlink()
    (home / "hardwon-hook").write_text('#!/bin/sh\necho "new $1"\n')
    (home / "hardwon-hook").chmod(0o700)
    monkeypatch.setenv("PATH", f"{home}:/usr/bin:/bin")
    assert run(site.hook_command("codex")) == "new codex"


def test_a_launcher_that_finds_itself_on_path_ends(site, monkeypatch):
    (site.home / "client.py").unlink()
    monkeypatch.setenv("PATH", f"{site.launcher.parent}:/usr/bin:/bin")
    assert run(site.hook_command("codex")) == ""
