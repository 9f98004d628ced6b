"""Finds the stored memory, note or event behind a passage or an id, and the part of its text worth showing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeGuard

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow, JudgedCallRow
from hardwon.commits.queries import CommitQueries, CommitRow
from hardwon.index.queries import PassageQueries, PassageRow
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow
from hardwon.notes.queries import NoteQueries
from hardwon.notes.rows import NoteRow
from hardwon.outputs.queries import OutputQueries, OutputRow
from hardwon.store import Store
from hardwon.text import digests, passages
from hardwon.text.excerpts import around_match
from hardwon.text.passages import Role
from hardwon.text.plain import one_line, readable
from hardwon.text.terms import term_set

if TYPE_CHECKING:
    from hardwon.index.ranking import Ranked  # which loads numpy

_OUTPUT_LINES = 3


ItemRow = MemoryRow | NoteRow | OutputRow | EventRow | CommitRow  # the first letter of its id tells which


def is_memory(row: ItemRow) -> TypeGuard[MemoryRow]:
    return row["id"][0] == "m"


def is_note(row: ItemRow) -> TypeGuard[NoteRow]:
    return row["id"][0] == "n"


def is_commit(row: ItemRow) -> TypeGuard[CommitRow]:
    return row["id"][0] == "r"


def is_output(row: ItemRow) -> TypeGuard[OutputRow]:
    return row["id"][0] == "o"


def is_event(row: ItemRow) -> TypeGuard[EventRow]:
    return row["id"][0] == "e"


@dataclass(frozen=True, slots=True)
class FoundItem:
    passage: PassageRow
    row: ItemRow

    @property
    def id(self) -> str:
        return self.row["id"]

    @property
    def role(self) -> Role:
        return Role(self.passage["role"])

    @property
    def is_memory(self) -> bool:
        return is_memory(self.row)

    @property
    def memory(self) -> MemoryRow | None:
        return self.row if is_memory(self.row) else None

    @property
    def note(self) -> NoteRow | None:
        return self.row if is_note(self.row) else None

    @property
    def commit(self) -> CommitRow | None:
        return self.row if is_commit(self.row) else None

    @property
    def event(self) -> EventRow | None:
        return self.row if is_event(self.row) else None

    @property
    def text(self) -> str:
        """The passage's own words. For a tool call: the call, and its error."""
        if self.row["kind"] == "output":
            return one_line(f"Output of {self.row['text'] or self.id}", 300)
        if is_event(self.row) and self.row["kind"] == "tool":
            return call_line(self.row)
        return self.row["text"][self.passage["start"] : self.passage["stop"]].strip()


class Found(NamedTuple):
    item: FoundItem
    rank: "Ranked"


class Findings(NamedTuple):
    found: list[Found]
    weights: Mapping[int, float]  # of the query's words
    passages: int  # that were searched
    degraded: str | None  # why vectors took no part, if they did not


def call_line(row: JudgedCallRow, limit: int = 300) -> str:
    line = one_line(f"{'$' if row['action'] == 'shell' else row['tool']} {row['text']}", limit)
    if row["status"] in ("failed", "rejected"):
        line += f" → {row['status']}" + (f": {row['error']}" if row["error"] else "")
    return line


def load(store: Store, seqs: Sequence[int]) -> dict[int, FoundItem]:
    """What has been forgotten since the index was read is simply absent."""
    return of_passages(store, list(PassageQueries(store).by_seq(seqs).values()))


def of_passages(store: Store, found: Sequence[PassageRow]) -> dict[int, FoundItem]:
    ids = {passage["item"] for passage in found}
    rows: dict[str, ItemRow] = {**MemoryQueries(store).by_ids([id for id in ids if id[0] == "m"])}
    rows |= EventQueries(store).by_ids([id for id in ids if id[0] == "e"])
    rows |= OutputQueries(store).by_ids([id for id in ids if id[0] == "o"])
    rows |= NoteQueries(store).by_ids([id for id in ids if id[0] == "n"])
    rows |= CommitQueries(store).by_ids([id for id in ids if id[0] == "r"])
    return {passage["seq"]: FoundItem(passage, rows[passage["item"]]) for passage in found if passage["item"] in rows}


def shown_text(store: Store, item: FoundItem, query: frozenset[int]) -> str:
    if item.is_memory and item.role == Role.MEMORY:
        return item.row["text"]
    if item.role != Role.OUTPUT:
        return ("…" if item.passage["start"] else "") + item.text
    lines = _output_part(store, item.row, item.passage["start"], item.passage["stop"]).split("\n")
    matches = sorted(enumerate(len(query & term_set(line)) for line in lines), key=lambda entry: -entry[1])
    best = sorted(number for number, count in matches[:_OUTPUT_LINES] if count)
    return "\n".join([item.text, *(around_match(lines[number], query, 200) for number in best)])


def _output_part(store: Store, row: ItemRow, start: int, stop: int) -> str:
    if not is_output(row):
        call = EventQueries(store).call(row) if is_event(row) else None
        return passages.searchable_output(call)[start:stop] if call else ""
    if start == passages.DIGEST:
        return digests.body(row["digest"])
    text = readable(b"".join(OutputQueries(store).chunks(row["id"], start, 1)))
    return "".join(passages.output_parts(text)[stop : stop + 1])
