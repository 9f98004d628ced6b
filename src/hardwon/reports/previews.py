"""What a rule would stop, and how often the history did that, while its words are still being typed."""

import time
from dataclasses import replace

from hardwon.capture.event_queries import EventQueries, described
from hardwon.gates import arming, replay, samples, state
from hardwon.gates.gate import CompiledGate, Form
from hardwon.gates.queries import GateQueries
from hardwon.gates.rewording import Rewording
from hardwon.gates.sentences import compile_rule
from hardwon.memories import writing
from hardwon.memories.lookup import find_memory
from hardwon.reports.records import GatePreview
from hardwon.runtime.action import reads
from hardwon.runtime.runtime import Runtime
from hardwon.store import Store

_CALLS = 10_000  # the latest
_SHOWN = 3


@reads()
def preview_rule(runtime: Runtime, text: str, kind: str, project: str, exact: Form | None = None) -> GatePreview:
    """`project` is an id, or '' for a global rule."""
    form = exact or (compile_rule(writing.checked_text(text)) if kind in arming.KINDS else Form())
    return _tried(runtime.store, project, form, text, form.stop if exact or kind == "rule" else "warn")


@reads()
def preview_edit(runtime: Runtime, id: str, text: str, kind: str) -> GatePreview:
    row, text = find_memory(runtime, id), writing.checked_text(text)
    change = Rewording(runtime.store, row, text, kind or row["kind"])
    (form, is_off), old = change.foreseen(), change.old
    is_firm = (kind or row["kind"]) == "rule" or row["author"] != "user" or (old and state.gate_of(old).firm)
    found = _tried(runtime.store, row["project"], form, text, "off" if is_off else form.stop if is_firm else "warn")
    return replace(found, before=state.described(old) if old else None)


def _tried(store: Store, project: str, form: Form, text: str, does: str) -> GatePreview:
    if not form.patterns:
        return GatePreview(None, does, None)
    found = GatePreview(str(form), does, None, samples.example(form, text))
    if not replay.can_show(form):
        return found
    calls = GateQueries(store).calls(project, time.time(), _CALLS)
    met = {call["id"]: (call, hit.subject) for call, hit in replay.hits([CompiledGate("", project, form)], calls)}
    latest = sorted(EventQueries(store).by_ids([*met][-_SHOWN:]).values(), key=lambda row: -row["at"])
    return replace(
        found,
        searched=len(calls),
        is_partial=len(calls) == _CALLS,
        met=len(met),
        sessions=len({call["session"] for call, _ in met.values()}),
        latest=tuple(replace(described(row), text=met[row["id"]][1]) for row in latest),
    )
