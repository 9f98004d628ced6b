"""The last step: the earlier ones have changed what learning reads."""

from hardwon.config import Config
from hardwon.store import Store


def step(store: Store, config: Config, after: str) -> None:
    with store.transaction():
        store.sessions.offer_again(None)
