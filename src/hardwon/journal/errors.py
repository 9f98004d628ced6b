"""Each kind of command that failed in a session: how that ended, or that it did not."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TypedDict

from hardwon.capture.row_types import EventRow
from hardwon.core.model import digest
from hardwon.memories import wording
from hardwon.runtime.learning_run import keep_latest
from hardwon.shell.chores import chore
from hardwon.shell.steps import steps
from hardwon.text import failures
from hardwon.text.plain import one_line

STRUGGLE = "struggle"  # the kind of finding by which reflection knows what to read first

_CHECKS = ("build", "test", "lint", "typecheck", "check")
_FAILED_TEST = re.compile(r"FAIL|\(fail\)|[Aa]ssert")
_PART = " …"
_MAX_FAILING = 100  # kinds
_MAX_PAST, _MAX_OPEN, _MAX_WON = 4, 2, 10


class Failure(TypedDict):
    event: str
    at: float
    words: str
    cleared_by: list[str]
    tries: int
    whole: bool  # it was no run of chosen files or tests


@dataclass
class Errors:
    failing: dict[str, Failure] = field(default_factory=dict)
    ended: list[tuple[str, list[str]]] = field(default_factory=list)  # the words, and the events that they are from
    won: list[str] = field(default_factory=list)  # the calls that ended two failures or more
    last: str = ""  # the latest command or request
    is_strict: bool = False  # a whole check is not cleared by a part of it, as it is once the agent has signed off

    def add(self, event: EventRow) -> None:
        """One of the agent's own, and none of a subagent's."""
        if event["action"] == "shell" or event["kind"] in ("prompt", "request"):
            self.last = event["id"]
        if event["action"] != "shell":
            return
        if event["status"] == "ok" and self.failing:
            for kind, command in _kinds(event).items():
                # A lint task and its fixing twin report the same faults, and a `check` task stands for all checks.
                twin = {"lint": "format", "format": "lint"}.get(kind, "") if "lint" in command else ""
                for name in [name for name in self.failing if name in (_CHECKS if kind == "check" else (kind, twin))]:
                    if self.is_strict and self.failing[name]["whole"] and command.endswith(_PART):
                        continue
                    failure = self.failing.pop(name)
                    words = f"{failure['words']}; later `{one_line(command, 60)}` worked"
                    self.ended = [*self.ended, (words, [failure["event"], event["id"]])][-_MAX_PAST:]
                    self.won = [*self.won, event["id"]][-_MAX_WON:] if failure["tries"] > 1 else self.won
        elif event["status"] == "failed" and (kinds := _kinds(event)) and failures.was_run(event["error"]):
            kind = "test" if "test" in kinds and _FAILED_TEST.search(event["error"]) else [*kinds][-1]
            cause = f" with {wording.quoted(event['error'], 120)}" if event["error"] else ""
            words = f"`{one_line(' && '.join([*kinds.values()][-3:]), 80)}` failed{cause}"
            tries = 1 + (self.failing[kind]["tries"] if kind in self.failing else 0)
            self.failing[kind] = Failure(
                event=event["id"],
                at=event["at"],
                words=words,
                cleared_by=_cleared_by(event, kind),
                tries=tries,
                whole=kind in _CHECKS and not kinds[kind].endswith(_PART),
            )
            keep_latest(self.failing, _MAX_FAILING, but=_CHECKS)

    def past(self) -> list[tuple[str, list[str]]]:
        dropped = [one for kind, one in self.failing.items() if not self._is_open(kind)]
        told = [(f"{one['words']}; not seen to work later", [one["event"]]) for one in dropped]
        return [*told, *self.ended][-_MAX_PAST:]

    def open(self) -> list[Failure]:
        return [one for kind, one in self.failing.items() if self._is_open(kind)][-_MAX_OPEN:]

    def unmended(self, latest: Collection[str]) -> list[str]:
        """The events of the checks that still fail, and of other failures that are among the `latest` commands."""
        return [one["event"] for kind, one in self.failing.items() if kind in _CHECKS or one["event"] in latest]

    def _is_open(self, kind: str) -> bool:
        """Only a check can be said to be still failing. For the rest, moving on was the ending."""
        return kind in _CHECKS or self.failing[kind]["event"] == self.last


def name_of(text: str) -> str:
    return digest(text, size=4)


def _kinds(event: EventRow) -> dict[str, str]:
    """What a command line is for, and the step that does it."""
    kinds = {}
    for step in steps(event["text"]):
        if known := chore(step):
            kinds[known.purpose] = known.command + ("" if known.whole else _PART)
        elif not (step.only_looks or step.piped or step.rewrites):
            kinds[" ".join(re.sub(r" -C \S+", "", step.core).split()[:2])] = step.short
    return kinds


def _cleared_by(failure: EventRow, kind: str) -> list[str]:
    """The same step, or a whole check of its kind."""
    tried = steps(failure["text"])
    checks = [step for step in tried if (known := chore(step)) and known.purpose == kind]
    others = [step for step in tried if not (step.only_looks or step.piped)][-1:]
    return [*([kind, "check"] if checks else []), *(name_of(step.core) for step in checks or others)]
