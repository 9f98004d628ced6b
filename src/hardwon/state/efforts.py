"""What each tool call was an effort at, and which success ends which failure."""

import re
from collections.abc import Sequence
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

_INSTALLING = re.compile(
    r"(?:npm|pnpm|yarn|bun|pip3?|uv(?: pip)?|poetry|pdm|cargo|go(?: mod)?|bundle|gem|composer|brew|apt(?:-get)?|mise)"
    r" (?:install|i|ci|add|remove|uninstall|update|upgrade|sync|lock|get|tidy|download|require)(?= |$)"
)
_GIT = re.compile(r"(?:git|gh|glab|jj|hg)(?: -C \S+)?( \w+)?(?= |$)")


class Effort(NamedTuple):
    event: EventRow
    capability: str  # '' where it shows none
    work: str  # the same for another try at the same thing
    failed: bool
    changes: bool = False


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


def clears(success: Effort, failure: EventRow, work: str) -> bool:
    """A project's own `check` task stands for all of its checks, and an edit may be made through the shell."""
    if success.event["status"] != "ok":
        return False
    if failure["action"] == "edit" and success.event["action"] == "shell":
        name = failure["text"].rpartition("/")[2]
        return bool(success.changes and name and name in success.event["text"])
    return success.work == work or (success.work == "check" and work in CHECKS)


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
