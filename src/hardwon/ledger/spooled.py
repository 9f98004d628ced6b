"""Stores what hooks have spooled about the files that they saw."""

from hardwon.core.model import Json
from hardwon.ledger.queries import LedgerQueries
from hardwon.store import Store


def store_sightings(store: Store, record: Json) -> None:
    LedgerQueries(store).add_sightings(record["session"], record["sightings"])
