"""How stored things are put to an agent: dated, sourced, on one line each, and as information, not orders."""

import re

from hardwon import agents
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.core.times import local_day
from hardwon.memories.rows import MemoryRow
from hardwon.store import Store
from hardwon.text.excerpts import undecorated
from hardwon.text.plain import one_line

_AUTHORS = {"agent": ", noted by an agent", "learned": ", inferred"}


def memory_line(store: Store, row: MemoryRow) -> str:
    """A memory is given whole or not at all."""
    label = row["kind"] + _AUTHORS.get(row["author"], "") + (", unconfirmed" if row["status"] == "candidate" else "")
    label += _whose(store, row)
    return f"- {label}, {local_day(row['updated_at'])}: {one_line(row['text'])}{caveat(row)} [{row['id']}]"


def caveat(row: MemoryRow) -> str:
    return f" (Since then, {one_line(row['outgrown'])}.)" if row["outgrown"] else ""


def source(store: Store, row: SessionRow | EventRow, at: float) -> str:
    return f"{local_day(at)}, {agents.title(row['agent'])}{_whose(store, row)}"


def _whose(store: Store, row: MemoryRow | SessionRow | EventRow) -> str:
    if not store.is_teammates(row):
        return ""
    is_own = row["person"] == store.person
    return ", from the user's other machine" if is_own else f", from teammate {one_line(row['person'], 60)}"


def quoted(text: str, limit: int) -> str:
    return verbatim(one_line(undecorated(text[: limit * 10]), limit))


def verbatim(line: str) -> str:
    """In quotation marks that nothing within can close."""
    return '"' + re.sub(r'(\\*)("|$)', lambda end: 2 * end[1] + (end[2] and '\\"'), line) + '"'
