"""Trust in a project's rules file. The store keeps the rules as they were last trusted, and only those have effect."""

from collections.abc import Sequence
from dataclasses import replace

from hardwon.core.model import CURRENT_STATUSES, digest
from hardwon.gates import arming
from hardwon.gates import state as gate_state
from hardwon.gates.gate import STOPPING, Form
from hardwon.gates.queries import GateQueries
from hardwon.gates.sentences import compile_rule
from hardwon.memories import writing as memories
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow, QuoteRow
from hardwon.notes.reading import words
from hardwon.store import Store
from hardwon.teams.queries import TeamRuleQueries
from hardwon.teams.records import RuleChange
from hardwon.teams.rules_file import KINDS, Rule

TAG = "team"


def version(rules: Sequence[Rule]) -> str:
    return digest(*sorted(rule.to_json() for rule in rules))


def trusted(store: Store, project: str) -> dict[str, Rule]:
    """By their words."""
    rules = (Rule.from_json(row["entry"]) for row in TeamRuleQueries(store).trusted(project))
    return {words(rule.text): rule for rule in rules}


def differences(before: dict[str, Rule], rules: Sequence[Rule]) -> list[RuleChange]:
    after, found = {words(rule.text): rule for rule in rules}, []
    for key in sorted(before.keys() | after.keys()):
        if (old := before.get(key)) != (new := after.get(key)):
            was, now = _form(old), _form(new)
            change = "changed" if old and new else "added" if new else "removed"
            text = (new or before[key]).text
            found.append(RuleChange(change, text, str(now) or None, now.instead or None, str(was) or None))
    return found


def differs(rule: Rule, written: Rule | None) -> bool:
    """`grave` only matters to a gate that warns, so the file does not hold it."""
    return (
        not written
        or rule.kind != written.kind
        or replace(_form(rule), grave=False) != replace(_form(written), grave=False)
    )


def trust(store: Store, project: str, rules: Sequence[Rule], now: float) -> None:
    """A rule that has not changed is left as the user has it, even if they have switched it off or archived it."""
    before, after = trusted(store, project), {words(rule.text): rule for rule in rules}
    for kept in TeamRuleQueries(store).trusted(project):
        old = Rule.from_json(kept["entry"])
        if not (new := after.get(words(old.text))) or new.kind != old.kind:
            TeamRuleQueries(store).save(kept["memory"], "", now)
            memory = MemoryQueries(store).by_ids([kept["memory"]])[kept["memory"]]
            if memory["status"] in CURRENT_STATUSES:
                memories.set_status(store, memory, "archived", now)
    for rule in (rule for key, rule in after.items() if before.get(key) != rule):
        evidence: list[QuoteRow] = [{"event": "", "session": "", "at": now, "quote": rule.text}]
        row = memories.write(
            store,
            project=project,
            kind=rule.kind,
            text=rule.text,
            author="user",
            evidence=evidence,
            now=now,
            tags=[TAG],
        )
        # Exact, even when it was read from the words: a later compiler must not change what was trusted.
        arming.attach(store, row, _form(rule), "exact", now)
        arming.after_writing(store, row, now, by_user=True)
        TeamRuleQueries(store).save(row["id"], rule.to_json(), now)


def worth_sharing(store: Store, project: str) -> list[MemoryRow]:
    """The project's rules and decisions that the user wrote or accepted and left on, and whatever else blocks."""
    found = []
    for row in MemoryQueries(store).listed(project, ["active"], arming.KINDS):
        gate = GateQueries(store).get(row["id"])
        state = gate_state.described(gate).state if gate else "advice"
        is_stated = row["author"] == "user" and row["kind"] in KINDS and not store.is_teammates(row)
        if row["project"] and (state in STOPPING or (is_stated and state != "off")):
            found.append(row)
    return found


def rule_of(store: Store, memory: MemoryRow) -> Rule:
    gate = GateQueries(store).get(memory["id"])
    form = gate_state.gate_of(gate).form if gate and gate["switch"] != "off" else Form()
    if memory["kind"] == "decision" and not (gate and gate_state.state_of(gate) in STOPPING):
        return Rule(memory["text"], Form(), "decision")
    return Rule(memory["text"], None if form == compile_rule(memory["text"]) else form)


def retire_sources(store: Store, project: str, sources: Sequence[MemoryRow], now: float) -> None:
    """A lesson or a learned statement that has become a rule of the team would otherwise be told twice."""
    for row in sources:
        id = memories.id_in(store, project, rule_of(store, row).kind, row["text"])
        if row["project"] and row["id"] != id:
            memories.set_status(store, row, "superseded", now, id)


def _form(rule: Rule | None) -> Form:
    return Form() if not rule else rule.form or compile_rule(rule.text)
