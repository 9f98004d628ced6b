"""Asking what became of agents' work."""

import os
import re
import time
from contextlib import suppress
from dataclasses import replace

from hardwon.capture import places
from hardwon.capture.session_queries import SessionQueries, is_running
from hardwon.core.errors import InvalidInput, NotFound, StoreError
from hardwon.core.model import Place, SessionRef
from hardwon.ledger.journal import Journal, is_inside
from hardwon.ledger.records import Blame, Ledger
from hardwon.runtime.action import reads
from hardwon.runtime.arguments import count, one_of
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.text.plain import clean

_WITH_LINE = re.compile(r"(.+):(-?\d{1,18})")
_SESSIONS_CONSIDERED = 20
_GIT_SECONDS = 2.0
_BEHIND = "Some sessions have not been studied yet, so changes may be missing. `hardwon learn` catches up."


@reads()
def list_changes(
    runtime: Runtime,
    path: str | os.PathLike[str] | None = None,
    *,
    project: Folder = None,
    session: str | None = None,
    state: str | None = None,
    limit: int | None = None,
    hashes: bool = False,
) -> Ledger:
    """Agents' changes to a file, a folder or the project, and how much of each is in today's files.

    `limit` keeps the latest. `hashes` adds those of the lines added and removed.
    """
    from hardwon.ledger import outcomes, report, states

    state = state and one_of("state", state, states.STATES)
    id, place, behind = _surveyed(runtime, project)
    name = "" if path is None else _inside(runtime, os.fspath(path), project, place)
    sessions = {row["native_id"] for row in SessionQueries(runtime.store).named(clean(session))} if session else set()
    if session and not sessions:
        raise NotFound(f"There is no session {session!r}. `hardwon sessions` lists them.")
    found = report.ledger(runtime.store, id, place, name, hashes=hashes)
    with suppress(StoreError):  # a store that is busy or read-only can still be read
        outcomes.weigh(runtime.store, id, time.time())
    changes = [c for c in found.changes if (not sessions or c.session in sessions) and state in (None, "", c.state)]
    changes = changes if limit is None else changes[-count("limit", limit) :]
    return Ledger(tuple(changes), behind or found.degraded)


@reads()
def blame(runtime: Runtime, path: str | os.PathLike[str], line: int | None = None, *, project: Folder = None) -> Blame:
    """The session and the request behind each line of a file, or behind one. `path` may end in `:LINE`."""
    from hardwon.ledger import report

    id, place, behind = _surveyed(runtime, project)
    name = _inside(runtime, os.fspath(path), project, place)
    parts = _WITH_LINE.fullmatch(os.fspath(path))
    if parts and line is None and not os.path.lexists(os.path.join(places.on_disk(place.root), name)):
        name, line = _inside(runtime, parts[1], project, place), int(parts[2])
    found = report.blame(runtime.store, id, place, name or ".", line)
    return replace(found, degraded=behind or found.degraded)


def _surveyed(runtime: Runtime, project: Folder) -> tuple[str, Place, str | None]:
    """The project and the worktree, once their ledger is up to date, or else with a warning that it is not."""
    from hardwon.capture.git import Unanswered
    from hardwon.ledger import turns

    found, place = runtime.project(project), runtime.place(project)
    for row in SessionQueries(runtime.store).recent(found.id, _SESSIONS_CONSIDERED, mine=True) if found else ():
        if row["root"] == place.root and is_running(row, time.time()):
            with suppress(Unanswered, OSError):
                journal = Journal(
                    runtime.config.home, SessionRef(row["agent"], row["native_id"]), place, runtime.config.exclude
                )
                turns.so_far(journal, _GIT_SECONDS)
    return found.id if found else "", place, None if runtime.catch_up_learning() else _BEHIND


def _inside(runtime: Runtime, path: str, project: Folder, place: Place) -> str:
    """From the top of the worktree. A relative path is taken from the folder, or failing that from the top."""
    if not (path := clean(path)).strip():
        raise InvalidInput("The path is empty. Name a file of the project.")
    folder = runtime.folder(project)
    names = [places.relative(os.path.expanduser(path), start, place.root) for start in (folder, place.root)]
    name = next((one for one in names if os.path.lexists(os.path.join(places.on_disk(place.root), one))), names[0])
    if name != place.root and not is_inside(name):
        raise InvalidInput(f"{path} is outside the project in {place.root}. `--project DIR` names another.")
    return "" if name == place.root else name
