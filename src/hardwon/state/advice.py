"""Tells an agent, once, that it is going round in a loop."""

import contextlib
from pathlib import Path

from hardwon.agents.base import Advice
from hardwon.core.home import Home
from hardwon.core.model import ToolCall
from hardwon.fixes.snapshot import fix_for_call
from hardwon.runtime.hook_context import HookContext
from hardwon.state import loops, notice
from hardwon.state.loops import EDITED, FAILED, WINDOW, Beat, name_of
from hardwon.text import failures

_LONGEST_LINE = 48


def advise(hook: HookContext) -> Advice:
    hook_call, home, advice = hook.call, hook.config.home, Advice()
    for event in hook_call.events:
        call, error, beat = event.call, None, None
        if event.kind == "prompt":
            beat = loops.Beat(loops.ASKED, event.at)
        elif call and (call.action in ("shell", "edit") or call.status == "failed"):
            error = failures.error_line(call.output) if failures.has_failed(call) else None
            beat = loops.beat(call, notice.subject_of(call, hook_call.session, hook.place), error, event.at)
        loop = loops.detect(extend_trail(home, hook_call.session.key, hook_call.subagent, beat)) if beat else None
        if loop and call and loop.id not in hook.told and hook.budget() > 0:
            advice = _tell(hook, loop, call, error or "")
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


def _tell(hook: HookContext, loop: loops.Loop, call: ToolCall, error: str) -> Advice:
    home, session = hook.config.home, hook.call.session
    subjects = {beat.subject for beat in (*loop.passed, *loop.beats)}
    names = {name: said for name, said in notice.names(home, session).items() if name in subjects}
    ids = [loop.id, *(id for said in names.values() for id in said.ids)]
    words = notice.describe(loop, call, error, {name: said.text for name, said in names.items()})
    # Where a fix is known, the fixes adviser has already said what worked.
    unfixed = error and not fix_for_call(home, hook.place, session.folder, call)[1]
    earlier = notice.precedent(home, hook.place, session.key, error) if unfixed else None
    # An edit's error is the tool's own, and the same for every file, so the way out of another file's says nothing.
    if earlier and (call.action != "edit" or any(file.rpartition("/")[2] in earlier.text for file in call.files)):
        ids, words = [*ids, *earlier.ids], f"{words}\n{earlier.text}"
    text, _ = hook.tell("loop", error or call.subject, notice.HEADING, [(ids, words)])
    return Advice(text, "Hardwon told the agent that it may be in a loop." if text else "")
