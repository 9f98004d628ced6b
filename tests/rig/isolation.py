"""Starts a client with the test's scratch environment and no way out to any network."""

import contextlib
import functools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support import outside

TIME_LIMIT = 180


@dataclass
class Run:
    output: str  # what the client printed
    requests: list  # {"purpose": main | subagent | compact | side, "body": ...}, in order

    def sent(self, purpose="main", index=0):
        """All the text in one request to the model."""
        return "\n".join(
            _strings([request["body"] for request in self.requests if request["purpose"] == purpose][index])
        )


def program(name, folder="node_modules/.bin"):
    prefix = outside.setting("HARDWON_TEST_CLIENTS", "the npm prefix that holds the agent clients")
    path = Path(prefix, folder, name)
    return str(path) if path.exists() else pytest.skip(f"needs {name} in HARDWON_TEST_CLIENTS")


def environment(**variables):
    """The test's own environment, which the `home` fixture has cleared, with what a client needs to start."""
    assert os.environ["HOME"] != outside.REAL_ENVIRONMENT.get("HOME"), "clients only run in a scratch HOME"
    node = shutil.which("node", path=outside.REAL_ENVIRONMENT.get("PATH")) or pytest.skip("needs node on PATH")
    temporary = Path(os.environ["HOME"], "tmp")
    temporary.mkdir(exist_ok=True)
    path = os.environ["PATH"] + os.pathsep + os.path.dirname(node)
    return {**os.environ, "PATH": path, "SHELL": "/bin/bash", "TMPDIR": str(temporary), **variables}


def offline():
    """What to put in front of a command to give it a network of its own."""
    return _unshare() or pytest.skip("needs Linux network namespaces: root, or unprivileged user namespaces")


def user(client, prompt, answers):
    """What to put in front of a command to have somebody answer its questions."""
    return [sys.executable, str(Path(__file__).with_name("user.py")), client, prompt, answers]


def play(command, folder, steps, **variables):
    """Run the command to its end, which a refusal makes a failure. `steps` maps a request's purpose to the answers."""
    script = {"command": command, "folder": str(folder), "steps": steps, "environment": environment(**variables)}
    with tempfile.TemporaryDirectory(dir=script["environment"]["TMPDIR"]) as scratch:
        script_file, requests, printed = (Path(scratch, name) for name in ("script", "requests", "output"))
        script_file.write_text(json.dumps(script), encoding="utf-8")
        stage = [*offline(), sys.executable, "-m", "tests.rig.stage", script_file, requests]
        with printed.open("wb") as sink:  # a file, because a pipe would wait for the client's stray children
            process = subprocess.Popen(stage, cwd=outside.ROOT, stdout=sink, stderr=sink, start_new_session=True)
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(TIME_LIMIT)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        output = printed.read_text(encoding="utf-8", errors="replace")
        is_refused = any("status" in step for step in steps.get("main", ()))
        assert process.wait() == int(is_refused), f"{command[0]} failed or hung:\n{output}"
        return Run(output, [json.loads(line) for line in requests.read_bytes().splitlines()])


@functools.cache
def _unshare():
    for prefix in (["unshare", "--net"], ["unshare", "--net", "--map-root-user"]):
        if shutil.which("unshare") and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0:
            return prefix
    return None


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
