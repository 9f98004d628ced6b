"""Stores what hooks have spooled about what they told, and what was then opened."""

from hardwon.capture import projects
from hardwon.core.model import Json, Place, SessionRef
from hardwon.store import Store
from hardwon.store.tombstones import TombstoneQueries
from hardwon.told.queries import BareRecallRow, RecallQueries

_OPENED_WITHIN = 3600


def store_recall(store: Store, record: Json) -> None:
    recall: BareRecallRow = record["recall"]
    session = SessionRef(recall["agent"], recall["session"])  # a forgotten one may still be running
    if TombstoneQueries(store).among([*record["items"], session.key]):
        return
    project = projects.find(store, Place(**record["place"]))
    RecallQueries(store).add(
        recall | {"project": project.id if project else "", "person": store.person}, record["items"]
    )
    if recall["id"].endswith("00"):  # about one time in 256
        RecallQueries(store).trim()


def store_opening(store: Store, record: Json) -> None:
    RecallQueries(store).mark_opened(record["item"], record["at"] - _OPENED_WITHIN, record["at"])
