"""The rules that have no gate yet and could have one, and how often the history broke each."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardwon.capture.project_queries import ProjectQueries
from hardwon.core.errors import InvalidInput
from hardwon.core.times import iso
from hardwon.gates import replay, samples, state, verdicts
from hardwon.gates.gate import CompiledGate, Form
from hardwon.gates.queries import GateQueries
from hardwon.gates.sentences import compile_rule
from hardwon.gates.state import TRANSLATED
from hardwon.memories import writing
from hardwon.memories.queries import MemoryQueries
from hardwon.notes import finding, reading
from hardwon.offers import instructions
from hardwon.offers.records import Offer
from hardwon.store import Store
from hardwon.store.tombstones import TombstoneQueries

_MONTH = 30 * 86_400


class Rule(NamedTuple):
    id: str
    project: str  # '' for a global one
    text: str
    source: str
    form: Form  # without patterns while it has not been translated
    context: str = ""


def waiting(store: Store, project: str, root: str) -> list[Rule]:
    """Of rules that come to the same gate, the first. `root` is the project's folder."""
    rows = [row for row in GateQueries(store).listed() if row["project"] in (project, "") and not row["is_teammates"]]
    stored, taken = list[Rule](), set[Form]()
    for row in rows:
        gate = state.gate_of(row)
        is_open = row["source"] == TRANSLATED and not row["switch"] and row["status"] in ("active", "candidate")
        if is_open or (row["kind"] == "rule" and row["status"] == "active" and not gate.form.patterns):
            stored.append(Rule(gate.id, gate.project, row["text"], TRANSLATED, gate.form))
        elif gate.firm or row["switch"] == "off":
            taken.add(_bare(gate.form))
    written = list(_in_files(project, root))
    ids = {writing.id_in(store, rule.project, "rule", rule.text): rule.id for rule in written}
    known = {ids[id] for id in (*MemoryQueries(store).by_ids([*ids]), *TombstoneQueries(store).among([*ids]))}
    taken |= {_bare(rule.form) for rule in written if rule.id in known}  # accepted or declined in other words
    found = {rule.id: rule for rule in stored}
    for rule in written:
        if rule.id not in known and not (rule.form.patterns and _bare(rule.form) in taken):
            found.setdefault(rule.id, rule)
            taken.add(_bare(rule.form))
    return list(found.values())


def offered(store: Store, rules: Sequence[Rule], now: float, most_calls: int = replay.MOST_CALLS) -> list[Offer]:
    """The most often broken first."""
    rules, offers = [rule for rule in rules if rule.form.patterns], list[Offer]()
    names = {project.id: project.name for project in ProjectQueries(store).all()}
    for project in dict.fromkeys(rule.project for rule in rules):
        own, met = [rule for rule in rules if rule.project == project], defaultdict[str, list[tuple[float, str]]](list)
        calls = GateQueries(store).calls(project, now, most_calls)
        for call, hit in replay.hits((CompiledGate(rule.id, project, rule.form) for rule in own), calls):
            met[hit.gate.id].append((call["at"], hit.subject))
        offers += (_offer(rule, names.get(project), met[rule.id], now, len(calls) == most_calls) for rule in own)
    return sorted(offers, key=lambda one: (one.asks, -one.broken_last_month, -(one.broken or 0)))


def _offer(rule: Rule, project: str | None, met: list[tuple[float, str]], now: float, is_partial: bool) -> Offer:
    return Offer(
        id=rule.id,
        rule=rule.text,
        project=project,
        source=rule.source,
        understood=str(rule.form),
        asks=rule.form.ask,
        example=samples.example(rule.form, rule.text),
        broken=len(met) if replay.can_show(rule.form) else None,
        broken_last_month=sum(at > now - _MONTH for at, _ in met),
        is_partial=is_partial,
        last_broken=iso(met[-1][0]) if met else None,
        last_call=verdicts.shown(met[-1][1]) if met else None,
    )


def _bare(form: Form) -> Form:
    return Form(form.patterns, form.needs, exceptions=form.exceptions)


def _in_files(project: str, root: str) -> Iterator[Rule]:
    """Only those at the top: a file further down is about its own folder, and a gate would hold everywhere."""
    own = [(project, source) for source in finding.of_project(root, root, 1)]
    for owner, source in (*own, *(("", source) for source in finding.of_user())):
        try:
            document = reading.read(source.path) if source.origin == finding.INSTRUCTIONS else ""
        except (OSError, InvalidInput):  # `hardwon notes list` names the cause
            continue
        name = os.path.relpath(source.path, root) if owner else source.path.replace(os.path.expanduser("~"), "~", 1)
        for rule in instructions.rules(document):
            form = compile_rule(rule.text) if rule.is_plain else Form()
            id = writing.memory_id("on offer", "rule", rule.text)  # the project may have no id of its own yet
            yield Rule(id, owner, rule.text, f"{name}:{rule.line}", form, rule.context)
