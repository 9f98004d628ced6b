"""What a thumb does to gates. Down on a call makes a lesson and a gate, or confirms the gate that was there."""

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow
from hardwon.capture.session_queries import SessionQueries, blank_session
from hardwon.core.model import ToolCall
from hardwon.gates import arming, generalise, hazards, replay, state
from hardwon.gates.calls import line_of
from hardwon.gates.gate import Form
from hardwon.gates.location import CallLocation
from hardwon.gates.queries import GateQueries
from hardwon.gates.rows import GateRow
from hardwon.gates.rulebook import Rulebook
from hardwon.memories import writing
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.records import Gate
from hardwon.memories.rows import FeedbackRow, MemoryRow
from hardwon.store import Store
from hardwon.store.tombstones import TombstoneQueries
from hardwon.text.plain import one_line

_NOTE = 600


def on_mark(store: Store, mark: FeedbackRow, event: EventRow | None, now: float) -> Gate | None:
    """For a mark that has just been given. Returns the gate that it made or bore on, which its giver is shown."""
    row = on_call(store, mark, event, store.viewer, now, now) if event else _on_memory(store, mark)
    if not row:
        return None
    arming.keep_up(store, now)
    if mark["author"] == "user":
        with store.transaction():
            GateQueries(store).mark_announced([row["memory"]])
    return state.described(GateQueries(store).get(row["memory"]) or row)


def _on_memory(store: Store, mark: FeedbackRow) -> GateRow | None:
    """Up confirms the memory's gate, and down overrides it. Returns the gate."""
    gate = GateQueries(store).get(mark["memory"] or "")
    if not gate or not state.gate_of(gate).form.patterns:
        return None
    if mark["author"] == "user":
        with store.transaction():
            arming.note(store, gate, "confirmed" if mark["verdict"] == "up" else "overridden", mark["at"])
    return GateQueries(store).get(gate["memory"])


def on_call(
    store: Store, mark: FeedbackRow, event: EventRow, person: str, at: float, now: float, *, refused: bool = False
) -> GateRow | None:
    """`person` gave the thumb `at` a time that an import tells of long after. Returns the gate that it bears on."""
    call, site = stored_call(store, event)
    if not call:
        return None
    by_person, is_down = mark["author"] == "user", mark["verdict"] == "down"
    form = generalise.from_call(call, mark["note"], site) if is_down else Form()
    with store.transaction():
        met = _met(store, event["project"], call, site)
        # A thumb given before the gate was made is no verdict on it. On a call that was stopped, it may mean either.
        if by_person and (refused or call.status != "rejected"):
            for gate in (gate for gate in met if gate["since"] < at and _is_theirs(store, gate, person)):
                arming.note(store, gate, "confirmed" if is_down else "overridden", at, event)
        is_wanted = not refused or (not met and _is_lasting(store, event, form, call, site))
        if is_wanted and (mark["note"] or not met) and generalise.meets(form, call, site):
            return _teach(store, mark, event, person, form, "rejection" if refused else "thumb", at, now)
        return GateQueries(store).get(met[0]["memory"]) if met else None


def stored_call(store: Store, event: EventRow) -> tuple[ToolCall | None, CallLocation]:
    call = EventQueries(store).call(event) if event["kind"] == "tool" else None
    session = SessionQueries(store).get(event["session"]) or blank_session(event["session"])  # forgotten meanwhile
    return call, replay.site_of(session, call or ToolCall(""))


def _is_theirs(store: Store, gate: GateRow, person: str) -> bool:
    """In a database that holds several people's whole stores, anyone's machine may learn from anyone's session."""
    return not store.viewer or gate["person"] == person


def _met(store: Store, project: str, call: ToolCall, site: CallLocation) -> list[GateRow]:
    """Gates that stayed advice for the history's sake count too: a person's word outweighs the history."""
    rows = {
        row["memory"]: row
        for row in GateQueries(store).active(project)
        if row["switch"] != "off" and (row["trusted"] or not row["is_teammates"])
    }
    gates = [gate for gate in map(state.gate_of, rows.values()) if not gate.is_overridden]
    return [rows[hit.gate.id] for hit in Rulebook.of(gates).hits(call, site)]


def _is_lasting(store: Store, event: EventRow, form: Form, call: ToolCall, site: CallLocation) -> bool:
    """Most refusals mean "not now" or "not like that". One of something dangerous, or a repeated one, means more."""
    if call.action != "shell" and not call.tool.lower().startswith("mcp"):
        return False
    if any(hazard.destructive for one in line_of(call) for hazard in hazards.of(one, site)):
        return True
    earlier = EventQueries(store).by_ids(GateQueries(store).rejected_elsewhere(event["project"], event["session"]))
    others = (stored_call(store, row) for row in earlier.values())
    return any(other and generalise.meets(form, other, where) for other, where in others)


def _teach(
    store: Store, mark: FeedbackRow, event: EventRow, person: str, form: Form, source: str, at: float, now: float
) -> GateRow | None:
    by_agent, key = mark["author"] == "agent", f"avoid {form}"
    id = writing.id_in(store, event["project"], "lesson", key)
    old, gate = MemoryQueries(store).by_ids([id]).get(id), GateQueries(store).get(id)
    if gate and not _is_theirs(store, gate, person):
        return gate
    is_withdrawn = (
        TombstoneQueries(store).among([id]) or (old and old["status"] != "active") or (gate and gate["switch"] == "off")
    )
    if (by_agent and old) or (is_withdrawn and (by_agent or source == "rejection")):
        return gate
    # A lesson that rested on a teammate's call would go when they take their session back.
    grounds, session = ("", "") if event["received"] else (event["id"], event["native_id"])
    lesson = writing.write(
        store,
        project=event["project"],
        kind="lesson",
        text=_text(form, mark["note"], old),
        author="agent" if by_agent else "learned",
        evidence=[{"event": grounds, "session": session, "at": at, "quote": mark["context"]}],
        now=at,
        key=key,
    )
    arming.attach(store, lesson, form, source, now)
    if gate and (is_withdrawn or state.gate_of(gate).is_overridden):  # a person's thumbs-down always arms it
        GateQueries(store).set_switch(id, "")
        GateQueries(store).drop_overrides(id)
    return GateQueries(store).get(id)


def _text(form: Form, note: str, old: MemoryRow | None) -> str:
    text, note = old["text"] if old else f"Avoid {form}.", one_line(note, _NOTE)
    return text if note in text or len(text) > 2 * _NOTE else f'{text} Why: "{note}"'
