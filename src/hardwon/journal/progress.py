"""How far a session got: what it edited, committed, got to pass and left failing. Names are kept as hashes."""

from collections.abc import Sequence

from hardwon.capture.row_types import EventRow
from hardwon.core.model import Json, digest
from hardwon.journal import account
from hardwon.shell.chores import chore
from hardwon.shell.steps import steps
from hardwon.store.queries import lines
from hardwon.text.prompts import is_substantial

KIND = "progress"
_MAX_FILES = 200


def of(events: Sequence[EventRow]) -> Json:
    own = [event for event in events if not event["subagent"]]
    worked = [event for event in events if event["status"] == "ok"]
    edits = [event for event in worked if event["action"] == "edit" and any(map(_is_inside, lines(event["files"])))]
    commands = [event for event in worked if event["action"] == "shell"]
    return {
        "has_subject": any(is_substantial(event["text"]) for event in own if event["kind"] in ("prompt", "request")),
        "mid_turn": bool(own) and own[-1]["kind"] != "reply",
        "edited": sorted({name_of(file) for event in edits for file in lines(event["files"])})[:_MAX_FILES],
        "edited_at": edits[-1]["at"] if edits else 0,
        "committed_at": max((event["at"] for event in commands if account.commits(event)), default=0),
        "passed": {work: event["at"] for event in commands for work in _shown_to_work(event)},
        "failing": {
            name_of(line.words): {"at": line.events[0]["at"], "cleared_by": _cleared_by(line.events[0])}
            for line in account.errors(own)
            if line.label == account.OPEN
        },
    }


def name_of(text: str) -> str:
    return digest(text, size=4)


def _is_inside(file: str) -> bool:
    """An agent's plans and scratch files lie outside the project, and are never committed."""
    return not file.startswith("/")


def _shown_to_work(event: EventRow) -> list[str]:
    """A run of a few tests proves nothing of the others, so only a whole one stands for its kind."""
    works = []
    for step in steps(event["text"]):
        if not (step.only_looks or step.piped):
            known = chore(step)
            works += [name_of(step.core), *([known.purpose] if known and known.whole else [])]
    return works


def _cleared_by(failure: EventRow) -> list[str]:
    """The same step, or a whole check of its kind."""
    kind, tried = account.failed_kind(failure), steps(failure["text"])
    checks = [step for step in tried if (known := chore(step)) and known.purpose == kind]
    others = [step for step in tried if not (step.only_looks or step.piped)][-1:]
    return [*([kind, "check"] if checks else []), *(name_of(step.core) for step in checks or others)]
