"""Stores what hooks have spooled about the gates that fired."""

from hardwon.capture import projects
from hardwon.core.model import Json, Place, SessionRef
from hardwon.gates.queries import GateQueries
from hardwon.gates.rows import BareGateLogRow
from hardwon.store import Store
from hardwon.store.tombstones import TombstoneQueries


def store_firing(store: Store, record: Json) -> None:
    entry: BareGateLogRow = record["entry"]
    project = projects.find(store, Place(**record["place"]))
    session = SessionRef(entry["agent"], entry["session"])  # a forgotten one may still be running
    subject = "" if TombstoneQueries(store).among([session.key]) else entry["subject"]
    GateQueries(store).log(entry | {"subject": subject, "project": project.id if project else ""})
