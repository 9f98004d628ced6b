"""The opt-in trial: in each session, each advisory lesson is withheld or not on the toss of a coin."""

import contextlib
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from hardwon.capture.spool import Spool
from hardwon.core.config import Config
from hardwon.core.model import Json, SessionRef, digest
from hardwon.runtime.snapshots import Snapshot

if TYPE_CHECKING:
    from hardwon.store import Store


def is_withheld(session: str, lesson: str) -> bool:
    """A hash for a coin: every path and every process sees the same side, with nothing to store or lock."""
    return int(digest("trial", session, lesson), 16) % 2 == 1


def withhold(config: Config, session: SessionRef, source: str, ids: Iterable[str]) -> set[str]:
    """Of what is about to be told, that which must not be. Both arms are logged, so that like is compared with like."""
    if config.lesson_trial != "on" or not session.id:
        return set()
    key = SessionRef(session.agent, session.parent or session.id).key  # a subagent works for its parent's grade
    arms = {id: is_withheld(key, id) for id in SNAPSHOT.read(config.home).intersection(ids)}
    if arms:
        with contextlib.suppress(OSError):
            Spool(config.home).put("exposure", session=key, source=source, at=time.time(), arms=arms)
    return {id for id, withheld in arms.items() if withheld}


def _build(store: "Store") -> Json:
    from hardwon.memories.queries import MemoryQueries

    return {"advisory": sorted(row["id"] for row in MemoryQueries(store).advisory(None))}


SNAPSHOT: Snapshot[frozenset[str]] = Snapshot("trial", _build, lambda data: frozenset(data.get("advisory", ())))
