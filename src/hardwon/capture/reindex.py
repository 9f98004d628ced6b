"""Rebuilds passages from the stored rows, as the ingest, `remember`, `run` and the notes' sync would have made them.

Tasks, threads and checkpoints have no passages: they are listed, not ranked.
"""

from collections.abc import Sequence

from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.index.queries import PassageQueries, WholePassageRow, passage_rows
from hardwon.store import Store, catalogue
from hardwon.store.database import in_batches

_PAGE = 250


def items(store: Store, ids: Sequence[str]) -> int:
    """`ids` may be of any tables, mixed. One that names nothing loses its passages.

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


def _passage_rows(store: Store, ids: list[str]) -> list[WholePassageRow]:
    found = [one for table in catalogue.tables() if table.passages for one in table.passages(store, ids)]
    projects = {id: ProjectQueries(store).get(id) for id in {row["project"] for row, _ in found}}
    sessions = {id: SessionQueries(store).get(id) for id in {row["session"] for row, _ in found} if id}
    made = []
    for row, passages in found:
        project, session = projects[row["project"]], sessions.get(row["session"])
        numbers = project.number if project else 0, session["number"] if session else 0
        made += passage_rows(row["id"], passages, *numbers, row["at"])
    return made
