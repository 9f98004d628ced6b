"""Runs the installed commands as a user would, in the test's scratch environment."""

import io
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import forks

BIN = Path(sys.executable).parent


def hardwon(*arguments, cwd=None, stdin=None, code=0):
    done = forks.run([BIN / "hardwon", *arguments], (stdin or "").encode(), cwd=cwd, timeout=300)
    done.stdout, done.stderr = (
        io.TextIOWrapper(io.BytesIO(data), "utf-8").read() for data in (done.stdout, done.stderr)
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done


def hardwon_json(*arguments, **options):
    return json.loads(hardwon(*arguments, "--json", **options).stdout)


def hook(agent, payload):
    """The hook's answer as an object. It must succeed and keep quiet, whatever it is given."""
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    done = forks.run([BIN / "hardwon-hook", agent], data, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout or "{}")


def quicken_launcher():
    """Sends the installed hooks to the fork server, in a test that is about the agent's side of them."""
    command = shlex.join(forks.relayed(BIN / "hardwon-hook"))
    Path(os.environ["HARDWON_HOME"], "bin/hardwon-hook").write_text(f'#!/bin/sh\nexec {command} "$@"\n')


def git(folder, *arguments):
    identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *map(str, arguments)], check=True, capture_output=True)


def make_repository(folder, remote=None):
    os.makedirs(folder)
    if sys.platform == "win32" and not shutil.which("git"):  # as under Wine; hooks read only these files
        Path(folder, ".git/objects").mkdir(parents=True)
        Path(folder, ".git/HEAD").write_bytes(b"ref: refs/heads/main\n")
        Path(folder, ".git/description").touch()
        Path(folder, ".git/config").write_text(f'[remote "origin"]\nurl = {remote}\n' if remote else "")
        return Path(folder)
    git(folder, "init", "-b", "main")
    git(folder, "commit", "--allow-empty", "-m", "start")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return Path(folder)
