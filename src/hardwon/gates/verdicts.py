"""Which of the gates that a call meets has the say, and the words in which that is told."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hardwon.core.model import digest
from hardwon.core.redact import redact
from hardwon.gates.gate import ARMED, CompiledGate, Decision, session_random
from hardwon.gates.rulebook import GateMatch
from hardwon.text.plain import clean, one_line


class Ruling(NamedTuple):
    decision: Decision
    hit: GateMatch

    @property
    def subject(self) -> str:
        return shown(self.hit.subject)

    @property
    def attempt(self) -> str:
        """The same when the agent tries again."""
        return digest(self.hit.gate.id, self.hit.subject)


def shown(subject: str) -> str:
    """A pending call is raw, so this is the only form in which it is shown or stored."""
    return one_line(redact(clean(subject)), 300)


def ruled(hits: Iterable[GateMatch], session: str = "") -> list[Ruling]:
    """The gravest first."""
    rulings = [Ruling(hit.gate.decide(session_random(hit.gate, session)), hit) for hit in hits]
    return sorted(rulings, key=lambda one: (ARMED.index(one.decision), not one.hit.gate.firm, not one.hit.destructive))


def explained(ruling: Ruling, lead: str) -> str:
    gate = ruling.hit.gate
    lines = [f"{lead}: `{ruling.subject}`", f"Rule: {gate.rule}", f"Source: gate {gate.id}, {gate.origin}."]
    if ruling.hit.found:
        lines.insert(1, f"Found: `{shown(ruling.hit.found)}`")
    if any(pattern.must for pattern in gate.form.patterns):
        lines.append(f"It stops {one_line(str(gate.form), 300)}.")
    if gate.form.needs:
        lines.append(f"It opens after {gate.form.needed}, in an earlier call or before `&&`.")
    if gate.form.instead:
        lines.append(f"Better way: {one_line(gate.form.instead, 200)}")
    lift = f"hardwon gate lift {gate.id}"
    lines.append(f"Only the user can lift it: `{lift}` (once), `{lift} --for 1h`, or `hardwon gate off {gate.id}`.")
    return "\n".join(lines)


def question(ruling: Ruling, *, is_put: bool) -> str:
    """Where the host puts it to the user, the agent reads it only after a refusal."""
    gate = ruling.hit.gate
    lines = [f"This needs the user's approval: `{ruling.subject}`", f"Rule: {gate.rule} ({gate.origin}) [{gate.id}]"]
    lines += [f"Found: `{shown(ruling.hit.found)}`"] * bool(ruling.hit.found)
    ask = "Not run. Ask the user, and end your turn. If they answer with a plain yes, the same call will go through."
    return "\n".join(lines if is_put else [*lines, ask])


def unfinished(gates: Sequence[CompiledGate]) -> str:
    lines = (f"- {gate.rule} ({gate.origin}) [{gate.id}]\n  It needs {gate.form.needed}." for gate in gates)
    close = "Run that now, and mend what fails. If it cannot pass, tell the user so. You will not be sent back again."
    return "\n".join(["Not finished yet: you changed files, and this has not been done since.", *lines, close])


def reminder(gates: Sequence[CompiledGate]) -> str:
    lines = (f"- {gate.rule} ({gate.origin}) [{gate.id}]" for gate in gates)
    if all(gate.form.patterns[0].finish for gate in gates):
        return "\n".join(["Before you finish:", *lines])
    return "\n".join(["That call goes against a rule here. It was let through, with this warning:", *lines])


def for_the_user(command: str) -> str:
    return (
        f"Not run: `{shown(command)}` would pause Hardwon, speak for the user, or lift, weaken or confirm one of "
        "the user's gates, which only they can do. If it is needed, tell them why: they can run it themselves, in any "
        "terminal."
    )
