"""Anything that has an id, as text."""

import json

from hardwon import agents
from hardwon.capture.records import StoredEvent, Transcript
from hardwon.capture.render import event_line, session
from hardwon.checkpoints.records import Checkpoint
from hardwon.checkpoints.render import whole_checkpoint
from hardwon.commits.records import Commit
from hardwon.core.figures import counted, minute
from hardwon.memories.records import Memory
from hardwon.memories.render import triggers
from hardwon.notes.records import Note
from hardwon.outputs.records import StoredOutput
from hardwon.tasks.records import Task, Thread
from hardwon.tasks.render import work
from hardwon.text import digests
from hardwon.text.plain import one_line, printable, short_id


def item(shown: Memory | Note | Commit | StoredEvent | StoredOutput | Checkpoint | Transcript | Task | Thread) -> str:
    if isinstance(shown, Task | Thread):
        return work(shown)
    if isinstance(shown, StoredOutput):
        return _output(shown)
    if isinstance(shown, Checkpoint):
        return whole_checkpoint(shown)
    if isinstance(shown, Note):
        facts = ["note", shown.scope, minute(shown.at), shown.source, shown.heading]
        return printable(f"{shown.id}  {' · '.join(filter(None, facts))}\n{shown.text}")
    if isinstance(shown, Commit):
        after = [f"Files: {', '.join(shown.files)}", *([f"Since then, {shown.outgrown}."] if shown.outgrown else [])]
        return printable("\n".join([f"{shown.id}  commit · {minute(shown.at)} · {shown.hash}", shown.text, *after]))
    if isinstance(shown, Memory):
        return _memory(shown)
    if isinstance(shown, StoredEvent):
        return _event(shown)
    more = f" The next is page {shown.page + 1}." if shown.page < shown.pages else ""
    events = [event_line(event, 600) for event in shown.events]
    return "\n".join(
        [session(shown.session, name_project=True), "", *events, "", f"Page {shown.page} of {shown.pages}.{more}"]
    )


def _memory(memory: Memory) -> str:
    facts = [memory.kind, memory.status, memory.scope, f"by: {memory.author}", minute(memory.updated_at)]
    lines = [f"{memory.id}  {' · '.join([*facts, *('#' + tag for tag in memory.tags)])}", memory.text]
    if memory.is_rated:
        lines.append(f"Confidence: {memory.confidence:.0%}, {memory.maturity}.")
    if memory.person:
        lines.append(f"From {memory.person}, on {memory.machine}.")
    if memory.outgrown:
        lines.append(f"Since then, {memory.outgrown}.")
    if memory.triggers:
        lines.append(f"Triggers: {triggers(memory.triggers)}")
    if memory.superseded_by:
        lines.append(f"Superseded by {memory.superseded_by}.")
    for evidence in memory.evidence:
        if evidence.event or evidence.session:
            source = ", ".join(
                filter(None, [evidence.event, evidence.session and f"session {short_id(evidence.session)}"])
            )
            lines.append(f'Evidence ({source}): "{one_line(evidence.quote, 300)}"')
    return printable("\n".join(lines))


def _output(shown: StoredOutput) -> str:
    verdict = "" if shown.exit_code is None else f"exit code {shown.exit_code}"
    facts = ["output", verdict, counted(shown.lines, "line"), minute(shown.at)]
    rest = (
        "" if shown.complete else "It is too long to show whole: ask for lines, a pattern or a question, or use --raw."
    )
    parts = [
        f"{shown.id}  {' · '.join(filter(None, facts))}",
        shown.text,
        shown.output,
        digests.EXPIRED_NOTE if shown.expired else rest,
    ]
    return printable("\n".join(part.rstrip("\n") for part in parts if part))


def _event(event: StoredEvent) -> str:
    verdict = f"{event.status} (exit code {event.exit_code})" if event.exit_code else event.status
    facts = [
        event.tool or event.kind,
        verdict,
        minute(event.at),
        agents.title(event.agent),
        f"session {short_id(event.session)}",
        digests.CUT_NOTE if event.cut else "",
    ]
    arguments = json.dumps(event.input, ensure_ascii=False) if event.input else ""
    parts = [f"{event.id}  {' · '.join(filter(None, facts))}", event.text, arguments, event.patch, event.output]
    parts += [digests.EXPIRED_NOTE] if event.expired else []
    return printable("\n".join(part.rstrip("\n") for part in parts if part))
