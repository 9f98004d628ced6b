"""Makes the team's database hold what this person has of one shared project, and no more."""

import json
import posixpath
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hardwon.capture import places
from hardwon.core.model import MEMORY_KINDS, Json, digest
from hardwon.exchange import codec, news
from hardwon.exchange.queries import ExchangeQueries
from hardwon.gates import state as gate_state
from hardwon.gates.gate import STOPPING
from hardwon.gates.queries import GateQueries
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.trigger_queries import TriggerQueries
from hardwon.store import Store, catalogue
from hardwon.store.database import AnyRow, UntypedRow
from hardwon.store.queries import lines
from hardwon.tasks.queries import TaskQueries, ThreadQueries
from hardwon.teams.server import Address, TeamServer, Version
from hardwon.teams.shares import KnownItem, Shares, own_sessions

_UNCONFIRMED = "?"
# What each store works out for itself.
OWN_COLUMNS = {"project": "", "moves": 0, "outgrown": "", "file_gone": 0, "file": "", "file_version": ""}


class Offer(NamedTuple):
    version: str  # changes whenever what is to be sent may have
    record: Json


def send(
    store: Store,
    server: TeamServer,
    shares: Shares,
    remote: str,
    project: str,
    exclude: tuple[str, ...],
    stop: Callable[[], bool],
) -> bool:
    """It does not reach the server when nothing has changed. Returns whether it finished."""
    known = shares.known(remote)
    offers = {Address(remote, store.person, id): offer for id, offer in _offers(store, project, known, exclude)}
    # What the user has taken back goes first.
    for address in [address for address, one in known.items() if one.sent and address not in offers]:
        server.check()
        server.remove(address)
        shares.drop(address)
    for address, offer in offers.items():
        before = known.get(address, KnownItem(Version("", 0), ""))
        if before.sent != offer.version:
            if stop():
                return False
            server.check()
            if not before.sent:  # so that it is taken back even if this process dies while sending it
                shares.note(address, before.version, _UNCONFIRMED)
            shares.note(address, _put(store, server, address, offer.record, before.version), offer.version)
    return True


def take_back_changed(store: Store, server: TeamServer, shares: Shares, remote: str) -> None:
    """While sharing is paused nothing may be sent, so an item that has lost or changed anything goes whole."""
    known = shares.known(remote)
    offers = dict(offer for project in shares.sent_from(remote) for offer in _offers(store, project, known, ()))
    for address, one in known.items():
        offer = offers.get(address.item)
        if not one.sent or (offer and offer.version == one.sent):
            continue
        if offer and _stamp_with(offer.record, _events(store, offer.record)[1]) == one.version.stamp:
            shares.note(address, one.version, offer.version)
        else:
            server.check()
            server.remove(address)
            shares.drop(address)


def stamp_of(record: Json) -> str:
    return digest(json.dumps(record, sort_keys=True))


def record_of(table: str, row: AnyRow) -> Json:
    return {
        "table": table,
        "row": {name: OWN_COLUMNS.get(name, row[name]) for name in catalogue.table(table).travelling},
    }


def _offers(
    store: Store, project: str, known: dict[Address, KnownItem], exclude: tuple[str, ...]
) -> Iterator[tuple[str, Offer]]:
    exclusions = news.Exclusions(store, exclude)
    for record in (*_memories(store, project), *_work(store, project, known)):
        yield record["row"]["id"], Offer(stamp_of(record), record)
    for row in own_sessions(store, project):
        if not exclusions.has_session(row):
            yield row["id"], Offer(digest(news.session_version(row), str(row["expired"])), record_of("sessions", row))


def _memories(store: Store, project: str) -> Iterator[Json]:
    """What is in force. Fixes, procedures and the map are left out: each store draws them from the sessions."""
    rows = [
        row
        for row in MemoryQueries(store).listed(project, ["active"], MEMORY_KINDS)
        if row["project"] and not row["received"]
    ]
    triggers = TriggerQueries(store).by_ids([row["id"] for row in rows])
    forms = {
        row["memory"]: row["form"] for row in GateQueries(store).active(project) if gate_state.state_of(row) in STOPPING
    }
    for row in rows:
        conditions = triggers[row["id"]]["conditions"] if row["id"] in triggers else None
        yield record_of("memories", row) | {"gate": forms.get(row["id"]), "triggers": conditions}


def _work(store: Store, project: str, known: dict[Address, KnownItem]) -> Iterator[Json]:
    """Anyone may move a task or a thread on, so a teammate's is sent too once it has been changed here."""
    theirs = {one.version.stamp for one in known.values() if not one.sent}
    for name, table in (("tasks", TaskQueries(store)), ("threads", ThreadQueries(store))):
        for row in table.listed(project):
            record = record_of(name, row)
            if row["author"] != "todo" and not (row["received"] and stamp_of(record) in theirs):
                yield record


def _put(store: Store, server: TeamServer, address: Address, record: Json, before: Version) -> Version:
    if record["table"] != "sessions":
        return server.put(address, stamp_of(record), record, {}, ())
    rows, stamps = _events(store, record)
    if (stamp := _stamp_with(record, stamps)) == before.stamp:
        return before
    there = server.event_versions(address)
    changed = [id for id in rows if id not in there or there[id].stamp != stamps[id]]
    events = {id: (stamps[id], _event_record(rows[id])) for id in changed}
    return server.put(address, stamp, record, events, sorted(there.keys() - rows.keys()))


def _events(store: Store, record: Json) -> tuple[dict[str, UntypedRow], dict[str, str]]:
    """A session's events and their stamps, by id."""
    rows = {row["id"]: row for row in ExchangeQueries(store).having("events", "session", [record["row"]["id"]])}
    columns = catalogue.table("events").travelling
    return rows, {id: digest(repr([row[name] for name in columns])) for id, row in rows.items()}


def _stamp_with(record: Json, events: dict[str, str]) -> str:
    return digest(stamp_of(record), *sorted(events.values())) if record["table"] == "sessions" else stamp_of(record)


def _event_record(row: UntypedRow) -> Json:
    """A call can show any file or service that its person can reach, so only a failure's output is passed on."""
    event = codec.plain(catalogue.table("events"), row)
    if detail := event["detail"]:
        if any(map(_is_outside, lines(event["files"]))):
            event["detail"] = {"input": {}, "patch": "", "output": ""}
        elif event["status"] != "failed":
            event["detail"] = detail | {"output": ""}
    return {"table": "events", "row": event}


def _is_outside(file: str) -> bool:
    """Names inside the worktree are stored from its top."""
    return posixpath.isabs(file) or places.is_windows(file) or file.startswith(("~", "../"))
