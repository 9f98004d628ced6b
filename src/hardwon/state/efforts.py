"""What each tool call was an effort at, and the setbacks among them: a piece of work that failed, until it worked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from hardwon.capture.row_types import EventRow
from hardwon.shell.chores import chore
from hardwon.shell.steps import steps
from hardwon.text import failures

EDITING = "editing"
TESTING = "testing"
BUILDING = "building"
VERSIONING = "version control"
NAVIGATION = "navigation"
DEPENDENCIES = "dependencies"
CHECKS = ("test", "check", "build", "typecheck", "lint", "format")  # a line that does several counts as the first

_STRUGGLE = 2  # failures
_INSTALLING = re.compile(
    r"(?:npm|pnpm|yarn|bun|pip3?|uv(?: pip)?|poetry|pdm|cargo|go(?: mod)?|bundle|gem|composer|brew|apt(?:-get)?|mise)"
    r" (?:install|i|ci|add|remove|uninstall|update|upgrade|sync|lock|get|tidy|download|require)(?= |$)"
)
_NO_MATCH = re.compile(r"(?i)not found in|(?:failed to|not) find|not match")
_GIT = re.compile(r"(?:git|gh|glab|jj|hg)(?: -C \S+)?( \w+)?(?= |$)")


class Effort(NamedTuple):
    event: EventRow
    capability: str  # '' where it shows none
    work: str  # the same for another try at the same thing
    failed: bool
    changes: bool = False


@dataclass(slots=True)
class Setback:
    failures: list[Effort]
    edits: list[EventRow] = field(default_factory=list)  # since the first failure
    success: Effort | None = None

    @property
    def is_struggle(self) -> bool:
        """A failed read or edit is mostly mended by looking again, which teaches nothing."""
        first = self.failures[0]
        if first.event["action"] == "edit":
            by_shell = bool(self.success and self.success.event["action"] == "shell")
            return len(self.failures) >= _STRUGGLE and by_shell and bool(_NO_MATCH.search(first.event["error"]))
        return len(self.failures) >= _STRUGGLE and first.event["action"] == "shell" and first.capability != NAVIGATION


def effort(event: EventRow) -> Effort:
    action = event["action"]
    # A `grep` that finds nothing fails without a word, and so has not failed.
    failed = event["status"] == "failed" and failures.was_run(event["error"])
    if action == "shell":
        capability, work, changes = _command(event["text"])
        return Effort(event, capability, work, failed and bool(event["error"] or capability != NAVIGATION), changes)
    if action == "edit":
        return Effort(event, EDITING, f"edit {event['text']}", failed, changes=True)
    if action == "other":
        return Effort(event, "", event["tool"], failed)
    return Effort(event, NAVIGATION, NAVIGATION, failed)


def efforts(events: Sequence[EventRow]) -> list[Effort]:
    return [effort(event) for event in events if event["kind"] == "tool"]


def clears(success: Effort, failure: Effort) -> bool:
    """A project's own `check` task stands for all of its checks, and an edit may be made through the shell."""
    if success.event["status"] != "ok":
        return False
    if failure.event["action"] == "edit" and success.event["action"] == "shell":
        name = failure.event["text"].rpartition("/")[2]
        return bool(success.changes and name and name in success.event["text"])
    return success.work == failure.work or (success.work == "check" and failure.work in CHECKS)


def setbacks(calls: Sequence[Effort]) -> Iterator[Setback]:
    """Those that ended, as they did; then those that did not. Work that a subagent takes up is the same work."""
    unended: dict[str, Setback] = {}
    for one in calls:
        if one.failed:
            unended.setdefault(one.work, Setback([])).failures.append(one)
        for work, setback in list(unended.items()):
            if clears(one, setback.failures[0]):
                setback.success = one
                yield unended.pop(work)
            elif one.capability == EDITING and one.event["status"] == "ok":
                setback.edits.append(one.event)
    yield from unended.values()


@lru_cache(maxsize=4096)
def _command(line: str) -> tuple[str, str, bool]:
    every = steps(line)
    changes = any(step.rewrites for step in every)
    purposes = {known.purpose for known in map(chore, every) if known}
    if purpose := next((purpose for purpose in CHECKS if purpose in purposes), ""):
        return TESTING if purpose == "test" else BUILDING, purpose, changes
    doing = [step.core for step in every if not step.only_looks and not step.piped]
    if not doing:
        return NAVIGATION, NAVIGATION, False
    if any(map(_INSTALLING.match, doing)):
        return DEPENDENCIES, DEPENDENCIES, changes
    if git := _GIT.match(doing[-1]):
        return VERSIONING, f"git{git[1] or ''}", changes
    return "", " ".join(doing[-1].split()[:2]), changes
