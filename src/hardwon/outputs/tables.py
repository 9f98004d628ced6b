"""Stored outputs, and what shortening them saved."""

from hardwon.capture.event_queries import EventQueries
from hardwon.outputs.queries import OutputQueries
from hardwon.outputs.storing import passages_of
from hardwon.store import Store
from hardwon.store.catalogue import Indexed, Table
from hardwon.store.versions import least, ranked


def _passages(store: Store, ids: list[str]) -> Indexed:
    for row in OutputQueries(store).by_ids(ids).values():
        call = EventQueries(store).by_ids([row["event"]]).get(row["event"]) if row["event"] else None
        passages = passages_of(row, OutputQueries(store).chunks(row["id"]))
        yield {**row, "session": call["session"] if call else ""}, list(passages)


TABLES = [
    Table(
        "outputs",
        kind="output",
        choices={"source": ("index", "run", "compact", "host")},
        passages=_passages,
        merge=ranked(lambda row: not row["expired"], ("project",), event=least),
        words=("command", "digest"),
    ),
    Table("output_chunks", needs={"output": "outputs"}, words=("data",), forget="output"),
    Table(
        "compactions",
        export=False,
        words=(),
        follows="""item IN (:items)
                   OR item IN (SELECT e.id FROM events e JOIN sessions s ON s.id = e.session WHERE s.project = :new)""",
        expires=True,
    ),
]
