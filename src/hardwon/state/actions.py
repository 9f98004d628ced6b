"""Asking how sessions went: packets, capabilities and the living state."""

import time
from collections import defaultdict
from collections.abc import Sequence

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.errors import NotFound
from hardwon.runtime.action import reads
from hardwon.runtime.arguments import count, one_of
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.state import capabilities, living, packets, trials
from hardwon.state.records import Capability, LivingState, Packet
from hardwon.text.plain import clean

_GROUPS = ("project", "agent", "model")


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
    limit, wanted = count("limit", limit), one_of("state", state, packets.STATES) if state is not None else None
    scope = runtime.scope(project, all_projects or bool(session))
    queries = SessionQueries(runtime.store)
    rows = queries.named(clean(session)) if session else queries.recent(scope, 2**31)
    if session and not rows:
        raise NotFound(f"There is no session {session!r}. `hardwon sessions` lists them.")
    found: list[Packet] = []
    for row in rows:
        every = packets.of_session(runtime.store, EventQueries(runtime.store).of_session(row["id"]))
        found[:0] = [packet for packet in every if wanted in (None, packet.state)]
        if len(found) >= limit:
            break
    return found[-limit:]


@reads()
def list_capabilities(
    runtime: Runtime, *, project: Folder = None, all_projects: bool = False, by: str | Sequence[str] = ()
) -> list[Capability]:
    """All eight, for each group of sessions. `by` takes any of "project", "agent" and "model"."""
    asked = {one_of("grouping", name, _GROUPS) for name in ([by] if isinstance(by, str) else by)}
    scope, projects, now = runtime.scope(project, all_projects), ProjectQueries(runtime.store).all(), time.time()
    names = [one.name for one in projects]
    groups: dict[tuple[str | None, ...], list[trials.Trial]] = defaultdict(list)
    for one in (one for one in projects if scope in (None, one.id)):
        name = one.name if names.count(one.name) == 1 else one.root
        for trial in (trial for seen in trials.of_project(runtime.store, one.id, now) for trial in seen.trials):
            labels = zip(_GROUPS, (name, trial.event["agent"], trial.event["model"]), strict=True)
            groups[tuple(label if group in asked else None for group, label in labels)].append(trial)
    return [one for labels in sorted(groups) for one in capabilities.of(groups[labels], now, *labels)]


@reads()
def living_state(runtime: Runtime, *, project: Folder = None, debug: bool = False) -> LivingState:
    """The checks that are stuck here, and the capabilities that drift. With `debug`, also what each stage found."""
    now = time.time()
    sessions = trials.of_project(runtime.store, runtime.scope(project, False) or "", now)
    return living.of(sessions, runtime.place(project).branch, now, debug=debug)
