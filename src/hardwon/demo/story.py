"""Plays a short story through the real hook, in a scratch home that is then removed.

The people's and the agents' lines are scripted, and no command of theirs is run. Hardwon's lines are its real answers.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Generator, Iterator
from pathlib import Path

from hardwon import agents
from hardwon.agents.installer import InstallTarget
from hardwon.core.errors import HardwonError
from hardwon.core.files import write_atomically
from hardwon.core.model import Json
from hardwon.demo.records import DemoLine
from hardwon.setup import launcher

_TIME_LIMIT = 60
_NO_CLIENT = "Error: Cannot find module '.prisma/client/default'"
_INHERITED = ("PATH", "SYSTEMROOT", "COMSPEC", "TZ")


def play() -> Generator[DemoLine, None, None]:
    with tempfile.TemporaryDirectory(prefix="hardwon-demo-") as scratch:
        stage = _Stage(Path(scratch).resolve())
        yield from _first_session(_Session(stage, "claude-code"))
        yield from _second_session(_Session(stage, "codex"))


def _first_session(session: "_Session") -> Iterator[DemoLine]:
    yield DemoLine("scene", "You work with Claude Code, in a project called shop.")
    yield from session.types("Add refunds to the checkout.")
    yield from session.runs("npm install stripe", "added 1 package")
    yield from session.types("No, never use npm in this repo, always use pnpm.")
    yield from session.runs("pnpm test", _NO_CLIENT, failed=True)
    yield from session.runs("pnpm prisma generate", "Generated Prisma Client")
    yield from session.runs("pnpm test", "Tests: 12 passed")
    yield from session.says("Refunds are in, and the tests pass.")
    yield from session.stage.hardwon("remember", "--kind", "rule", "Never force-push to main")
    yield from session.tries("git push --force origin main")
    yield from session.send("SessionEnd")


def _second_session(session: "_Session") -> Iterator[DemoLine]:
    yield DemoLine("scene", "Later you open Codex, which has never seen this project.")
    yield from session.send("SessionStart", source="startup")
    yield from session.runs("pnpm test", _NO_CLIENT, failed=True)
    yield from session.tries("git push origin +HEAD:main")


class _Stage:
    """A home and a repository that share nothing with the user's."""

    def __init__(self, scratch: Path) -> None:
        self.project, home = scratch / "shop", scratch / "memory"
        write_atomically(self.project / ".git" / "HEAD", b"ref: refs/heads/main\n")
        write_atomically(self.project / ".git" / "description", b"")
        self.environ = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.environ |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(scratch))
        self.environ |= {"HARDWON_HOME": str(home), "HARDWON_WORKER": "off", "HARDWON_EMBEDDINGS": "off"}
        self.environ |= {"OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"}
        self.site = InstallTarget(self.environ, home)
        launcher.write(launcher.install(self.site))

    def hardwon(self, *arguments: str) -> Iterator[DemoLine]:
        yield DemoLine("terminal", shlex.join(["hardwon", *arguments]))
        yield DemoLine("to you", self.run([sys.executable, "-P", "-m", "hardwon", *arguments]).strip())

    def run(self, command: list[str], stdin: str = "") -> str:
        try:
            done = subprocess.run(
                command,
                input=stdin,
                capture_output=True,
                encoding="utf-8",
                cwd=self.project,
                env=self.environ,
                timeout=_TIME_LIMIT,
                check=True,
            )
        except subprocess.SubprocessError as error:
            raise HardwonError(f"The demo could not go on: {error} `hardwon doctor` may know why.") from error
        return done.stdout


class _Session:
    def __init__(self, stage: _Stage, agent: str) -> None:
        self.stage, self._agent, self._id = stage, agent, str(uuid.uuid4())

    def types(self, prompt: str) -> Iterator[DemoLine]:
        yield DemoLine("you", prompt)
        yield from self.send("UserPromptSubmit", prompt=prompt)

    def says(self, reply: str) -> Iterator[DemoLine]:
        yield DemoLine("agent", reply, agents.title(self._agent))
        yield from self.send("Stop", last_assistant_message=reply)

    def tries(self, command: str) -> Iterator[DemoLine]:
        yield DemoLine("agent", f"$ {command}", agents.title(self._agent))
        yield from self.send("PreToolUse", **_call(command))

    def runs(self, command: str, output: str, *, failed: bool = False) -> Iterator[DemoLine]:
        yield DemoLine("agent", f"$ {command}\n{output}", agents.title(self._agent))
        if self._agent == "codex":
            yield from self.send("PostToolUse", **_call(command), tool_response=output)
        elif failed:
            yield from self.send("PostToolUseFailure", **_call(command), error=f"Exit code 1\n{output}")
        else:
            yield from self.send("PostToolUse", **_call(command), tool_response={"stdout": output})

    def send(self, name: str, **fields: object) -> Iterator[DemoLine]:
        payload = {"hook_event_name": name, "session_id": self._id, "cwd": str(self.stage.project), **fields}
        answer = json.loads(self.stage.run([str(self.stage.site.launcher), self._agent], json.dumps(payload)) or "{}")
        specific = answer.get("hookSpecificOutput", {})
        if told := specific.get("permissionDecisionReason") or specific.get("additionalContext"):
            yield DemoLine("to agent", told, agents.title(self._agent))
        elif notice := answer.get("systemMessage"):
            yield DemoLine("to you", notice)


def _call(command: str) -> Json:
    return {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": uuid.uuid4().hex}
