"""A job is something that the worker does again and again, between hooks."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from hardwon.capture import places
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.model import Place
from hardwon.runtime.deadlines import until
from hardwon.runtime.runtime import Runtime
from hardwon.store import Store

# What a job returns is the seconds until it is due again, or one of these.
NEXT_ROUND: Final = 0.0
NEVER: Final = math.inf

STEP_SECONDS: Final = 3.0
WRITE_WAIT: Final = 5.0  # seconds that a job waits for another writer


class JobContext:
    """The worker, as a job sees it."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.model = ""  # the embedding model's name, once it is loaded
        self.hook_arrived = threading.Event()  # since this round began
        self.has_backlog = False  # set it, and the next round begins without a pause
        self.is_resting = False  # no agent has been at work for minutes, so let go of what can be loaded again
        self.last_work = time.monotonic()

    def step(self, seconds: float = STEP_SECONDS) -> Callable[[], bool]:
        """A `stop` function for long work, which must give way to hooks."""
        overdue = until(seconds)
        return lambda: self.hook_arrived.is_set() or overdue()

    def note_work(self) -> None:
        """It keeps the worker from leaving as idle."""
        self.last_work = time.monotonic()


@dataclass(frozen=True, slots=True)
class Job:
    doing: str  # names it in the error log
    run: Callable[[JobContext], float]
    apart: bool = False  # in a thread of its own, because it waits for a server


def workplaces(store: Store, now: float) -> list[Place]:
    """For each project with a running session, the worktree of the latest."""
    rows = sorted(SessionQueries(store).running(None, now), key=lambda row: (row["last_at"], row["number"]))
    roots = {row["project"]: row["root"] for row in rows if row["root"] and not store.is_teammates(row)}
    return [places.locate(root) for root in roots.values()]
