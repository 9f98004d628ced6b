"""Stores what hooks have spooled about the trial."""

from hardwon.core.model import Json
from hardwon.lessons.queries import TrialQueries
from hardwon.store import Store


def store_exposure(store: Store, record: Json) -> None:
    for lesson, withheld in record["arms"].items():
        TrialQueries(store).expose(
            {
                "memory": lesson,
                "session": record["session"],
                "withheld": int(withheld),
                "source": record["source"],
                "at": record["at"],
            }
        )
