"""Rebuilds passages from the stored rows, as the ingest, `remember`, `run` and the notes' sync would have made them.

Tasks, threads and checkpoints have no passages: they are listed, not ranked.
"""

from collections.abc import Iterator, Sequence

from hardwon.capture import rows
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.index.queries import PassageQueries, passage_rows
from hardwon.memories import writing as memories
from hardwon.memories.queries import MemoryQueries
from hardwon.notes import sync
from hardwon.notes.queries import NoteQueries
from hardwon.outputs import storing as outputs
from hardwon.outputs.queries import OutputQueries
from hardwon.store import Store
from hardwon.store.database import Row, in_batches
from hardwon.text.passages import Passage

_PAGE = 250


def items(store: Store, ids: Sequence[str]) -> int:
    """`ids` are of events, memories, outputs and notes, mixed. One that names none of those loses its passages.

    Returns how many items' passages changed. Each batch is a short transaction, unless the caller holds one.
    """
    changed = 0
    for batch in in_batches(list(dict.fromkeys(ids))):
        with store.transaction():
            changed += PassageQueries(store).replace(batch, _passage_rows(store, batch))
    return changed


def everything(store: Store) -> int:
    changed, last = 0, ""
    while page := PassageQueries(store).items(last, _PAGE):
        changed, last = changed + items(store, page), page[-1]
    return changed


def _passage_rows(store: Store, ids: Sequence[str]) -> list[Row]:
    found = list(_derived(store, ids))
    projects = {id: ProjectQueries(store).get(id) for id in {row["project"] for row, _ in found}}
    sessions = {id: SessionQueries(store).get(id) for id in {row["session"] for row, _ in found} if id}
    made = []
    for row, passages in found:
        project, session = projects[row["project"]], sessions.get(row["session"])
        numbers = project.number if project else 0, session["number"] if session else 0
        made += passage_rows(row["id"], passages, *numbers, row["at"])
    return made


def _derived(store: Store, ids: Sequence[str]) -> Iterator[tuple[Row, list[Passage]]]:
    for row in EventQueries(store).by_ids(ids).values():
        yield row, rows.passages_of(row, EventQueries(store).call(row) if row["kind"] == "tool" else None)
    for row in MemoryQueries(store).by_ids(ids).values():
        yield row | {"session": "", "at": row["updated_at"]}, memories.passages_of(row)
    for row in NoteQueries(store).by_ids(ids).values():
        yield row | {"session": ""}, sync.passages_of(row, row["path"])
    for row in OutputQueries(store).by_ids(ids).values():
        call = EventQueries(store).by_ids([row["event"]]).get(row["event"], {}) if row["event"] else {}
        yield (
            row | {"session": call.get("session", "")},
            list(outputs.passages_of(row, OutputQueries(store).chunks(row["id"]))),
        )
