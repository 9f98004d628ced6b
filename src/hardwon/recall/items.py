"""Finds the stored memory, note or event behind a passage or an id, and the part of its text worth showing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow
from hardwon.index.queries import PassageQueries, PassageRow
from hardwon.memories.queries import MemoryQueries
from hardwon.notes.queries import NoteQueries
from hardwon.outputs.queries import OutputQueries
from hardwon.store import Store
from hardwon.store.database import Row
from hardwon.text import digests, passages
from hardwon.text.excerpts import around_match
from hardwon.text.passages import Role
from hardwon.text.plain import one_line, readable
from hardwon.text.terms import term_set

_OUTPUT_LINES = 3


@dataclass(frozen=True, slots=True)
class FoundItem:
    passage: PassageRow
    row: Row  # a memory's, a note's or an event's

    @property
    def id(self) -> str:
        return str(self.row["id"])

    @property
    def role(self) -> Role:
        return Role(self.passage["role"])

    @property
    def is_memory(self) -> bool:
        return self.id.startswith("m")

    @property
    def text(self) -> str:
        """The passage's own words. For a tool call: the call, and its error."""
        if self.row["kind"] == "output":
            return one_line(f"Output of {self.row['text'] or self.id}", 300)
        if self.row["kind"] != "tool":
            return str(self.row["text"][self.passage["start"] : self.passage["stop"]]).strip()
        return call_line(self.row)


def call_line(row: EventRow, limit: int = 300) -> str:
    line = one_line(f"{'$' if row['action'] == 'shell' else row['tool']} {row['text']}", limit)
    if row["status"] in ("failed", "rejected"):
        line += f" → {row['status']}" + (f": {row['error']}" if row["error"] else "")
    return line


def load(store: Store, seqs: Sequence[int]) -> dict[int, FoundItem]:
    """What has been forgotten since the index was read is simply absent."""
    return of_passages(store, list(PassageQueries(store).by_seq(seqs).values()))


def of_passages(store: Store, found: Sequence[PassageRow]) -> dict[int, FoundItem]:
    ids = {passage["item"] for passage in found}
    rows = MemoryQueries(store).by_ids([id for id in ids if id[0] == "m"]) | EventQueries(store).by_ids(
        [id for id in ids if id[0] == "e"]
    )
    rows |= OutputQueries(store).by_ids([id for id in ids if id[0] == "o"])
    rows |= NoteQueries(store).by_ids([id for id in ids if id[0] == "n"])
    return {passage["seq"]: FoundItem(passage, rows[passage["item"]]) for passage in found if passage["item"] in rows}


def shown_text(store: Store, item: FoundItem, query: frozenset[int]) -> str:
    if item.is_memory and item.role == Role.MEMORY:
        return str(item.row["text"])
    if item.role != Role.OUTPUT:
        return ("…" if item.passage["start"] else "") + item.text
    lines = _output_part(store, item.row, item.passage["start"], item.passage["stop"]).split("\n")
    matches = sorted(enumerate(len(query & term_set(line)) for line in lines), key=lambda entry: -entry[1])
    best = sorted(number for number, count in matches[:_OUTPUT_LINES] if count)
    return "\n".join([item.text, *(around_match(lines[number], query, 200) for number in best)])


def _output_part(store: Store, row: Row, start: int, stop: int) -> str:
    if row["kind"] != "output":
        call = EventQueries(store).call(row)
        return passages.searchable_output(replace(call, status=row["status"]))[start:stop] if call else ""
    if start == passages.DIGEST:
        return digests.body(row["digest"])
    return "".join(
        passages.output_parts(readable(b"".join(OutputQueries(store).chunks(row["id"], start, 1))))[stop : stop + 1]
    )
