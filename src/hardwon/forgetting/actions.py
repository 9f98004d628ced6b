"""Deleting for good.

No import of logs or of an export brings back what these remove. With `preview` they change nothing.
An agent may preview, and forget a memory, a task or a thread that an agent wrote.

In a shared store they leave what is a teammate's, unless `everyone` is set.
"""

import time
from collections import Counter
from dataclasses import dataclass, field

from hardwon import wiring
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.project_queries import Project
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput
from hardwon.core.files import locked
from hardwon.core.home import Home
from hardwon.core.loading import load
from hardwon.forgetting import selection
from hardwon.forgetting.selection import Selection
from hardwon.forgetting.traces import TraceQueries
from hardwon.gates.ownership import require_right_to, spare_teammates_rule
from hardwon.runtime.action import ANYONE, USER_ONLY, require, writes
from hardwon.runtime.drain import drain
from hardwon.runtime.ids import resolve
from hardwon.runtime.runtime import Folder, Runtime


@dataclass(frozen=True, slots=True)
class Forgotten:
    id: str  # or the project's name, or the pattern
    kind: str  # "memory", "event", "session" and so on, "project" or "pattern"
    items: int
    counts: dict[str, int] = field(default_factory=dict)  # by kind
    preview: bool = False  # nothing has gone yet
    examples: tuple[str, ...] = ()
    teammates: dict[str, int] = field(default_factory=dict)  # what was left alone, by kind
    remains: tuple[str, ...] = ()  # where it may still be, and what to do about that


@writes(ANYONE)
def forget(runtime: Runtime, actor: Actor, id: str, *, preview: bool = False, everyone: bool = False) -> Forgotten:
    """Delete whatever has this id: a memory, a note, an event, an output, a task or a whole session."""
    drain(runtime.store, runtime.config)
    kind, row = resolve(runtime.store, id)
    is_agents = kind in ("memory", "task", "thread") and row["author"] == "agent" and not everyone
    if not (preview or is_agents):
        require(USER_ONLY, actor, "forget what no agent wrote")
    if kind == "memory" and not preview:
        require_right_to(runtime, actor, row, "forget")
    if kind == "memory" and not everyone:
        spare_teammates_rule(runtime, row)
    chosen = selection.of_item(runtime.store, kind, row, everyone=everyone)
    return _forget(runtime, row["native_id" if kind == "session" else "id"], kind, chosen, preview)


def _project(runtime: Runtime, project: Folder) -> Project:
    return runtime.stored_project(runtime.unmistaken(runtime.named(project)))


@writes(ANYONE)
def forget_session(
    runtime: Runtime, actor: Actor, session: str, *, preview: bool = False, everyone: bool = False
) -> Forgotten:
    drain(runtime.store, runtime.config)
    if (kind := resolve(runtime.store, session)[0]) != "session":
        raise InvalidInput(f"{session} is not the id of a session, but of a recorded {kind}.")
    return forget(runtime, actor, session, preview=preview, everyone=everyone)


@writes(ANYONE)
def forget_project(
    runtime: Runtime, actor: Actor, project: Folder = None, *, preview: bool = False, everyone: bool = False
) -> Forgotten:
    """All that is stored about a project. New work in it is still captured, unless it is excluded."""
    if not preview:
        require(USER_ONLY, actor, "forget a project")
    _gather(runtime)
    runtime.note_clones()  # one that has gone its own way is not forgotten with the rest
    found = _project(runtime, project)
    return _forget(
        runtime, found.name, "project", selection.of_project(runtime.store, found, everyone=everyone), preview
    )


@writes(ANYONE)
def forget_matching(
    runtime: Runtime,
    actor: Actor,
    pattern: str,
    *,
    regex: bool = False,
    project: Folder = None,
    preview: bool = False,
    everyone: bool = False,
) -> Forgotten:
    """Every item that holds `pattern`, in any letter case: in all projects, unless `project` names one."""
    if not preview:
        require(USER_ONLY, actor, "forget by a pattern")
    wanted = selection.compiled(pattern, regex=regex)
    _gather(runtime)
    found = _project(runtime, project) if project is not None else None
    chosen = selection.of_pattern(runtime.store, wanted, found.id if found else None, everyone=everyone)
    return _forget(runtime, pattern, "pattern", chosen, preview)


def honour_tombstones(runtime: Runtime) -> Forgotten:
    """Remove all that has a tombstone and is stored nonetheless. A merge with another store ends with this."""
    chosen = selection.of_tombstones(runtime.store)
    has_traces = chosen or TraceQueries(runtime.store).quoting_the_forgotten()
    return _forget(runtime, "", "tombstones", chosen, preview=not has_traces)


def _gather(runtime: Runtime) -> None:
    drain(runtime.store, runtime.config)
    for name in wiring.BEFORE_FORGETTING:
        load(name)(runtime)


def _forget(runtime: Runtime, id: str, kind: str, chosen: Selection, preview: bool) -> Forgotten:
    from hardwon.forgetting import leftovers
    from hardwon.forgetting.erasing import Eraser

    store, home, remains = runtime.store, runtime.config.home, []
    if preview:
        counts = Counter({kind.replace("section", "note"): len(ids) for kind, ids in chosen.ids.items() if ids})
        counts["event"] += sum(map(EventQueries(store).count_in_session, chosen.ids["session"]))
    else:
        with locked(Home(home).learning_lock):  # a learner would write what it had read before
            eraser = Eraser(store, time.time())
            eraser.erase(chosen)
        counts = eraser.counts
        leftovers.clear(store, home, chosen, eraser)
        runtime.drop_helpers()  # the search holds the old index
        runtime.publish()
        remains = store.scrub() + [copy for name in wiring.AFTER_FORGETTING for copy in load(name)(runtime)]
    counts["quote"] = len({cell[:2] for cell in chosen.cells})
    return Forgotten(
        id=id,
        kind=kind,
        items=sum(count for name, count in counts.items() if name not in ("quote", "session", "project")),
        counts=dict(+counts),
        preview=preview,
        examples=tuple(
            f"{item}  {words}" if kind == "pattern" else words for item, words in chosen.examples.items() if preview
        ),
        teammates=dict(Counter(kind for kind, _ in chosen.teammates)),
        remains=(*remains, *leftovers.copies(store, home, chosen.pattern)),
    )
