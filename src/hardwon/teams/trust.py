"""A teammate's rule only advises until the user trusts it, and then stays as they trusted it."""

import json

from hardwon.gates import state as gate_state
from hardwon.gates.queries import GateQueries
from hardwon.gates.rows import GateRow
from hardwon.store import Store
from hardwon.teams import copies
from hardwon.teams.records import RuleChange


def waiting(store: Store, project: str) -> list[RuleChange]:
    return [_described(row) for row in _waiting(store, project)]


def accept(store: Store, project: str, now: float) -> None:
    for row in _waiting(store, project):
        GateQueries(store).distrust(row["memory"])
        if row["proposal"] == copies.DROPPED:
            copies.drop_memory(store, row["memory"])
            continue
        if row["proposal"]:
            copies.keep_memory(store, json.loads(row["proposal"]), now)
        if (gate := GateQueries(store).get(row["memory"])) and gate_state.gate_of(gate).form.patterns:
            GateQueries(store).trust(row["memory"])


def _waiting(store: Store, project: str) -> list[GateRow]:
    return [row for row in GateQueries(store).active(project) if row["proposal"] or gate_state.awaits_trust(row)]


def _described(row: GateRow) -> RuleChange:
    form, person = gate_state.gate_of(row).form, row["person"]
    if not row["proposal"]:
        return RuleChange("added", row["text"], str(form), form.instead or None, None, person)
    if not (record := json.loads(row["proposal"])):
        return RuleChange("removed", row["text"], None, None, str(form), person)
    new = copies.form_of(record)
    return RuleChange("changed", record["row"]["text"], str(new) or None, new.instead or None, str(form), person)
