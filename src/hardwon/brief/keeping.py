"""Keeps the briefs that lie on disk up to date: the ready copies for hooks, and the files for agents that have none."""

import json
import time
from dataclasses import replace
from pathlib import Path

from hardwon import wiring
from hardwon.brief import files, ready
from hardwon.brief.composing import on_offer
from hardwon.brief.queries import BriefQueries
from hardwon.capture import projects
from hardwon.capture.session_queries import SessionQueries
from hardwon.core import diagnostics
from hardwon.core.errors import ConfigError, StoreError
from hardwon.core.files import locked, write_atomically
from hardwon.core.home import Home
from hardwon.core.model import RUNNING_FOR, STANDING_KINDS, Json, Place, digest
from hardwon.core.version import VERSION
from hardwon.memories.queries import MemoryQueries
from hardwon.recall.muted import muted_ids
from hardwon.runtime.runtime import Runtime
from hardwon.runtime.sections import Audience, BriefEntry
from hardwon.store import Store

_IN_FULL = 20  # the user's latest projects. Of the others, only the first section is kept: their rules
_UNLEARNED = 2  # of those, right after an import: without diaries, a copy takes ten times as long
_MOST_ENTRIES = 100  # of a section
_NO_BRANCH = ".."  # git allows no such name, so what holds on one branch alone is left out


def refresh_briefs(runtime: Runtime) -> None:
    home = runtime.config.home
    try:
        with locked(Home(home).ready_briefs_lock):  # or an older reading could be the last one written
            _refresh_copies(runtime.store, home, time.time())
        if Home(home).briefs.is_dir():
            files.refresh(runtime.store, home)
    except (OSError, ConfigError, StoreError) as error:
        diagnostics.report(home, "writing the brief files", error)


def _refresh_copies(store: Store, home: Path, now: float) -> None:
    queries = BriefQueries(store)
    memories, sessions, work = queries.memories(), queries.sessions(now), queries.work()
    used = {id: max(found.get(id, [0])[0] for found in (memories, sessions)) for id in memories | sessions}
    latest = sorted(filter(used.get, used), key=lambda id: -used[id])[:_IN_FULL]
    unlearned = [id for id in latest if id in sessions and not sessions[id][1]]
    in_full = {"", *latest} - {*unlearned[_UNLEARNED:]}
    common, versions = repr([VERSION, memories.get(""), sorted(muted_ids(store))]), {}
    rules = queries.memories(STANDING_KINDS) if memories.keys() - in_full else {}  # a teammate's turn changes none
    for id in in_full | memories.keys():
        sources = (memories, sessions, work) if id in in_full else (rules,)
        version = digest(common, repr([found.get(id) for found in sources]))
        if ready.read(home, id).get("version") != version:
            versions[id] = version
    for path in set(ready.files(home)) - {ready.path(home, id) for id in in_full | memories.keys()}:
        path.unlink(missing_ok=True)
    try:
        for id in sorted(versions, key=lambda id: -used.get(id, now)):
            copy = {"version": versions[id], **_copy(store, id, now, in_full=id in in_full)}
            write_atomically(ready.path(home, id), json.dumps(copy).encode())
            del versions[id]
    finally:  # a copy that is out of date would be believed
        for id in versions:
            ready.path(home, id).unlink(missing_ok=True)


def _copy(store: Store, project: str, now: float, *, in_full: bool) -> Json:
    place = projects.place_of(store, project, "") if project else Place("")
    audience = Audience(replace(place, root="", branch=_NO_BRANCH, exists=False), project)

    def offered(audience: Audience, at: float) -> list[tuple[str, float, list[BriefEntry]]]:
        found = on_offer(store, audience, at, wiring.BRIEF_SECTIONS[: None if in_full else 1])[0]
        return [(one.heading, one.share, entries[:_MOST_ENTRIES]) for one, entries in found.items()]

    running = SessionQueries(store).running(project, now) if in_full else []
    own = {row["id"] for row in MemoryQueries(store).listed(project, ["active"], STANDING_KINDS) if row["project"]}
    # A session that is killed never says that it has ended, and nothing may be left running to notice.
    afterwards = offered(audience, now + RUNNING_FOR)
    return {
        "running": {row["id"]: row["live_at"] for row in running},
        "meanwhile": offered(audience, now) if running else [],
        "afterwards": afterwards,
        "subagent": offered(replace(audience, is_subagent=True), now),
        "visitor": [entry for entry in afterwards[0][2] if entry.ids[0] in own],
    }
