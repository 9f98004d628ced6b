"""Asking how sessions went: packets, capabilities and the living state."""

import time
from collections.abc import Sequence

from hardwon.capture import places
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.row_types import SessionRow
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.errors import NotFound
from hardwon.runtime.action import Fresh, reads
from hardwon.runtime.arguments import count, one_of
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.state import capabilities, living, selfmodel, stretches, trials
from hardwon.state.packets import STATES
from hardwon.state.records import Capability, Concern, LivingState, Packet, Stage
from hardwon.text.plain import clean


@reads()
def list_packets(
    runtime: Runtime,
    *,
    project: Folder = None,
    all_projects: bool = False,
    session: str | None = None,
    state: str | None = None,
    limit: int = 30,
) -> list[Packet]:
    """The latest, in order within each session. A `session` is found whichever project it is in."""
    limit, wanted = count("limit", limit), one_of("state", state, STATES) if state is not None else None
    scope = runtime.scope(project, all_projects or bool(session))
    queries = SessionQueries(runtime.store)
    rows = queries.named(clean(session)) if session else queries.recent(scope, 2**31)
    if session and not rows:
        raise NotFound(f"There is no session {session!r}. `hardwon sessions` lists them.")
    found: list[Packet] = []
    for row in rows:
        found[:0] = [packet for packet in _packets_of(runtime, row) if wanted in (None, packet.state)]
        if len(found) >= limit:
            break
    return found[-limit:]


@reads(Fresh.LEARNED)
def list_capabilities(
    runtime: Runtime, *, project: Folder = None, all_projects: bool = False, by: str | Sequence[str] = ()
) -> list[Capability]:
    """All eight, for each group of sessions. `by` takes any of "project", "agent" and "model"."""
    asked = {one_of("grouping", name, selfmodel.GROUPS) for name in ([by] if isinstance(by, str) else by)}
    scope, projects = runtime.scope(project, all_projects), ProjectQueries(runtime.store).all()
    names = [one.name for one in projects]
    tallies = [
        tally | {"project": one.name if names.count(one.name) == 1 else one.root}
        for one in projects
        if scope in (None, one.id)
        for tally in FindingQueries(runtime.store).findings(one.id, trials.KIND, capabilities.SESSIONS)
    ]
    return list(selfmodel.of(tallies, [name for name in selfmodel.GROUPS if name in asked], time.time()))


@reads(Fresh.LEARNED)
def living_state(runtime: Runtime, *, project: Folder = None, debug: bool = False) -> LivingState:
    """The checks that are stuck here, and the capabilities that drift. With `debug`, also what each stage found."""
    place, now = runtime.place(project), time.time()
    found = living.run(runtime.store, runtime.scope(project, False) or "", now)
    is_excluded = places.is_excluded(place, "", runtime.config.exclude)
    due = [] if is_excluded else living.due(found.concerns, place.branch, now)
    held = f"{len(found.concerns) - len(due)} held back: expired, for another branch, or past the limit"
    return LivingState(
        "\n".join(map(living.line, due)),
        tuple(Concern(one["kind"], one["text"], one["event"], one["agent"] or None) for one in due),
        (*found.stages, Stage("brief", (f"{len(due)} to tell", held))) if debug else (),
    )


def _packets_of(runtime: Runtime, session: SessionRow) -> list[Packet]:
    return stretches.packets(runtime.store, session, EventQueries(runtime.store).of_session(session["id"]))
