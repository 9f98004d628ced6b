"""Recall inside one session: its turns, and checkpoints of it.

Where no `session` is named, it is the current one: the project's latest.
"""

import os
import time

from hardwon.capture import places
from hardwon.capture.row_types import SessionRow
from hardwon.capture.sanitise import safe_text
from hardwon.capture.session_queries import SessionQueries, is_running
from hardwon.checkpoints.queries import BareCheckpointRow, CheckpointQueries, CheckpointRow
from hardwon.checkpoints.records import Checkpoint, Recap
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.times import iso
from hardwon.runtime.action import ANYONE, reads, writes
from hardwon.runtime.arguments import count
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.text.plain import clean

CURRENT = "current"
# In an agent's shell.
_NAMED_BY = ("CODEX_THREAD_ID", "CLAUDE_CODE_SESSION_ID", "GEMINI_SESSION_ID", "COPILOT_AGENT_SESSION_ID")


@reads()
def recap_session(
    runtime: Runtime,
    *,
    session: str | None = None,
    turn: int | None = None,
    ago: int | None = None,
    file: str | os.PathLike[str] | None = None,
    last_error: bool = False,
    project: Folder = None,
) -> Recap:
    """One turn, by its number or by how long `ago`; what was done with a file; the last error; or all prompts."""
    from hardwon.checkpoints import recap

    if sum([turn is not None, ago is not None, bool(file or last_error)]) > 1:
        raise InvalidInput("Ask for one of these: a turn, turns ago, or a file and the last error.")
    row = find_session(runtime, session, project)
    name = places.relative(clean(os.fspath(file)), "", row["root"]) if file else None
    return recap.of_session(runtime.store, row, recap.Wanted(turn, ago, name, last_error))


@writes(ANYONE)
def add_checkpoint(
    runtime: Runtime, actor: Actor, *, session: str | None = None, note: str | None = None, project: Folder = None
) -> Checkpoint:
    """Mark this moment of a session, and get what an agent would need to carry on from it."""
    found = find_session(runtime, session, project)
    row: BareCheckpointRow = {
        "id": "k" + os.urandom(8).hex()[:15],
        "session": found["id"],
        "at": max(time.time(), found["last_at"]),
        "cause": "request",
        "note": safe_text(note or "").strip(),
    }
    CheckpointQueries(runtime.store).add(row)
    return described_checkpoint(runtime, {**row, "agent": found["agent"], "native_id": found["native_id"]})


@reads()
def list_checkpoints(
    runtime: Runtime, *, session: str | None = None, project: Folder = None, all_projects: bool = False, limit: int = 10
) -> list[Checkpoint]:
    """Those of the project, or of one session, the latest first."""
    key = find_session(runtime, session, project)["id"] if session else ""
    scope = runtime.scope(project, all_projects or bool(key))
    rows = CheckpointQueries(runtime.store).latest(scope, key, count("limit", limit))
    return [described_checkpoint(runtime, row) for row in rows]


def described_checkpoint(runtime: Runtime, row: CheckpointRow) -> Checkpoint:
    from hardwon.checkpoints import composing

    text, _ = composing.compose(runtime.store, row["session"], row["at"], composing.TOKENS, row["note"])
    return Checkpoint(
        row["id"], row["native_id"], row["agent"], iso(row["at"]), row["cause"], row["note"] or None, text
    )


def find_session(runtime: Runtime, session: str | None, project: Folder) -> SessionRow:
    if session and session != CURRENT:
        if len(rows := SessionQueries(runtime.store).named(clean(session))) > 1 and rows[0]["native_id"] != session:
            raise InvalidInput(f"{session!r} could be any of {', '.join(row['native_id'] for row in rows)}.")
        if not rows:
            raise NotFound(f"There is no session {session!r}. `hardwon sessions` lists them.")
        return max(rows, key=lambda row: row["last_at"])
    scope, root, now = runtime.scope(project, False), runtime.place(project).root, time.time()
    if not (rows := SessionQueries(runtime.store).recent(scope, 20, top_level=True, mine=True)):
        raise NotFound("This project has had no session yet.")
    # A variable can be stale after /clear, so it counts only while its session runs.
    named = {os.environ.get(name) for name in _NAMED_BY}
    return max(rows, key=lambda row: (row["native_id"] in named and is_running(row, now), row["root"] == root))
