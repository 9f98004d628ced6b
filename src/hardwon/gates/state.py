"""What a stored gate does at present, and why."""

import json
from collections.abc import Mapping
from pathlib import Path

from hardwon.core.model import GATE_STOPS
from hardwon.core.times import iso, local_day
from hardwon.gates import lifts
from hardwon.gates.gate import ARMED, CompiledGate, Form
from hardwon.gates.records import GateEntry, GateStanding
from hardwon.gates.rows import GateLogRow, GateRow
from hardwon.memories import records as memories_records
from hardwon.text.plain import one_line

TRANSLATED = "translated"  # the source of a form that an agent or a model made for a rule
ORDINARY_WORK = 3  # this many calls that nobody objected to make a habit

_ORIGINS = {
    "words": "inferred from what the user typed",
    "thumb": "from the user's thumbs-down",
    "rejection": "from a call that the user refused",
}
_UNCOMPILED = (
    "It stays advice, and stops nothing: no gate could be read from it with certainty. "
    "`hardwon gate translate` has your agent or model try, and `hardwon gate add` takes the exact form."
)


def gate_of(row: GateRow) -> CompiledGate:
    return _gate(row, one_line(row["text"], 600), _origin(row))


def is_listed(row: GateRow) -> bool:
    """A rule is listed even if it could not be compiled, since its author may expect a gate."""
    return bool(row["kind"] == "rule" or json.loads(row["form"])["patterns"])


def state_of(row: GateRow) -> str:
    return _state(row, _gate(row))[0]


def awaits_trust(row: GateRow) -> bool:
    """Whether it is a teammate's gate, which blocks for them, and on which the user has not ruled."""
    is_meant = row["switch"] != "off" and (row["source"] == "exact" or _is_owners_word(row))
    return bool(row["is_teammates"] and not row["trusted"] and is_meant and json.loads(row["form"])["patterns"])


def is_armed(row: GateRow, gate: CompiledGate) -> bool:
    return _state(row, gate)[0] in ARMED


def described(row: GateRow) -> memories_records.Gate:
    gate = gate_of(row)
    state, reason = _state(row, gate)
    return memories_records.Gate(
        id=gate.id,
        rule=row["text"],
        understood=str(gate.form) or None,
        state=state,
        reason=reason,
        origin=gate.origin,
        scope="project" if gate.project else "global",
        instead=gate.form.instead or None,
        confirmations=gate.confirmations,
        overrides=gate.overrides,
        undo=f"hardwon gate off {gate.id}" if state in ARMED else None,
    )


def in_full(row: GateRow, actions: Mapping[str, int], home: Path, now: float) -> GateStanding:
    """`actions` counts the entries of its log."""
    gate, leave = gate_of(row), lifts.in_force(home, row["memory"], now)
    return GateStanding(
        described(row),
        gate.project or None,
        gate.firm,
        stops=sum(actions.get(action, 0) for action in GATE_STOPS),
        warnings=actions.get("warned", 0),
        lifted_until=iso(leave[0]) if leave else None,
        lifted_once=bool(leave and leave[1]),
    )


def entry_of(row: GateLogRow) -> GateEntry:
    call = row["subject"] or None, row["agent"] or None, row["session"] or None
    return GateEntry(iso(row["at"]), row["action"], row["gate"], row["text"], *call, row["id"])


def _gate(row: GateRow, rule: str = "", origin: str = "") -> CompiledGate:
    form, votes = Form.from_json(json.loads(row["form"])), (row["confirmations"], row["overrides"])
    return CompiledGate(row["memory"], row["project"], form, rule, origin, _is_firm(row), *votes)


def _is_firm(row: GateRow) -> bool:
    return bool(row["trusted"]) if row["is_teammates"] else _is_owners_word(row)


def _is_owners_word(row: GateRow) -> bool:
    """A rule that a person wrote, or anything that they accepted. A preference that they noted is not a ban."""
    is_meant = row["owner"] == "user" and (row["kind"] == "rule" or row["observed"] or row["author"] != "user")
    return bool(row["switch"] == "firm" or (is_meant and row["source"] != TRANSLATED))


def _state(row: GateRow, gate: CompiledGate) -> tuple[str, str]:
    stop = gate.form.stop
    confirm = f"`hardwon gate confirm {gate.id}` makes it {stop}."
    if not gate.form.patterns:
        return "advice", _UNCOMPILED
    if row["status"] != "active":
        mend = "review --accept" if row["status"] == "candidate" else "restore"
        return "off", f"Its memory is {row['status']}. `hardwon {mend} {gate.id}` puts it in force."
    if row["is_teammates"] and gate.firm:
        return stop, f"You trusted this teammate's rule, so it always {stop}s."
    if row["switch"] == "off":
        why = "It came in another person's export" if row["switched_at"] < 0 else "The user turned it off"
        return "off", f"{why}. `hardwon gate on {gate.id}` turns it on."
    if row["is_teammates"]:
        return "advice", f"It is a teammate's, and only advises until you trust it. {confirm}"
    if gate.firm:
        return stop, f"It is the user's own rule, so it always {stop}s."
    if gate.is_overridden:
        return "advice", f"It stays advice: it was overridden {gate.overrides} times. {confirm}"
    is_thumbed = gate.confirmations or (row["source"] == "thumb" and row["owner"] != "agent")
    if not is_thumbed and row["replayed"] < 0:
        return "advice", "It has yet to be tried on the project's history."
    if not is_thumbed and row["ordinary"] >= ORDINARY_WORK:
        return "advice", f"It stays advice: it would have stopped {row['ordinary']} ordinary calls. {confirm}"
    if gate.decide(None) == stop:
        return stop, f"A person has confirmed it ({gate.confirmations} for, {gate.overrides} against)."
    return "warn", f"It only warns until a person confirms it. {confirm}"


def _origin(row: GateRow) -> str:
    if row["is_teammates"]:
        who = f"set by the teammate {one_line(row['person'], 60)}"
    elif row["owner"] == "user":
        who = "set by the user" if row["author"] == "user" else "accepted by the user"
    else:
        who = "written by an agent" if row["owner"] == "agent" else _ORIGINS.get(row["source"], _ORIGINS["words"])
    return f"{who} on {local_day(row['created_at'])}" + ", in a model's translation" * (row["source"] == TRANSLATED)
