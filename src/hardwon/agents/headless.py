"""Starts an agent's own command to put one question to its model, for the `headless` module of each agent.

The command logs in as it always does. Its tokens are never read, copied or refreshed here.
"""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from hardwon.agents.fields import embedded
from hardwon.core.errors import ProviderError
from hardwon.core.model import Json


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = ""
    tokens: int | None = None
    error: str = ""  # in the client's own words
    wait: float = 0  # seconds until a limit ends, where the client gives a number


@dataclass(frozen=True, slots=True)
class Output:
    code: int | None  # None if it was stopped before it could try again
    out: str
    err: str

    def events(self, kind: str) -> list[Json]:
        """Its JSON lines of one `type`."""
        return [event for event in map(embedded, self.out.split("\n")) if event.get("type") == kind]

    @property
    def complaint(self) -> str:
        return self.err.strip()[-300:] or f"it exited with code {self.code}"


@dataclass(frozen=True, slots=True)
class Launch:
    program: str
    folder: Path  # private, empty at first and deleted afterwards
    environ: dict[str, str]  # a copy, for the agent's module to change
    model: str  # empty: the user's own choice in that agent
    seconds: int

    @property
    def cwd(self) -> Path:
        return self.folder / "hardwon-model"

    def write(self, name: str, text: str) -> Path:
        """Text reaches a client through files and stdin, since any user of the machine can read its arguments."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode("utf-8", "replace"))
        return path

    def run(self, arguments: Sequence[str], stdin: str = "", *, retrying: str = "") -> Output:
        """A client is stopped when it prints a match for `retrying`. Nothing that it started outlives it."""
        # Files, because a pipe would wait for the client's stray children.
        given, out, err = self.write("stdin", stdin), self.write("stdout", ""), self.write("stderr", "")
        with given.open("rb") as source, out.open("wb") as results, err.open("wb") as errors:
            process = subprocess.Popen(
                [self.program, *arguments],
                stdin=source,
                stdout=results,
                stderr=errors,
                cwd=self.cwd,
                env=self.environ | {"PWD": str(self.cwd)},
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        deadline = time.monotonic() + self.seconds
        try:
            while (code := process.poll()) is None and not (retrying and re.search(retrying, _read(out) + _read(err))):
                if time.monotonic() > deadline:
                    raise ProviderError(
                        f"{self.program} did not answer within {self.seconds} seconds. Raise llm_timeout_seconds."
                    )
                time.sleep(0.02)
        finally:
            _end_group(process)
        return Output(code, _read(out), _read(err))


class Headless(Protocol):
    PROGRAM: str
    LOGIN: str  # what to run when it is not logged in

    def ask(self, launch: Launch, instructions: str, material: str) -> Reply:
        """One request, with no tools, hooks, MCP servers, project instructions, transcript or second try."""


def _read(path: Path) -> str:
    return path.read_bytes().decode("utf-8-sig", "replace")


def _end_group(process: subprocess.Popen[bytes]) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS refuses a group of zombies
            os.killpg(process.pid, signal.SIGKILL)
    elif process.poll() is None:
        subprocess.run(["taskkill", "/f", "/t", "/pid", str(process.pid)], capture_output=True, check=False)
    process.kill()
    process.wait()
