"""The last step: the earlier ones have changed what learning reads."""

from hardwon.capture.session_queries import SessionQueries
from hardwon.core.config import Config
from hardwon.store import Store


def step(store: Store, config: Config, after: str) -> None:
    with store.transaction():
        SessionQueries(store).offer_again(None)
