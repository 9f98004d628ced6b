"""What becomes of a gate when its rule gets new words."""

from dataclasses import replace

from hardwon.core.model import CURRENT_STATUSES
from hardwon.gates import arming, state
from hardwon.gates.gate import Form
from hardwon.gates.queries import GateQueries
from hardwon.gates.rows import GateRow
from hardwon.memories import writing
from hardwon.memories.records import Gate
from hardwon.memories.rows import MemoryRow
from hardwon.store import Store

_ENDED = "Its gate has ended."
_DID = {
    "block": "blocked",
    "ask": "asked before",
    "warn": "warned about",
    "advice": "only advised against",
    "off": "was off for",
}


class Rewording:
    """Made before the words change, since writing them overwrites how things stood."""

    def __init__(self, store: Store, memory: MemoryRow, text: str, kind: str) -> None:
        self._store, self._text, self._kind = store, text, kind
        gates, id = GateQueries(store), writing.id_in(store, memory["project"], kind, text)
        old = gates.get(memory["id"])
        self.old = old if old and state.gate_of(old).form.patterns else None
        self._met = gates.get(id) if id != memory["id"] else None  # these words have been written before
        self._joins = bool(self._met and self._met["status"] in CURRENT_STATUSES)

    def foreseen(self) -> tuple[Form, bool]:
        """What the new words will match, and whether that gate will be off."""
        ruling = self._met if self._joins else self.old or self._met
        return self._form()[0], bool(ruling and ruling["switch"] == "off")

    def carry_over(self, memory: MemoryRow, now: float, *, by_user: bool) -> Gate | None:
        """Gives `memory`, which has the new words, its gate, and says how that differs from the old one."""
        from hardwon.gates import hints  # it loads the grammar

        store, old, gates, id = self._store, self.old, GateQueries(self._store), memory["id"]
        if old and memory["kind"] not in arming.KINDS:
            reason = f"A {memory['kind']} has no gate."
            ended = replace(state.described(old), understood=None, state="advice", reason=reason, undo=None)
            return replace(ended, change=_ENDED)
        form, source = self._form()
        with store.transaction():
            if old and id != old["memory"] and not self._joins:
                arming.attach(store, memory, form, source, now)
                if form.patterns:
                    self._hand_on_switch(old, id, now, by_user)
        arming.keep_up(store, now)
        if memory["kind"] not in arming.KINDS or not (new := gates.get(id)):
            return None
        with store.transaction():
            gates.mark_announced([id] * by_user)
        after = hints.described(new)
        if old:
            return replace(after, change=_change(state.described(old), after, source != "words"))
        if after.understood:
            return replace(after, change="The old words had no gate, and these have one.")
        return after if memory["kind"] == "rule" else None

    def _form(self) -> tuple[Form, str]:
        """With its source. One that was not read from the words outlasts them, unless they now say something else."""
        from hardwon.gates.sentences import compile_rule

        if self._kind not in arming.KINDS:
            return Form(), "words"
        old, met, read = self.old, self._met, compile_rule(self._text)
        if met and (self._joins or met["source"] != "words"):
            return state.gate_of(met).form, met["source"]
        if old and old["source"] != "words" and (not read.patterns or read == compile_rule(old["text"])):
            return state.gate_of(old).form, old["source"]
        return read, "words"

    def _hand_on_switch(self, old: GateRow, id: str, now: float, by_user: bool) -> None:
        gates = GateQueries(self._store)
        was_firm = state.gate_of(old).decide(None) != "warn" or arming.switch_when_on(self._store, old) == "firm"
        if by_user and was_firm and (new := gates.get(id)):
            arming.note(self._store, new, "made firm", now)
        if by_user or old["switch"] == "off":
            gates.set_switch(id, "off" if old["switch"] == "off" else "firm" if was_firm else "")


def _change(before: Gate, after: Gate, is_kept: bool) -> str:
    did = f"{_DID[before.state]} {before.understood}"
    if not after.understood:
        return f"{_ENDED} It {did}. `hardwon restore {before.id}` brings it back."
    if (before.understood, before.state) != (after.understood, after.state):
        return f"Its gate has changed. Before, it {did}."
    return "Its gate is as it was." + " It was not read from the words." * is_kept
