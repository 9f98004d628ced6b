"""Stores what hooks have spooled about the gates that fired."""

from hardwon.capture import projects
from hardwon.core.model import Json, Place, SessionRef
from hardwon.gates.queries import GateQueries
from hardwon.store import Store
from hardwon.store.tombstones import TombstoneQueries


def store_firing(store: Store, record: Json) -> None:
    entry, project = record["entry"], projects.find(store, Place(**record["place"]))
    session = SessionRef(entry["agent"], entry["session"])  # a forgotten one may still be running
    blank = {"subject": ""} if TombstoneQueries(store).among([session.key]) else {}
    GateQueries(store).log({**entry, **blank, "project": project.id if project else ""})
