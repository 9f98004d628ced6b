"""Knows when an agent is going round in circles. The hook and every replay use this one detector.

It sees only beats, which hold hashes and no text.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hardwon.core.model import ToolCall, digest
from hardwon.text import failures

FAILED, PASSED, EDITED, ASKED = "FPEA"
WINDOW = 30  # beats
REPEATS = 3

_SIDE_BY_SIDE = 1.0  # seconds: calls that end this close were sent together, before any had failed
_DETAIL_LINES = 6
_MAX_OUTPUT = 40_000
_WAITING = r"\bsleep \d|\bgh (?:pr checks|run (?:view|watch))|\bcurl\b.{0,500}(?:localhost|127\.0\.0\.1)"
_COMPLAINT = r"FAIL|\(fail\)|\berror\b|\nE  |\d{1,9} fail(?:ed|ing)?\b"
# Other numbers stay: `got 3, want 5` after `got 2, want 5` is progress.
_NOISE = (
    r"[:(]\d+(?:[:,]\d+)?|\bline \d+|[\d.]{1,20} ?[mµn]?s\b"
    r"|\b(?=[a-f]*\d)(?:0x)?[0-9a-f]{7,}|/(?:tmp|var/folders)/\S+"
)


class Beat(NamedTuple):
    kind: str
    at: float
    subject: str = "-"  # the command, or the files
    what: str = "-"  # the failure, or the change
    inverse: str = "-"  # the change that would undo this one


class Loop(NamedTuple):
    beats: Sequence[Beat]  # from its first to the one that closed it
    passed: Sequence[Beat] = ()  # from when the failing command last worked to the first failure

    @property
    def is_redo(self) -> bool:
        return self.beats[-1].kind == EDITED

    @property
    def id(self) -> str:
        """The same for as long as it goes on, so that it is told once."""
        return "loop:" + (self.beats[-1].subject if self.is_redo else self.beats[-1].what)


def name_of(subject: str) -> str:
    return digest(subject, size=4)


def beat(call: ToolCall, error: str | None, at: float) -> Beat | None:
    """`error` is None unless the call failed. None for a call that says nothing of loops."""
    subject = " ".join(call.files) if call.action in ("read", "edit") and call.files else call.subject
    if error is not None:
        if not error or not failures.was_run(error) or (call.action == "shell" and re.search(_WAITING, subject)):
            return None
        return Beat(FAILED, at, name_of(subject), _failure(call, subject, error))
    if call.action == "edit" and call.status != "rejected":
        removed, added = _sides(call.patch)
        if removed == added:
            return Beat(EDITED, at, name_of(subject))
        return Beat(
            EDITED, at, name_of(subject), name_of(subject + removed + added), name_of(subject + added + removed)
        )
    return Beat(PASSED, at, name_of(subject)) if call.action == "shell" and call.status == "ok" else None


def detect(trail: Sequence[Beat]) -> Loop | None:
    """The loop that the last beat closes. What a person has since asked for is never one."""
    trail = trail[-WINDOW:]
    trail = trail[_last(trail, ASKED) + 1 :]
    if not trail or trail[-1].what == "-":
        return None
    return _repeated(trail) if trail[-1].kind == FAILED else _redone(trail)


def _repeated(trail: Sequence[Beat]) -> Loop | None:
    last, tries = trail[-1], list[int]()
    for index, one in enumerate(trail):
        before = trail[tries[-1]] if tries else None
        if one.kind == FAILED and one.what == last.what:
            if not before or before.subject == one.subject or one.at - before.at >= _SIDE_BY_SIDE:
                tries.append(index)
        elif before and before.subject == one.subject:  # it worked, or it failed in a new way
            tries = []
    if len(tries) < REPEATS:
        return None
    passed = _last(trail[: tries[0]], PASSED, subject=last.subject)
    return Loop(trail[tries[0] :], trail[passed : tries[0]] if passed >= 0 else ())


def _redone(trail: Sequence[Beat]) -> Loop | None:
    undone = _last(trail, EDITED, what=trail[-1].inverse)
    made = _last(trail[: max(undone, 0)], EDITED, what=trail[-1].what)
    if made < 0:
        return None
    # Taking a fix out to see a test fail without it, and putting it back, is good practice.
    justified = (
        _last(trail[made:undone], FAILED) <= _last(trail[made:undone], PASSED) and _last(trail[undone:], FAILED) > 0
    )
    return None if justified else Loop(trail[made:])


def _last(trail: Sequence[Beat], kind: str, *, subject: str = "", what: str = "") -> int:
    for index in reversed(range(len(trail))):
        one = trail[index]
        if one.kind == kind and subject in ("", one.subject) and what in ("", one.what):
            return index
    return -1


def _failure(call: ToolCall, subject: str, error: str) -> str:
    """Two failures are the same only if nothing shows progress: a test's name is not enough."""
    if call.action != "shell":
        return name_of(failures.signature(error) + subject)
    if failures.nature(error) in ("usage", "other") and not error.startswith("E "):
        return name_of(failures.signature(error))
    output = call.output[-_MAX_OUTPUT:]
    start = max(output.find(error[:24]), 0)
    detail = output[start : start + 2000].split("\n")[:_DETAIL_LINES]
    # A bare verdict, such as "1 error", is the same for any test.
    named = [subject] if failures.nature(error) == "bare" else []
    return name_of(re.sub(_NOISE, "", " ".join([*named, error, *detail, *re.findall(_COMPLAINT, output)])))


def _sides(patch: str) -> tuple[str, str]:
    """What an edit removed and added. Hosts differ in how many unchanged lines they give on both sides."""
    removed, added = set(), set()
    for line in patch.split("\n"):
        if line[:1] == "-":
            removed.add(line[1:])
        elif line[:1] == "+" and not line.startswith("+++ "):
            added.add(line[1:])
    return "\0" + "\n".join(sorted(removed - added)), "\0" + "\n".join(sorted(added - removed))
