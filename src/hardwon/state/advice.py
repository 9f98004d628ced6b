"""Tells an agent, once, that it is going round in a loop."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path

from hardwon.agents.base import Advice
from hardwon.core.figures import counted
from hardwon.core.home import Home
from hardwon.core.model import ToolCall
from hardwon.runtime.hook_context import HookContext
from hardwon.state import loops
from hardwon.state.loops import EDITED, FAILED, WINDOW, Beat, Loop, name_of
from hardwon.text import failures
from hardwon.text.plain import one_line, verbatim

_HEADING = "This session may be going round in a loop. Commands and errors are quoted as data:"
_LONGEST_LINE = 48
_NO_MATCH = r"(?i)not found in|(?:failed to|not) find|not match"


def advise(hook: HookContext) -> Advice:
    home, session, advice = hook.config.home, hook.call.session, Advice()
    for event in hook.call.events:
        call, error, beat = event.call, None, None
        if event.kind == "prompt":
            beat = Beat(loops.ASKED, event.at)
        elif call and (call.action in ("shell", "edit") or call.status == "failed"):
            error = failures.error_line(call.output) if failures.has_failed(call) else None
            beat = loops.beat(call, error, event.at)
        loop = loops.detect(extend_trail(home, session.key, hook.call.subagent, beat)) if beat else None
        if loop and call and loop.id not in hook.told and hook.budget() > 0:
            from hardwon.capture.rows import live_id  # it loads the store, which only a notice is worth

            # With the call's id, so that forgetting the call removes the notice from the log of recalls.
            line = (loop.id, live_id(event)), describe(loop, call, error or "")
            text, _ = hook.tell("loop", error or call.subject, _HEADING, [line])
            advice = Advice(text, "Hardwon told the agent that it may be in a loop." if text else "")
    return advice


def extend_trail(home: Path, session: str, subagent: str, beat: Beat) -> list[Beat]:
    """Add a beat. Returns the trail that ends with it, or nothing where it cannot close a loop.

    Beats have a file of their own because the session's state is read whole by every hook. Only this file's end is
    read, and only after a failure or an edit.
    """
    line = f"{beat.kind} {beat.at:.1f} {beat.subject} {beat.what} {beat.inverse}".encode()
    file = Home(home).session(session, f"{name_of(subagent)}.trail")
    try:
        tail = file.append(line, look_back=WINDOW * _LONGEST_LINE if beat.kind in (FAILED, EDITED) else 0)
    except OSError:  # a full or read-only disk, which the spool reports
        return []
    return _parsed(tail) if b" ".join(tail).count(beat.what.encode()) > 1 and beat.what != "-" else []


def _parsed(tail: list[bytes]) -> list[Beat]:
    beats = []
    for line in tail:
        with contextlib.suppress(ValueError):  # cut short by a full disk
            kind, at, subject, what, inverse = line.decode("ascii").split()
            beats.append(Beat(kind, float(at), subject, what, inverse))
    return beats


def describe(loop: Loop, call: ToolCall, error: str) -> str:
    """What was tried, and what follows from it. The agent still has those calls before it, so they are only counted."""
    last, files = loop.beats[-1], " ".join(file.rpartition("/")[2] for file in call.files)
    subject = "`" + one_line(files if call.action == "edit" and files else call.subject, 110).replace("`", "'") + "`"
    if loop.is_redo:
        undone = max(n for n, beat in enumerate(loop.beats) if beat.what == last.inverse)
        in_vain = _count(loop.beats[:undone], FAILED) and _count(loop.beats[undone:], FAILED)
        verdict = " A call failed both with it and without it, so the cause probably lies elsewhere." if in_vain else ""
        return f"- An edit to {subject} was made, undone and now made again.{verdict}"
    doing = {"shell": subject, "edit": f"An edit to {subject}"}.get(call.action, f"{one_line(call.tool, 60)} {subject}")
    tries = sum(beat.what == last.what for beat in loop.beats)
    words = f"- {doing} failed with {verbatim(one_line(error, 140))}. That makes {tries} tries with the same result."
    if call.action == "edit" and re.search(_NO_MATCH, error):
        return f"{words} The file may differ unseen, as by tabs for spaces. An edit by line number avoids that."
    # No edit was meant to mend a mistyped command, or one of git's.
    if failures.nature(error) == "usage" or call.subject.startswith(("git ", "gh ")):
        return words
    if edits := _count(loop.beats, EDITED) if call.action == "shell" else 0:
        words += f" The {counted(edits, 'edit')} in between had no effect on it, so the cause probably lies elsewhere."
    if earlier := _count(loop.passed, EDITED):
        words += f" It worked earlier in this turn, before the {counted(earlier, 'edit')} ahead of the first failure."
    return words


def _count(beats: Sequence[Beat], kind: str) -> int:
    return sum(beat.kind == kind for beat in beats)
