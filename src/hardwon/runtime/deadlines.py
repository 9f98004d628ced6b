"""How long a piece of work may go on."""

import time
from collections.abc import Callable

BRIEF_WAIT = 2.0  # seconds, for what an answer can do without


def until(seconds: float) -> Callable[[], bool]:
    """A `stop` function, which says when the time is up."""
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() > deadline
