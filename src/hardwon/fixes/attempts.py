"""A stored tool call as the learners read it: its steps, and the folder in which each ran."""

import posixpath
import re
from collections.abc import Callable
from functools import cached_property

from hardwon.capture import places
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.capture.rows import SEEN_LIVE
from hardwon.core.model import SHELL_FOLDER, ToolCall
from hardwon.fixes.conditions import asked_folder, from_the_top, is_unconfined
from hardwon.shell.steps import CommandStep, steps
from hardwon.text import failures

_TOP = re.compile(r"^\$\(git rev-parse --show-toplevel\)|^\$\{?CLAUDE_PROJECT_DIR\}?")
FAILED_CD = "cd: no such file or directory"  # a signature


class Attempt:
    def __init__(self, event: EventRow, session: SessionRow, load: Callable[[EventRow], ToolCall | None]) -> None:
        self.event, self._session, self._load = event, session, load
        self.top = session["root"] or session["folder"]
        self.error, self.worked = event["error"], event["status"] == "ok"

    @cached_property
    def call(self) -> ToolCall:
        return self._load(self.event) or ToolCall("")

    @cached_property
    def steps(self) -> tuple[CommandStep, ...]:
        every = steps(self.event["text"]) if self.event["action"] == "shell" else ()
        return tuple(step._replace(words=tuple(map(self.local, step.words))) for step in every)

    @property
    def is_unconfined(self) -> bool:
        return is_unconfined(self.call)

    @cached_property
    def _signatures(self) -> set[str]:
        output = self.call.output
        return set(map(failures.signature, (self.error, failures.error_line(output), *failures.other_causes(output))))

    def shows(self, signature: str) -> bool:
        """A pipe, or another error, can hide that this one is still there."""
        return signature in self._signatures

    def folder(self, step: CommandStep) -> str | None:
        """From the top of the project. None if that is elsewhere, or cannot be told."""
        stood, asked = str(self.call.input.get(SHELL_FOLDER) or ""), asked_folder(self.call)
        start, target = asked or stood, _TOP.sub(lambda _: self.top, step.folder)
        if failures.signature(self.error) == FAILED_CD:
            target = ""
        elif self.event["seen"] == SEEN_LIVE and not asked and (last := self.steps[-1].folder):
            # A hook tells where the shell stood afterwards.
            went = re.sub(r"^(?:\.\.?(?:/|$))+", "", posixpath.normpath(last))
            if (start or self._session["folder"]).endswith(f"/{went}".rstrip("/")) and not target.startswith("/"):
                if step.folder != last:
                    return None
                target = ""
        if "$" in target or target.startswith(("~", "-")):
            return None
        path = posixpath.join(start or self._session["folder"], target, "_")
        return from_the_top(posixpath.dirname(places.relative(path, self._session["folder"], self.top)))

    def local(self, text: str) -> str:
        """With paths from the top of the project, which hold in every clone of it."""
        if len(self.top) < 2 or self.top not in text:
            return text
        top = re.escape(self.top)
        return re.sub(rf"{top}(?![\w.-])", ".", re.sub(rf"{top}/(?=[\w.])", "", text))
