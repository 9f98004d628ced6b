"""Grades each finished session from 0 to 1, by what can be observed. No lesson has a part in its own grade."""

import re
from collections import Counter
from collections.abc import Sequence

from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.lessons.queries import GradeRow, TrialQueries
from hardwon.runtime.learning_run import LearningRun
from hardwon.shell.chores import chore
from hardwon.shell.steps import steps
from hardwon.text.failures import signature

_TESTS = {"passed": 0.4, "": 0.2, "failed": 0.0}
_PART = 0.3  # for errors, and for corrections: each one halves what is left of it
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


def from_session(run: LearningRun, session: SessionRow, events: Sequence[EventRow], *, ended: bool) -> None:
    if ended and any(event["kind"] in ("tool", "reply") for event in events):
        with run.store.transaction():
            TrialQueries(run.store).grade(grade(session["id"], events))


def grade(session: str, events: Sequence[EventRow]) -> GradeRow:
    errors = Counter(signature(event["error"]) for event in events if event["status"] == "failed")
    repeated = sum(count - 1 for cause, count in errors.items() if cause)
    corrections, tests = _corrections(events), _final_tests(events)
    models = Counter(event["model"] for event in events if event["model"] and not event["subagent"])
    return {
        "session": session,
        "model": max(models, key=models.__getitem__, default=""),
        "repeated_errors": repeated,
        "corrections": corrections,
        "tests": tests,
        "score": _TESTS[tests] + _PART * (0.5**repeated + 0.5**corrections),
    }


def _corrections(events: Sequence[EventRow]) -> int:
    """A session's first prompt has nothing of this session to correct."""
    prompts = [event for event in events if event["kind"] == "prompt"]
    return sum(bool(prompt["rejects"] or _CORRECTION.match(prompt["text"])) for prompt in prompts[1:])


def _final_tests(events: Sequence[EventRow]) -> str:
    for event in reversed(events):
        if event["action"] == "shell" and event["status"] in ("ok", "failed"):
            chores = filter(None, map(chore, steps(event["text"])))
            if any(one.purpose in ("test", "check") for one in chores):
                return "passed" if event["status"] == "ok" else "failed"
    return ""
