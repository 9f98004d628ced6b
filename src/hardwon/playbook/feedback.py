"""Thumbs up and down."""

import time
from collections.abc import Sequence
from dataclasses import replace

from hardwon.capture.row_types import EventRow
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.gates.ownership import spare_teammates_rule
from hardwon.lessons import demotion
from hardwon.memories import feedback
from hardwon.memories.feedback_queries import FeedbackQueries, described
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.records import Feedback, Memory
from hardwon.memories.rows import MemoryRow
from hardwon.memories.writing import MAX_LENGTH
from hardwon.runtime.action import ANYONE, Fresh, reads, writes
from hardwon.runtime.arguments import count, one_of
from hardwon.runtime.ids import resolve
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.text.plain import clean


@writes(ANYONE)
def give_feedback(
    runtime: Runtime,
    actor: Actor,
    verdict: str,
    id: str | None = None,
    *,
    note: str | None = None,
    tags: Sequence[str] = (),
    project: Folder = None,
) -> Feedback:
    """Mark a memory or an event. Without `id`: the latest call of the actor's session, or the project."""
    from hardwon.gates import thumbs  # it loads the grammar

    verdict = one_of("verdict", verdict, feedback.VERDICTS)
    if note and len(note) > MAX_LENGTH:
        raise InvalidInput(f"A note holds at most {MAX_LENGTH:,} characters, and this has {len(note):,}.")
    session, now = clean(actor.session.id), time.time()
    memory, event = _judged(runtime, id, project, session)
    if memory and verdict == "down":  # enough of these would retire it
        spare_teammates_rule(runtime, memory)
    mark = feedback.record(
        runtime.store,
        verdict,
        author=actor.kind,
        now=now,
        memory=memory,
        event=event,
        session=session,
        note=note or "",
        tags=[tags] if isinstance(tags, str) else tags,
    )
    if memory:
        demotion.reconsider(runtime.store, memory["id"], now)
    gate = thumbs.on_mark(runtime.store, mark, event, now)
    return replace(described(mark), judged=_as_it_stands(runtime, mark["memory"]), gate=gate)


@reads(Fresh.LEARNED)
def feedback_log(
    runtime: Runtime, *, project: Folder = None, all_projects: bool = False, limit: int = 50
) -> list[Feedback]:
    """The newest first."""
    rows = FeedbackQueries(runtime.store).latest(runtime.scope(project, all_projects), count("limit", limit))
    return [described(row) for row in rows]


def _as_it_stands(runtime: Runtime, id: str | None) -> Memory | None:
    memories = MemoryQueries(runtime.store)
    return next(iter(memories.described(list(memories.by_ids([id]).values()))), None) if id else None


def _judged(
    runtime: Runtime, id: str | None, project: Folder, session: str
) -> tuple[MemoryRow | None, EventRow | None]:
    """(memory, event): one of the two."""
    if id is None:
        found = runtime.project(project)
        if not (call := feedback.latest_call(runtime.store, found.id, session) if found else None):
            raise NotFound("No tool call has been recorded here. Give an id, or use `remember` to state a rule.")
        return None, call
    kind, row = resolve(runtime.store, id)
    if kind not in ("memory", "event"):
        raise InvalidInput(f"{id} is a {kind}. Feedback is about a memory or an event.")
    return (row, None) if kind == "memory" else (None, row)
