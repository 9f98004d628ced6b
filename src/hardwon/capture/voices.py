"""Tells our own command that it is an agent which runs it.

The pre-tool hook sees the command line a moment earlier, and leaves word here. The environment would not do: a person
who types a command into their agent's prompt has the same one.
"""

import contextlib
import json
import re
import time
from collections.abc import Sequence
from pathlib import Path

from hardwon.core.files import write_atomically
from hardwon.core.home import Home
from hardwon.core.model import digest

_KEPT_SECONDS = 900  # the call may wait for the user's approval, or be refused and never end
_EXPANDED = re.compile(r"\$|^~|^(?=\S*+$)\S*[*?{]")


def expect(home: Path, arguments: Sequence[str]) -> None:
    write_atomically(_path(home, arguments), json.dumps(_certain(arguments)).encode())


def dismiss(home: Path, arguments: Sequence[str]) -> None:
    with contextlib.suppress(OSError):
        _path(home, arguments).unlink()


def is_agent(home: Path, arguments: Sequence[str]) -> bool:
    given = {digest(word) for word in arguments}
    for path in _folder(home).glob("[!.]*"):
        with contextlib.suppress(OSError, ValueError):
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()
            elif (expected := json.loads(path.read_bytes())) and _fits(expected, given):
                return True
    return False


def _fits(expected: list[str], given: set[str]) -> bool:
    """'' stands for words that the shell had yet to expand."""
    return set(expected) - {""} <= given if "" in expected else set(expected) == given


def _certain(arguments: Sequence[str]) -> list[str]:
    return ["" if _EXPANDED.search(word) else digest(word) for word in arguments]


def _path(home: Path, arguments: Sequence[str]) -> Path:
    return _folder(home) / digest(*arguments)


def _folder(home: Path) -> Path:
    return Home(home).voices
