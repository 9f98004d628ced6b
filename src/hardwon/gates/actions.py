"""Checking a command against the gates, and adding, lifting and listing them."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Unpack

from hardwon import wiring
from hardwon.capture import projects
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import SessionRow
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput, NotFound, StoreError
from hardwon.core.model import SessionRef, ToolCall
from hardwon.core.times import iso
from hardwon.gates import arming, exact, lifts, replay, session_gates, state, typed, verdicts
from hardwon.gates.gate import CompiledGate, Form
from hardwon.gates.location import CallLocation
from hardwon.gates.ownership import is_joint, spare_teammates_rule
from hardwon.gates.queries import GateQueries
from hardwon.gates.records import GateEntry, Lift, Verdict
from hardwon.gates.rows import GateRow
from hardwon.gates.snapshot import SNAPSHOT
from hardwon.memories import writing
from hardwon.memories.lookup import find_memory, unless_replaced
from hardwon.memories.records import Gate
from hardwon.runtime import snapshots
from hardwon.runtime.action import ANYONE, USER_ONLY, Fresh, reads, writes
from hardwon.runtime.arguments import count
from hardwon.runtime.drain import drain
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.text.plain import clean

CURRENT = "current"

_LEADS = {"block": "Blocked", "ask": "Put to the user", "warn": "Warned about"}


@reads(Fresh.PUBLISHED)
def check_command(runtime: Runtime, command: str, *, project: Folder = None, session: str | None = None) -> Verdict:
    """What the gates say to a shell command. Without `session`, those that depend on its history are skipped."""
    place, home = runtime.place(project), runtime.config.home
    folder = runtime.folder(project)
    with suppress(StoreError):  # the snapshot then answers, as it does for the hooks
        runtime.project(project)
    row = _session(runtime, session, project) if session else None
    key = row["id"] if row else ""
    books = [SNAPSHOT.read(home), *([session_gates.read(home, key)] if row else [])]
    site = CallLocation(place, folder, partial(snapshots.project_at, home), live=not place.project)
    passed = {need for book in books for need in replay.passed(book, row, EventQueries(runtime.store))} if row else None
    hits = (hit for book in books for hit in book.hits(ToolCall("", "shell", command), site, passed))
    for ruling in verdicts.ruled((hit for hit in hits if not lifts.is_granted(home, hit.gate.id, time.time())), key):
        reason, gate = verdicts.explained(ruling, _LEADS[ruling.decision]), ruling.hit.gate
        return Verdict(ruling.decision, gate.rule, reason, gate.id, ruling.hit.destructive)
    for hit in () if row else books[0].hits(ToolCall("", "shell", command), site, ()):
        if hit.gate.form.needs:
            needs = f"Gate {hit.gate.id} stops it without {hit.gate.form.needed}"
            return Verdict("allow", reason=f"{needs}. To check that too, add `--session current`.")
    return Verdict("allow")


@reads(Fresh.PUBLISHED)
def list_gates(runtime: Runtime, *, project: Folder = None, all_projects: bool = False) -> list[Gate]:
    """The project's and the global ones, the oldest first, and the rules that could not be compiled."""
    scope = runtime.scope(project, all_projects)
    lasting = [state.described(row) for row in GateQueries(runtime.store).active(scope) if state.is_listed(row)]
    running = (
        (SessionQueries(runtime.store).get(key), gate) for key, gate in session_gates.running(runtime.config.home)
    )
    return lasting + [session_gates.described(gate) for row, gate in running if row and scope in (None, row["project"])]


