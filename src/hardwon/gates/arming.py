"""Keeps the stored gates in step with the memories: compiles new rules, and tries learned gates on the history."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import cache

from hardwon.capture.row_types import EventRow
from hardwon.core.model import WARNING_TAG, digest
from hardwon.gates import replay, state
from hardwon.gates.gate import COMPILER_VERSION, CompiledGate, Form
from hardwon.gates.queries import GateQueries
from hardwon.gates.rows import GateRow, PastCallRow
from hardwon.memories import records as memories_records
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow
from hardwon.store import Store
from hardwon.store.queries import lines

KINDS = ("rule", "preference", "decision", "lesson")


def keep_up(store: Store, now: float) -> None:
    """It only reads when nothing is new."""
    for memory in GateQueries(store).uncompiled(KINDS, COMPILER_VERSION):
        from hardwon.gates.sentences import compile_rule  # it loads the grammar

        # A warning against a rule quotes that rule.
        form = Form() if WARNING_TAG in lines(memory["tags"]) else compile_rule(memory["text"])
        old = GateQueries(store).get(memory["id"])
        if old and old["words"] == memory["text"] and not form.patterns:  # a later compiler takes no gate away
            form = state.gate_of(old).form
        attach(store, memory, form, "words", now)
    _replay(store, GateQueries(store).unreplayed())


def mend(store: Store, now: float) -> None:
    """A form that no longer reads would fail every check, so it is compiled again from its words."""
    for row in GateQueries(store).listed():
        try:
            state.described(row)
        except (ValueError, TypeError, KeyError, AttributeError):
            from hardwon.gates.sentences import compile_rule

            memory = MemoryQueries(store).by_ids([row["memory"]])[row["memory"]]
            attach(store, memory, compile_rule(memory["text"]), "words", now)


def after_writing(store: Store, memory: MemoryRow, now: float, *, by_user: bool) -> memories_records.Gate | None:
    """What to show of a memory's gate. A person who writes a rule again wants it on, and sees that it is."""
    if memory["kind"] not in KINDS:
        return None
    keep_up(store, now)
    with store.transaction():
        row = GateQueries(store).get(memory["id"])
        if row and by_user:
            GateQueries(store).mark_announced([memory["id"]])
            if row["switch"] == "off":
                row["switch"] = switch_when_on(store, row)
                GateQueries(store).set_switch(memory["id"], row["switch"])
    from hardwon.gates import hints  # it loads the grammar

    gate = hints.described(row) if row else None
    return gate if gate and (gate.understood or memory["kind"] == "rule") else None


def gate_of_memory(store: Store, id: str) -> memories_records.Gate | None:
    """None where its words match no call."""
    gate = state.described(row) if (row := GateQueries(store).get(id)) else None
    return gate if gate and gate.understood else None


def switch_when_on(store: Store, row: GateRow) -> str:
    """A confirmation outlasts being turned off."""
    return "firm" if row["switch"] == "firm" or GateQueries(store).was_made_firm(row["memory"]) else ""


def is_guarding(store: Store, memory: str) -> bool:
    row = GateQueries(store).get(memory)
    return bool(row and state.is_armed(row, state.gate_of(row)))


def regrade(store: Store, project: str) -> None:
    """An import can bring history that is older than a gate. What ran after its warnings says nothing for a call."""
    rows = [row for row in GateQueries(store).active(project) if _is_on_trial(row)]
    count_calls = cache(GateQueries(store).count_calls)
    _replay(store, [row for row in rows if row["replayed"] != count_calls(row["project"], row["since"])])


def attach(store: Store, memory: MemoryRow, form: Form, source: str, now: float) -> None:
    with store.transaction():
        if MemoryQueries(store).by_ids([memory["id"]]):  # it may be forgotten by now
            GateQueries(store).save(
                {
                    "memory": memory["id"],
                    "source": source,
                    "form": json.dumps(form.to_json()),
                    "words": memory["text"],
                    "author": memory["author"],
                    "version": COMPILER_VERSION,
                    "since": now,
                }
            )


def note(
    store: Store, gate: GateRow, action: str, now: float, event: EventRow | None = None, occasion: str = ""
) -> None:
    """Log what a person did about a gate. One occasion counts once, and only its owner's votes move a gate."""
    if gate["is_teammates"] and action in ("confirmed", "overridden"):
        return
    GateQueries(store).log(
        {
            "id": "g" + digest(gate["memory"], action, occasion or repr(now)),
            "gate": gate["memory"],
            "project": event["project"] if event else gate["project"],
            "agent": event["agent"] if event else "",
            "session": event["native_id"] if event else "",
            "at": now,
            "action": action,
            "subject": "",
        }
    )


def _is_on_trial(row: GateRow) -> bool:
    gate = state.gate_of(row)
    return bool(gate.form.patterns) and not gate.firm and not row["is_teammates"]


def _replay(store: Store, rows: Sequence[GateRow]) -> None:
    trials = {row["memory"]: row for row in rows if _is_on_trial(row)}
    ordinary = Counter[str]()
    for project in {row["project"] for row in trials.values()}:
        own = [row for row in trials.values() if row["project"] == project]
        calls = GateQueries(store).calls(project, max(row["since"] for row in own), replay.MOST_CALLS)
        ordinary += _ordinary(store, [state.gate_of(row) for row in own], trials, calls)
    count_calls = cache(GateQueries(store).count_calls)  # the gates of one import share their date
    for row in rows:
        tried = count_calls(row["project"], row["since"]) if row["memory"] in trials else 0
        with store.transaction():
            GateQueries(store).set_replayed(row["memory"], tried, ordinary[row["memory"]])


def _ordinary(
    store: Store, gates: Sequence[CompiledGate], rows: dict[str, GateRow], calls: Sequence[PastCallRow]
) -> Counter[str]:
    """The calls that led somebody to state a rule are what it objects to, and no habit."""
    stated = {gate.id: GateQueries(store).statements(gate.id) for gate in gates}
    return Counter(
        hit.gate.id
        for call, hit in replay.hits(gates, calls)
        if not call["objections"]
        and stated[hit.gate.id].get(call["session"], -1) < call["at"] <= rows[hit.gate.id]["since"]
    )
