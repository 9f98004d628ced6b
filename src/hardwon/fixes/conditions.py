"""Whether a fix bears on the call that has just failed. The same error line can have another cause."""

import posixpath
import re
from typing import NamedTuple

from hardwon.capture import places
from hardwon.core.model import SHELL_FOLDER, ToolCall

_WORKTREE = r"^(?:\.\w+/)?\.?worktrees/[^/]+/?"


class Conditions(NamedTuple):
    has: tuple[str, ...] = ()  # words that the command must have
    lacks: tuple[str, ...] = ()  # what the fix adds: a command with all of it has tried the fix
    first: tuple[str, ...] = ()  # the commands that the fix runs first, likewise
    folder: str | None = None  # where the fix says to run it
    confined: bool = False  # the fix is to leave the sandbox

    def hold_for(self, call: ToolCall, root: str, start: str) -> bool:
        """`root` is the top of the worktree, and `start` the session's folder."""
        if self.lacks and all(has_words(call.subject, words) for words in self.lacks):
            return False
        if self.first and all(re.search(rf"{re.escape(one)} *(?:[;&|\n]|\d?>)", call.subject) for one in self.first):
            return False
        if self.folder is not None and self.folder == _folder_of(call, root, start):
            return False
        return all(has_words(call.subject, words) for words in self.has) and not (self.confined and is_unconfined(call))


def has_words(command: str, words: str) -> bool:
    return words in command if len(words) == 1 else bool(re.search(rf"(?<![\w-]){re.escape(words)}(?![\w-])", command))


def is_unconfined(call: ToolCall) -> bool:
    given = call.input
    return given.get("sandbox_permissions") == "require_escalated" or given.get("dangerouslyDisableSandbox") is True


def asked_folder(call: ToolCall) -> str:
    names = ("workdir", "working_directory", "cwd", "dir_path", "directory")
    return next((str(call.input[name]) for name in names if call.input.get(name)), "")


def from_the_top(folder: str) -> str | None:
    """A worktree that is kept inside the project is a top of its own. None for a folder outside."""
    return None if re.match(r"/|\.\.(?:/|$)|[A-Za-z]:", folder) else re.sub(_WORKTREE, "", folder)


def _folder_of(call: ToolCall, root: str, start: str) -> str | None:
    """Where a hook's call ended, as nearly as can be told without parsing it."""
    folder = asked_folder(call) or str(call.input.get(SHELL_FOLDER) or "")
    if not folder and "cd:" not in call.output and (moved := re.match(r"""\(?cd ["']?([^\s"';&]+)""", call.subject)):
        folder = moved[1]
    return from_the_top(posixpath.dirname(places.relative(posixpath.join(folder, "_"), places.normal(start), root)))
