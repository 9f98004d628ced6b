"""Ways from one item to others: the graph, the events around it, and the history of a file."""

import math
from dataclasses import replace

from hardwon.capture.event_queries import EventQueries, described
from hardwon.capture.records import StoredEvent
from hardwon.capture.row_types import EventRow
from hardwon.core.errors import InvalidInput
from hardwon.core.model import EVENT_KINDS
from hardwon.core.times import iso
from hardwon.index import ranking
from hardwon.index.queries import PassageQueries
from hardwon.index.ranking import Ranked
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.standing_queries import StandingQueries
from hardwon.recall import items
from hardwon.recall.items import ItemRow
from hardwon.recall.records import FileChange, FileHistory, Hits
from hardwon.recall.search import Search
from hardwon.recall.turns import request_behind, turn_of
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.text import entities, passages
from hardwon.text.passages import Role
from hardwon.text.plain import one_line
from hardwon.text.terms import pack, unpack


def related(search: Search, row: ItemRow, project: int | None, limit: int) -> Hits:
    """Items that share entities with one, the rarest counting most, and other sessions before its own."""
    store = search.store
    own = _entity_names(store, row)
    view, _ = search.index.current()
    linked = ranking.linked_passages(view, view.scope(project), {}, unpack(pack(own)), max_links=5000)
    own_seqs = [seq for seq in PassageQueries(store).of_item(row["id"]) if seq < len(view.session)]
    own_session = int(view.session[own_seqs[0]]) if own_seqs else 0
    ranked = [
        Ranked(seq, score * (0.5 if own_session and view.session[seq] == own_session else 1), ("graph",), math.nan, 0)
        for seq, score in linked.items()
        if seq not in own_seqs
    ]
    ranked.sort(key=lambda rank: (-rank.score, view.role[rank.seq], -rank.seq))
    found = search.distinct(ranked, limit)
    return Hits(
        replace(hit, via=tuple(name for name in _entity_names(store, item.row) if name in own))
        for hit, (item, _) in zip(search.described(found, {}), found, strict=True)
    )


def timeline(store: Store, item: ItemRow, before: int, after: int) -> list[StoredEvent]:
    row = _event_of(store, item)
    queries = EventQueries(store)
    rows = [*reversed(queries.before(row, before, EVENT_KINDS)), row, *queries.after(row, after, EVENT_KINDS)]
    return [described(row) for row in rows]


def _event_of(store: Store, row: ItemRow) -> EventRow:
    if items.is_event(row):
        return row
    if items.is_commit(row):
        raise InvalidInput(f"{row['id']} is a commit, so it has no events around it. Try `related`.")
    if items.is_note(row):
        raise InvalidInput(f"{row['id']} is a note from {row['path']}, so it has no events around it. Try `related`.")
    if items.is_output(row):
        if not row["event"]:
            raise InvalidInput(f"{row['id']} was not made in an agent's session, so it has no events around it.")
        return EventQueries(store).by_ids([row["event"]])[row["event"]]
    sources = [one["event"] for one in StandingQueries(store).evidence(row["id"]) if one["event"]]
    if not (events := EventQueries(store).by_ids(sources[-1:])):
        raise InvalidInput(f"{row['id']} was written directly, so it has no events around it. Try `related`.")
    return events[sources[-1]]


def file_history(search: Search, path: str, project: int, limit: int) -> FileHistory:
    """`path` is from the top of the project, or the last parts of such a path."""
    store = search.store
    view, _ = search.index.current()
    [(seqs, _)] = view.postings(unpack(pack(entities.of_files([path])[-1:])), view.scope(project).mask)
    seqs = seqs[(view.role[seqs] == Role.EDIT) | (view.role[seqs] == Role.MEMORY)]
    found = sorted(
        items.load(store, seqs.tolist()).values(), key=lambda item: (-item.passage["at"], -item.passage["seq"])
    )
    edits = [item.event for item in found if item.event]
    names = {file for edit in edits for file in lines(edit["files"])}
    meant = {path} & names or {name for name in names if name.endswith("/" + path)}
    groups: dict[tuple[str, str], tuple[EventRow | None, list[EventRow]]] = {}
    for edit in edits:
        for file in meant.intersection(lines(edit["files"])):
            request = request_behind(store, edit)
            groups.setdefault((file, request["id"] if request else edit["session"]), (request, []))[1].append(edit)
        if len(groups) > limit:
            break
    memories = {
        item.id: item.memory
        for item in found
        if item.memory
        and any(entities.names_file(name, file) for name in lines(item.row["files"]) for file in meant or [path])
    }
    changes = [_change(store, file, *group) for (file, _), group in list(groups.items())[:limit]]
    return FileHistory(path, tuple(changes), tuple(MemoryQueries(store).described(list(memories.values()))))


def _change(store: Store, path: str, request: EventRow | None, edits: list[EventRow]) -> FileChange:
    last, signs = edits[0], []
    for edit in edits:
        call, inside = EventQueries(store).call(edit), False
        for line in call.patch.split("\n") if call else ():
            if line.startswith("+++ "):
                inside = len(lines(edit["files"])) == 1 or line.replace("\\", "/").endswith(path)
            elif inside:
                signs.append(line[:1])
    outcome = turn_of(store, last).conclusion
    return FileChange(
        id=last["id"],
        path=path,
        session=last["native_id"],
        agent=last["agent"],
        at=iso(last["at"]),
        edits=len(edits),
        lines_added=signs.count("+"),
        lines_removed=signs.count("-"),
        request=one_line(request["text"], 300) if request else None,
        outcome=one_line(outcome["text"], 300) if outcome else None,
    )


def _entity_names(store: Store, row: ItemRow) -> list[str]:
    if items.is_event(row) and row["kind"] == "tool" and (call := EventQueries(store).call(row)):
        return list(dict.fromkeys(passages.call_entities(call, row["error"])))
    return list(dict.fromkeys(entities.in_prose(row["text"]) + entities.of_files(lines(row["files"]))))
