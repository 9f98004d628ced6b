"""How far a session got: what it edited, committed, got to pass and left failing. Names are kept as hashes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hardwon.capture.row_types import EventRow
from hardwon.core.model import Json
from hardwon.journal import account
from hardwon.journal.errors import Errors, name_of
from hardwon.runtime.learning_run import keep_latest
from hardwon.shell.chores import chore
from hardwon.shell.steps import steps
from hardwon.store.queries import lines
from hardwon.text.prompts import is_substantial

KIND = "progress"
_MAX_FILES = 200
_MAX_STEPS = 500


@dataclass
class Progress:
    has_subject: bool = False
    mid_turn: bool = False
    edited: list[str] = field(default_factory=list)
    edited_at: float = 0
    committed_at: float = 0
    checks: dict[str, float] = field(default_factory=dict)  # when each kind last passed as a whole
    worked: dict[str, float] = field(default_factory=dict)  # when each step last did
    errors: Errors = field(default_factory=Errors)

    def add(self, event: EventRow) -> None:
        if not event["subagent"]:
            self.has_subject |= event["kind"] in ("prompt", "request") and is_substantial(event["text"])
            self.mid_turn = event["kind"] != "reply"
            self.errors.add(event)
        if event["status"] != "ok":
            return
        # An agent's plans and scratch files lie outside the project, and are never committed.
        if event["action"] == "edit" and not all(file.startswith("/") for file in lines(event["files"])):
            self.edited = sorted({*self.edited, *map(name_of, lines(event["files"]))})[:_MAX_FILES]
            self.edited_at = event["at"]
        elif event["action"] == "shell":
            self.committed_at = event["at"] if account.commits(event) else self.committed_at
            for step in (step for step in steps(event["text"]) if not (step.only_looks or step.piped)):
                self.worked.pop(name := name_of(step.core), None)
                self.worked[name] = event["at"]
                if (known := chore(step)) and known.whole:  # a run of a few tests proves nothing of the others
                    self.checks[known.purpose] = event["at"]
            keep_latest(self.worked, _MAX_STEPS)

    def finding(self) -> Json:
        return {
            "has_subject": self.has_subject,
            "mid_turn": self.mid_turn,
            "edited": self.edited,
            "edited_at": self.edited_at,
            "committed_at": self.committed_at,
            "passed": self.worked | self.checks,
            "failing": {
                name_of(one["words"]): {"at": one["at"], "cleared_by": one["cleared_by"]} for one in self.errors.open()
            },
        }


def of(events: Sequence[EventRow]) -> Json:
    progress = Progress()
    for event in events:
        progress.add(event)
    return progress.finding()
