"""Plays a short story through the real hook, in a scratch home that is then removed.

The people's and the agents' lines are scripted, and no command of theirs is run. Hardwon's lines are its real answers,
in which `…` stands for lines that are left out.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from hardwon import agents
from hardwon.agents.installer import InstallTarget
from hardwon.core.errors import HardwonError
from hardwon.core.files import write_atomically
from hardwon.demo.records import DemoLine
from hardwon.setup import launcher
from hardwon.text.plain import CLOSE_MARK, OPEN_MARK

_TIME_LIMIT = 60
_COMMIT = (
    "Wait 35 seconds before retrying a payment\n\nThe bank locks a card that is charged twice in 30, so we must wait."
)
_SHORTER = "@@\n-RETRY_DELAY_SECONDS = 35\n+RETRY_DELAY_SECONDS = 5"
_INHERITED = ("PATH", "SYSTEMROOT", "COMSPEC", "TZ")


def play() -> Generator[DemoLine, None, None]:
    with tempfile.TemporaryDirectory(prefix="hardwon-demo-") as scratch:
        stage = _Stage(Path(scratch).resolve())
        yield from _teaching(_Session(stage, "claude-code"))
        yield from _telling(_Session(stage, "codex"))
        yield from _carrying_on(_Session(stage, "claude-code"))


def _teaching(claude: "_Session") -> Iterator[DemoLine]:
    yield DemoLine("scene", "1. You say something in passing, and your agent notes it.")
    said = "abandoned carts go after 30 days"
    yield from claude.types(f"Just so you know, {said}.")
    yield from claude.says(f'Hardwon decision: Abandoned carts expire after 30 days. — "{said}"')
    yield from claude.types("Why is checkout slow?")
    yield from claude.says("It loads the tax table once for every line of an order.")
    yield from claude.send("SessionEnd")


def _telling(codex: "_Session") -> Iterator[DemoLine]:
    yield DemoLine("scene", "2. Codex is told when it starts. Then you change your mind.")
    yield from codex.starts("expire after")
    [decision] = json.loads(codex.stage.run(_hardwon("list", "--kind", "decision", "--json")))["memories"]
    said = "make that 7 days"
    yield from codex.types(f"Legal called about abandoned carts: {said}.", "7 days")
    yield from codex.says(
        f'Hardwon decision (replaces {decision["id"]}): Abandoned carts expire after 7 days. — "{said}"'
    )

    yield DemoLine("scene", "3. An old commit explains the line that the agent is about to change.")
    yield from codex.types("Customers hate the spinner. Shorten it.")
    yield from codex.calls("PreToolUse", "edits payments.py", "apply_patch", _patch("Update", "payments.py", _SHORTER))
    yield from codex.says("I left the delay alone: any shorter, and the bank locks the card.")

    yield DemoLine("scene", "4. A rule of yours stops a command, however it is spelled.")
    yield from codex.stage.hardwon("remember", "Never force-push to main")
    push = "git push origin +HEAD:main"
    yield from codex.calls("PreToolUse", f"$ {push}", "Bash", push)

    yield DemoLine("scene", "5. Codex meets its rate limit in mid-task. Claude Code knows where it stopped.")
    yield from codex.types("Add partial refunds.")
    written = _patch("Add", "refunds.py", "+def refund(): ...")
    yield from codex.calls("PostToolUse", "writes refunds.py", "apply_patch", written, "Success. Updated the files.")
    yield from codex.send("SessionEnd")


def _carrying_on(claude: "_Session") -> Iterator[DemoLine]:
    yield from claude.starts("expire after", "refunds.py")
    yield DemoLine("scene", "6. You search every agent's past, and the answer is in the result.")
    yield from claude.stage.hardwon("search", "slow checkout", "--limit", "1")


class _Stage:
    """A home and a repository that share nothing with the user's."""

    def __init__(self, scratch: Path) -> None:
        self.project, home = scratch / "shop", scratch / "memory"
        self.environ = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.environ |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(scratch))
        self.environ |= {"HARDWON_HOME": str(home), "HARDWON_WORKER": "off", "HARDWON_EMBEDDINGS": "off"}
        self.environ |= {"OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1", "GIT_CONFIG_NOSYSTEM": "1"}
        self.site = InstallTarget(self.environ, home)
        launcher.write(launcher.install(self.site))
        write_atomically(self.project / "payments.py", b"RETRY_DELAY_SECONDS = 35\n")
        git = ["git", "-c", "user.name=dev", "-c", "user.email=dev@example.com"]
        for arguments in (["init"], ["checkout", "-b", "main"], ["add", "."], ["commit", "-m", _COMMIT]):
            self.run([*git, *arguments])
        self.run(_hardwon("learn"))  # as the worker would, which the demo must not leave behind

    def hardwon(self, *arguments: str) -> Iterator[DemoLine]:
        yield DemoLine("terminal", shlex.join(["hardwon", *arguments]))
        yield DemoLine("to you", self.run(_hardwon(*arguments)).strip())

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
        except (subprocess.SubprocessError, OSError) as error:
            raise HardwonError(f"The demo could not go on: {error}. `hardwon doctor` may know why.") from error
        return done.stdout


class _Session:
    def __init__(self, stage: _Stage, agent: str) -> None:
        self.stage, self._agent, self._id = stage, agent, str(uuid.uuid4())

    def starts(self, *about: str) -> Iterator[DemoLine]:
        yield from self.send("SessionStart", *about, source="startup")

    def types(self, prompt: str, *about: str) -> Iterator[DemoLine]:
        yield DemoLine("you", prompt)
        yield from self.send("UserPromptSubmit", *about, prompt=prompt)

    def says(self, reply: str) -> Iterator[DemoLine]:
        yield DemoLine("agent", reply, agents.title(self._agent))
        yield from self.send("Stop", last_assistant_message=reply)

    def calls(self, moment: str, shown: str, tool: str, command: str, output: str = "") -> Iterator[DemoLine]:
        yield DemoLine("agent", shown, agents.title(self._agent))
        call = {"tool_name": tool, "tool_input": {"command": command}, "tool_use_id": uuid.uuid4().hex}
        yield from self.send(moment, **call, tool_response=output)

    def send(self, name: str, *about: str, **fields: object) -> Iterator[DemoLine]:
        """With `about`, only the items that hold one of those words are shown."""
        payload = {"hook_event_name": name, "session_id": self._id, "cwd": str(self.stage.project), **fields}
        answer = json.loads(self.stage.run([str(self.stage.site.launcher), self._agent], json.dumps(payload)) or "{}")
        specific = answer.get("hookSpecificOutput", {})
        if told := specific.get("permissionDecisionReason") or specific.get("additionalContext"):
            if shown := _items(told, about):
                yield DemoLine("to agent", shown, agents.title(self._agent))
        elif notice := answer.get("systemMessage"):
            yield DemoLine("to you", notice)


def _items(told: str, about: Sequence[str]) -> str:
    text = told.replace(OPEN_MARK, "").replace(CLOSE_MARK, "").strip()
    if not about:
        return text
    lines = []
    for heading, *items in (re.split(r"\n(?=- )", section) for section in text.split("\n\n")):
        if kept := [item for item in items if any(words in item for words in about)]:
            lines += [heading, *kept]
    return "\n".join([*lines, "…"]) if lines else ""


def _hardwon(*arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", "hardwon", *arguments]


def _patch(verb: str, file: str, lines: str) -> str:
    return f"*** Begin Patch\n*** {verb} File: {file}\n{lines}\n*** End Patch"
