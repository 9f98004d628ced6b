"""Grades each finished session from 0 to 1, by what can be observed. No lesson has a part in its own grade."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.lessons.queries import GradeRow, TrialQueries
from hardwon.runtime.learning_run import LearnerTally, LearningRun
from hardwon.shell.chores import chore
from hardwon.shell.steps import steps
from hardwon.text.failures import signature

_TESTS = {"passed": 0.4, "": 0.2, "failed": 0.0}
_PART = 0.3  # for errors, and for corrections: each one halves what is left of it
_MAX_CAUSES = 200
_CORRECTION = re.compile(
    r"""\W*(?:no(?:pe)?\s*[,.!-]|no\ (?:no|i|that|you)\b|wrong\b|stop\s*[,.!]
        |(?:undo|revert)\ (?:that|this|it)|thumbs\ down)
    | \s*👎
    | .{0,80}?\b(?:(?:that|this)(?:['’]?s|\ is)\ (?:wrong|incorrect|not\ (?:what|right|it))
        |not\ what\ i\ (?:asked|meant|wanted)|i\ (?:already\ )?(?:said|told\ you)|why\ did\ you
        |you\ (?:broke|forgot|missed|ignored|didn['’]?t|were\ supposed)
        |still\ (?:fail|broken|wrong|not\ work|does\ ?n['’o]?t|the\ same)|did\ ?n['’o]?t\ (?:work|fix|help))""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass
class Tally(LearnerTally):
    has_work: bool = False
    has_prompt: bool = False
    corrections: int = 0
    causes: list[str] = field(default_factory=list)  # the latest
    repeated_errors: int = 0
    tests: str = ""
    models: dict[str, int] = field(default_factory=dict)

    def add(self, run: LearningRun, session: SessionRow, events: Sequence[EventRow]) -> None:
        self.count(events)

    def conclude(self, run: LearningRun, session: SessionRow, *, ended: bool) -> None:
        if ended and self.has_work:
            with run.store.transaction():
                TrialQueries(run.store).grade(self.grade(session["id"]))

    def count(self, events: Sequence[EventRow]) -> None:
        self.tests = _final_tests(events) or self.tests
        for event in events:
            self.has_work |= event["kind"] in ("tool", "reply")
            if event["kind"] == "prompt":  # the first has nothing of this session to correct
                self.corrections += self.has_prompt and bool(event["rejects"] or _CORRECTION.match(event["text"]))
                self.has_prompt = True
            if event["status"] == "failed" and (cause := signature(event["error"])):
                self.repeated_errors += cause in self.causes
                self.causes = [*(one for one in self.causes if one != cause), cause][-_MAX_CAUSES:]
            if event["model"] and not event["subagent"]:
                self.models[event["model"]] = self.models.get(event["model"], 0) + 1

    def grade(self, session: str) -> GradeRow:
        return {
            "session": session,
            "model": max(self.models, key=self.models.__getitem__, default=""),
            "repeated_errors": self.repeated_errors,
            "corrections": self.corrections,
            "tests": self.tests,
            "score": _TESTS[self.tests] + _PART * (0.5**self.repeated_errors + 0.5**self.corrections),
        }


def _final_tests(events: Sequence[EventRow]) -> str:
    for event in reversed(events):
        if event["action"] == "shell" and event["status"] in ("ok", "failed"):
            chores = filter(None, map(chore, steps(event["text"])))
            if any(one.purpose in ("test", "check") for one in chores):
                return "passed" if event["status"] == "ok" else "failed"
    return ""
