"""Tells an agent, once, that a file which it is about to edit has been changed by another live session.

Tool hooks open no store, so each edit leaves a line in a small file that is named after the edited one.
"""

import contextlib
import json
import re
from pathlib import Path

from hardwon import agents
from hardwon.agents.base import Advice
from hardwon.capture import places
from hardwon.core.home import Home, SessionFile
from hardwon.core.model import RUNNING_FOR, SessionRef, ToolCall, digest
from hardwon.runtime.hook_context import HookContext
from hardwon.text.plain import one_line, short_id

_HEADING = "Another session, which has not ended, has changed the same file:"
_COMMIT = re.compile(r"\bgit (?:-C \S+ )?commit\b")
_MOST_FILES = 20
_LOOK_BACK = 200  # edits


def advise(hook: HookContext) -> Advice:
    with contextlib.suppress(OSError):  # a full or read-only disk, which the spool reports
        _note(hook)
    pending, lines = hook.call.pending, []
    for file in _files(hook, pending) if pending and hook.budget() > 0 else ():
        for key, (at, agent, id) in _editors(hook, file).items():
            if words := _overlap(hook, key, at):
                when = f"{max(1, round((hook.started - at) / 60))} min ago"
                line = f"- {one_line(file, 200)}: {agents.title(agent)}, {when}, {words} [{short_id(id)}]"
                lines.append((("x" + digest(key, file), key), line))
    text, _ = hook.tell("file", "a file that another session has changed", _HEADING, lines)
    return Advice(text, "Hardwon told the agent that another session has changed the same file." if text else "")


def _note(hook: HookContext) -> None:
    home, session, now = hook.config.home, hook.call.session, hook.started
    if hook.call.moment == "before_tool":
        return
    for call in (event.call for event in hook.call.events if event.call and event.call.status != "rejected"):
        if call.action == "shell" and call.status == "ok" and _COMMIT.search(call.subject):
            hook.state.mark(committed_at=now)
        for file in _files(hook, call) if call.status != "failed" else ():
            _edits(hook, file).append(json.dumps([now, session.agent, session.id, _family(session)]).encode())
    pulse = _pulse(home, session.key)
    if hook.call.moment == "session_end":
        pulse.lines(remove=True)
    else:
        pulse.replace(json.dumps([now, hook.place.root, hook.state.marks.get("committed_at", 0)]).encode())


def _editors(hook: HookContext, file: str) -> dict[str, tuple[float, str, str]]:
    """The last edit of each other session, by its key."""
    found = {}
    for line in _edits(hook, file).lines()[-_LOOK_BACK:]:
        with contextlib.suppress(ValueError):  # cut short by a full disk
            at, agent, id, family = json.loads(line)
            if family != _family(hook.call.session):
                found[SessionRef(agent, id).key] = at, agent, id
    return found


def _overlap(hook: HookContext, session: str, edited_at: float) -> str:
    """Where that session's edit lies. Nothing, if the session is over or its edit is safely committed here."""
    try:
        at, root, committed_at = json.loads(b"".join(_pulse(hook.config.home, session).lines()))
    except ValueError:
        return ""
    if at < hook.started - RUNNING_FOR:
        return ""
    there = places.locate(root)
    if root == hook.place.root:
        return "" if committed_at >= edited_at else "in this worktree. Its change may be unfinished, so keep it intact"
    branch = f" (branch {one_line(there.branch, 60)})" if there.branch else ""
    return f"in {one_line(root, 200)}{branch}. The two changes may conflict" if there.exists else ""


def _files(hook: HookContext, call: ToolCall) -> list[str]:
    folder = places.normal(hook.call.cwd or hook.call.session.folder)
    files = call.files[:_MOST_FILES] if call.action == "edit" else ()
    return [places.relative(file, folder, hook.place.root) for file in files]


def _family(session: SessionRef) -> str:
    """A subagent with a session of its own works for its parent, not beside it."""
    return session.parent or session.id


def _edits(hook: HookContext, file: str) -> SessionFile:
    return Home(hook.config.home).session("s" + digest(hook.place.repository or hook.place.root, file), "editors")


def _pulse(home: Path, session: str) -> SessionFile:
    return Home(home).session(session, "pulse")
