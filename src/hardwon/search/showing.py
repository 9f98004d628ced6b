"""Opens anything that has an id, and lists sessions."""

import math
import time

from hardwon.capture.event_queries import EventQueries, described
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.records import Session, StoredEvent, Transcript
from hardwon.capture.session_queries import SessionQueries
from hardwon.checkpoints.actions import described_checkpoint
from hardwon.checkpoints.records import Checkpoint
from hardwon.commits.records import Commit
from hardwon.commits.records import described as described_commit
from hardwon.core.errors import InvalidInput
from hardwon.ledger.checking import check_code
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.records import Memory
from hardwon.notes import queries as notes
from hardwon.notes.records import Note
from hardwon.outputs import accounts
from hardwon.outputs import files as output_files
from hardwon.outputs.actions import note_fetched, stored_output
from hardwon.outputs.records import StoredOutput
from hardwon.runtime.action import reads
from hardwon.runtime.arguments import count
from hardwon.runtime.ids import resolve
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.tasks.actions import get_task, get_thread
from hardwon.tasks.records import Task, Thread
from hardwon.text.plain import clean
from hardwon.told.logging import log_opened

PAGE_SIZE = 50


@reads()
def list_sessions(
    runtime: Runtime, *, project: Folder = None, all_projects: bool = False, agent: str | None = None, limit: int = 20
) -> list[Session]:
    """The latest first."""
    scope = runtime.scope(project, all_projects)
    rows = SessionQueries(runtime.store).recent(scope, count("limit", limit), clean(agent or "").lower())
    return SessionQueries(runtime.store).described(rows, time.time())


@reads()
def show(
    runtime: Runtime, id: str, *, page: int = 1, page_size: int = PAGE_SIZE, most_seen: int = accounts.HOST_CAP
) -> Memory | Note | Commit | StoredEvent | StoredOutput | Checkpoint | Transcript | Task | Thread:
    """A memory, a note, an event with all of its output, an output, a checkpoint, or a page of a transcript.

    `most_seen` is how many bytes of an output the caller will pass on, for the accounts of compaction.
    """
    if output_files.has(runtime.config.home, id):  # which needs no store, in a sandbox
        return stored_output(runtime, id, most_seen)
    store = runtime.store
    kind, row = resolve(store, id)
    log_opened(runtime.spool, row["id"])
    if kind == "memory":
        if project := ProjectQueries(store).get(row["project"]):
            check_code(runtime, runtime.place(project.root))
        return MemoryQueries(store).described([MemoryQueries(store).by_ids([row["id"]]).get(row["id"]) or row])[0]
    if kind == "task":
        return get_task(runtime, row["id"])
    if kind == "thread":
        return get_thread(runtime, row["id"])
    if kind == "note":
        return notes.described(row)
    if kind == "commit":
        return described_commit(store, row)
    if kind == "output":
        return stored_output(runtime, row["id"], most_seen)
    if kind == "checkpoint":
        return described_checkpoint(runtime, row)
    if kind == "event":
        if call := EventQueries(store).call(row):
            note_fetched(runtime, row["id"], min(len(call.output.encode()), most_seen))
        return described(row, call)
    pages = max(1, math.ceil(EventQueries(store).count_in_session(row["id"]) / count("page_size", page_size)))
    if not 1 <= page <= pages:
        raise InvalidInput(f"There is no page {page}: this session has {pages}.")
    events = EventQueries(store).of_session(row["id"], page_size, (page - 1) * page_size)
    session = SessionQueries(store).described([row], time.time())[0]
    return Transcript(session.session, session, page, pages, tuple(map(described, events)))
