"""What becomes of a gate when its rule gets new words."""

from dataclasses import replace

from hardwon.gates import arming, state
from hardwon.gates.queries import GateQueries
from hardwon.gates.rows import GateRow
from hardwon.memories.records import Gate
from hardwon.memories.rows import MemoryRow
from hardwon.store import Store

CHANGES = {
    "new": "The old words had no gate, and these have one.",
    "ended": "Its gate has ended.",
    "changed": "Its gate has changed.",
    "same": "Its gate is as it was.",
}

_DID = {
    "block": "blocked",
    "ask": "asked before",
    "warn": "warned about",
    "advice": "only advised against",
    "off": "was off for",
}


def carry_over(store: Store, old: GateRow | None, memory: MemoryRow, now: float, *, by_user: bool) -> Gate | None:
    """Gives `memory` its gate, and says how that differs from `old`, which was read before the words changed."""
    before = state.described(old) if old else None
    if not (old and before and before.understood):
        gate = arming.after_writing(store, memory, now, by_user=by_user)
        return replace(gate, change=CHANGES["new"]) if gate and gate.understood else gate
    if memory["kind"] not in arming.KINDS:
        reason = f"A {memory['kind']} has no gate."
        return replace(before, understood=None, state="advice", reason=reason, undo=None, change=CHANGES["ended"])
    from hardwon.gates import hints
    from hardwon.gates.sentences import compile_rule  # it loads the grammar

    gates, id, read = GateQueries(store), memory["id"], compile_rule(memory["text"])
    # A form that was not read from the words outlasts them, unless they now say something else for certain.
    is_kept = old["source"] != "words" and (not read.patterns or read == compile_rule(old["text"]))
    is_new = id != old["memory"] and not gates.get(id)
    with store.transaction():
        if is_new:
            form, source = (state.gate_of(old).form, old["source"]) if is_kept else (read, "words")
            arming.attach(store, memory, form, source, now)
            new = gates.get(id)
            if new and form.patterns and by_user and state.gate_of(old).decide(None) != "warn":
                gates.set_switch(id, "firm")
                arming.note(store, new, "made firm", now)
            if form.patterns and old["switch"] == "off":
                gates.set_switch(id, "off")
        gates.mark_announced([id] * by_user)
    arming.keep_up(store, now)
    after = hints.described(gates.get(id) or old)
    return replace(after, change=_change(before, after, is_kept))


def _change(before: Gate, after: Gate, is_kept: bool) -> str:
    did = f"{_DID[before.state]} {before.understood}"
    if not after.understood:
        return f"{CHANGES['ended']} It {did}. `hardwon correct {after.id}` with the old words brings it back."
    if (before.understood, before.state) != (after.understood, after.state):
        return f"{CHANGES['changed']} Before, it {did}."
    return CHANGES["same"] + " It was not read from the words." * is_kept
