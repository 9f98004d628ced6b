"""Takes what an agent was told apart into its lines, each with the item that it tells of."""

import re
from collections.abc import Collection

from hardwon.capture.session_queries import SessionQueries
from hardwon.gates.arming import gate_of_memory
from hardwon.memories.queries import MemoryQueries
from hardwon.recall.records import Recall
from hardwon.reports.records import ToldLine
from hardwon.reports.stamps import stamp
from hardwon.store import Store
from hardwon.text.plain import short_id

_ENTRY = re.compile(r"(?m)^- (.*(?:\n  .*)*)")
_NAMED = re.compile(r"\[([^\[\]\n]+)\]")
_UNRANKED = ("checkpoint", "compaction")  # the session's own past, which is given whole


def of_recall(store: Store, recall: Recall, muted: Collection[str]) -> tuple[ToldLine, ...]:
    if recall.source in _UNRANKED or not (recall.text and recall.hits):
        return ()
    if recall.source == "loop":
        _, _, *notice, _ = recall.text.split("\n")  # within the marks, under a heading
        return (_line(store, "\n".join(notice), recall.hits[0], muted, has_page=False),)
    sessions = filter(None, (SessionQueries(store).get(id) for id in recall.hits if id.startswith("s")))
    ids = {id: id for id in recall.hits} | {short_id(row["native_id"]): row["id"] for row in sessions}
    found = []
    for entry in _ENTRY.findall(recall.text):
        # Quoted words may name an id too, but its own comes last in its first line.
        named = (name for line in entry.split("\n") for name in reversed(_NAMED.findall(line)) if name in ids)
        if name := next(named, None):
            text = "".join(entry.rsplit(f" [{name}]", 1))
            found.append(
                of_gate(store, text, name) if recall.source == "gate" else _line(store, text, ids[name], muted)
            )
    return tuple(found)


def of_gate(store: Store, text: str, id: str) -> ToldLine:
    gate, memory = gate_of_memory(store, id), MemoryQueries(store).by_ids([id]).get(id)
    if not (gate and memory and memory["status"] == "active"):
        return ToldLine(text, id, "gate", "gone", has_page=bool(gate))
    return ToldLine(text, id, "gate", "withdrawn" if gate.state == "off" else "told", seen=stamp(gate))


def _line(store: Store, text: str, id: str, muted: Collection[str], has_page: bool = True) -> ToldLine:
    if not (has_page and id.startswith("m")):
        return ToldLine(text, id, "told", "withdrawn" if id in muted else "told", has_page)
    memories = MemoryQueries(store)
    for memory in memories.described(list(memories.by_ids([id]).values())):
        standing = {"archived": "withdrawn", "superseded": "gone"}.get(memory.status, "told")
        return ToldLine(text, id, "memory", standing, seen=stamp(memory))
    return ToldLine(text, id, "memory", "gone", has_page=False)