@writes(ANYONE)
def add_gate(
    runtime: Runtime,
    actor: Actor,
    command: str | Sequence[str] = "",
    *,
    rule: str = "",
    project: Folder = None,
    is_global: bool = False,
    session: str | None = None,
    **parts: Unpack[exact.Parts],
) -> Gate:
    """Forbid what `command` and the options of `gate add` spell out. `rule` is the wording that agents are given."""
    form = exact.form(command, **parts)
    text, now = writing.checked_text(rule or f"{'Ask before' if form.ask else 'Not allowed:'} {form}."), time.time()
    if session:
        return add_session_gate(runtime, actor, form, text, session, project=project)
    with runtime.store.transaction():
        owner = "" if is_global else runtime.own_project(project)
        row = writing.write_as(runtime.store, actor, owner, "rule", text, now)
        projects.note_written(runtime.store, row["project"], runtime.place(project), [row["id"]])
        if actor.is_user or not (writing.is_users(row) or GateQueries(runtime.store).get(row["id"])):
            spare_teammates_rule(runtime, row)
            arming.attach(runtime.store, row, form, "exact", now)
    gate = arming.after_writing(runtime.store, row, now, by_user=actor.is_user)
    return gate or state.described(_find_gate(runtime, row["id"]))


@writes(ANYONE)
def add_session_gate(
    runtime: Runtime, actor: Actor, form: Form, rule: str, session: str = CURRENT, *, project: Folder = None
) -> Gate:
    """`CURRENT` is an agent's own session, or else the project's latest."""
    key = actor.session.key if session == CURRENT and actor.session.id else _session(runtime, session, project)["id"]
    return session_gates.described(session_gates.add(runtime.config.home, key, "", form, rule, by_user=actor.is_user))


@writes(USER_ONLY)
def gate_off(runtime: Runtime, actor: Actor, id: str) -> Gate:
    """For good. The rule stays, as advice."""
    if found := _in_sessions(runtime, id):
        session_gates.remove(runtime.config.home, found[0], found[1].id)
        return session_gates.described(found[1], is_on=False)
    return _switch(runtime, id, "off", "turned off")


@writes(USER_ONLY)
def gate_on(runtime: Runtime, actor: Actor, id: str) -> Gate:
    """Undo `gate_off` and any lift. A gate that was off is as it was before; any other loses its overrides."""
    return _switch(runtime, id, "", "turned on")


@writes(USER_ONLY)
def confirm_gate(runtime: Runtime, actor: Actor, id: str) -> Gate:
    """Make a learned gate always block."""
    return _switch(runtime, id, "firm", "made firm")


@writes(USER_ONLY, Fresh.AS_IS)
def lift_gate(runtime: Runtime, actor: Actor, id: str, *, duration: str | None = None) -> Lift:
    """Let one call through, or all for a `duration` such as "2h". It works without the database."""
    now = time.time()
    until = now + (lifts.ONCE_WITHIN if duration is None else lifts.seconds(duration))
    gate = passing[1] if (passing := _in_sessions(runtime, id)) else _noted_lift(runtime, id, now)
    lifts.grant(runtime.config.home, gate.id, until, once=duration is None)
    return Lift(gate.id, gate.rule, iso(until), duration is None)


def _noted_lift(runtime: Runtime, id: str, now: float) -> CompiledGate:
    try:
        with runtime.store.transaction():
            row = _find_gate(runtime, id)
            gate = state.gate_of(row)
            if row["status"] != "active" or (row["switch"] == "off" and not row["is_teammates"]):
                raise InvalidInput(f"{gate.id} stops nothing, so it needs no lift. {state.described(row).reason}")
            arming.note(runtime.store, row, "lifted" if gate.firm else "overridden", now)
            return gate
    except StoreError:
        if runtime.read_only:
            raise
        armed, start = SNAPSHOT.read(runtime.config.home), id.strip().lower()
        if len(found := [number for name, number in armed.ids.items() if name.startswith(start)]) != 1:
            raise
        return armed.gate(found[0])


@writes(USER_ONLY)
def end_lift(runtime: Runtime, actor: Actor, id: str) -> Gate:
    """Unlike `gate_on`, it leaves a confirmed gate confirmed."""
    with runtime.store.transaction():
        row = _find_gate(runtime, id)
        arming.note(runtime.store, row, "restored", time.time())
    lifts.revoke(runtime.config.home, row["memory"])
    return state.described(row)


