"""Gates, their verdicts and their log."""

from hardwon.core.figures import minute
from hardwon.gates.gate import STOPPING
from hardwon.gates.records import GateEntry, Lift, Verdict
from hardwon.memories.records import Gate
from hardwon.text.plain import one_line, printable_lines

_STATES = {"block": "Blocks", "ask": "Asks before", "warn": "Warns about", "advice": "Would match", "off": "Off for"}


def understood(gate: Gate | None) -> str:
    """The lines that follow a memory which has just been written."""
    if not gate:
        return ""
    lines = [
        gate.change,
        gate.understood and f"Gate {gate.id}: {effect(gate)}",
        gate.example and f"For example: {gate.example}",
        gate.reason,
        gate.nearest and f"The nearest exact form, without any condition: {gate.nearest}",
        gate.undo and f"Undo: {gate.undo}",
    ]
    return "\n" + printable_lines(list(filter(None, lines)))


def line(gate: Gate) -> str:
    facts = [gate.state, *["global"] * (gate.scope == "global"), gate.origin]
    details = [effect(gate)] * bool(gate.understood) + [gate.reason] * (gate.state not in STOPPING)
    return "\n  ".join([f"{gate.id}  ({', '.join(facts)})  {one_line(gate.rule, 200)}", *details])


def verdict(found: Verdict) -> str:
    return f"{found.decision}\n{found.reason}" if found.reason else found.decision


def lift(done: Lift) -> str:
    return f"Lifted {done.id} {'for one call, ' * done.once}until {minute(done.until)}: {one_line(done.rule, 200)}"


def entry(one: GateEntry) -> str:
    return one_line(
        f"{minute(one.at)} {one.action} {one.gate or '-'} {one.agent or ''} {one.subject or one.rule or ''}"
    )


def effect(gate: Gate) -> str:
    return one_line(f"{_STATES[gate.state]} {gate.understood}.")