@reads()
def gate_log(
    runtime: Runtime, id: str | None = None, *, project: Folder = None, all_projects: bool = False, limit: int = 50
) -> list[GateEntry]:
    """What gates stopped or warned about, and what people did about them. The newest first."""
    scope = runtime.scope(project, all_projects or id is not None)
    gate = "" if id is None else _find_gate(runtime, id)["memory"]
    rows = GateQueries(runtime.store).entries(scope, gate, count("limit", limit))
    return [state.entry_of(row) for row in rows]


def follow_rules(runtime: Runtime) -> None:
    """Whatever changed a rule, its gate follows here."""
    with suppress(StoreError):  # a store that is busy or read-only has the gates that it had
        arming.keep_up(runtime.store, time.time())


def take_typed_feedback(runtime: Runtime, session: SessionRef) -> list[Gate]:
    """For the prompt hook, so that a thumb holds from the agent's very next call."""
    drain(runtime.store, runtime.config, wait=runtime.wait, logs=False)
    rows = typed.take(runtime.store, EventQueries(runtime.store).prompts(session.key)[::-1], time.time())
    runtime.refresh_snapshots(wiring.BLOCKING_SNAPSHOTS)
    return [state.described(row) for row in rows]


def announce_gates(runtime: Runtime, project: str) -> list[Gate]:
    """The armed gates that the user has not been told of. They now count as told."""
    rows = [row for row in GateQueries(runtime.store).active(project) if not row["announced"]]
    if new := [gate for gate in map(state.described, rows) if gate.undo]:
        with runtime.store.transaction():
            GateQueries(runtime.store).mark_announced([gate.id for gate in new])
        runtime.refresh_snapshots(wiring.BLOCKING_SNAPSHOTS)
    return new


def _switch(runtime: Runtime, id: str, switch: str, action: str) -> Gate:
    try:
        with runtime.store.transaction():
            row = _find_gate(runtime, id)
            gates, memory = GateQueries(runtime.store), unless_replaced(find_memory(runtime, row["memory"]))["id"]
            if switch == "off" and row["switch"] == "firm" and not gates.was_made_firm(memory):
                arming.note(runtime.store, row, "made firm", row["switched_at"])  # so that it comes back firm
            if row["is_teammates"]:
                (gates.distrust if switch == "off" else gates.trust)(memory)
            if not is_joint(runtime, find_memory(runtime, memory)):
                gates.set_switch(memory, switch or arming.switch_when_on(runtime.store, row))
                gates.mark_announced([memory])
                if switch == "firm" or "off" not in (switch, row["switch"]):
                    gates.drop_overrides(memory)
            if switch != "off" and row["status"] != "active":
                raise InvalidInput(f"{memory} cannot be armed. {state.described(row).reason}")
            arming.note(runtime.store, row, action, time.time())
    except StoreError as error:
        raise StoreError(f"{error} Meanwhile, `hardwon gate lift ID --for 1d` works without it.") from error
    lifts.revoke(runtime.config.home, row["memory"])
    return state.described(_find_gate(runtime, row["memory"]))


def _find_gate(runtime: Runtime, id: str) -> GateRow:
    memory = find_memory(runtime, id)
    row = GateQueries(runtime.store).get(memory["id"])
    if not row or not state.gate_of(row).form.patterns:
        raise NotFound(f"{memory['id']} has no gate. `hardwon gate list` shows the gates.")
    return row


def _in_sessions(runtime: Runtime, id: str) -> tuple[str, CompiledGate] | None:
    start = id.strip().strip("[]").lower()
    running = session_gates.running(runtime.config.home) if len(start) > 4 else ()
    return next(((key, gate) for key, gate in running if gate.id.startswith(start)), None)


def _session(runtime: Runtime, session: str, project: Folder) -> SessionRow:
    sessions = SessionQueries(runtime.store)
    if session == CURRENT:
        latest = sessions.recent(runtime.scope(project, False), 1, top_level=True, mine=True)
        if not latest or latest[0]["ended_at"]:
            raise InvalidInput("No session is running in this project. Type the rule to your agent, in the session.")
        return latest[0]
    if not (rows := sessions.named(clean(session))):
        raise InvalidInput(f"There is no session {session!r}. `hardwon sessions` lists them.")
    return rows[0]
