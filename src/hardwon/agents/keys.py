"""Keys for events that their host gave no usable id. Each is the same however often the log is read or grows."""

import re
from collections import Counter

from hardwon.core.model import digest

_RANDOM = re.compile(r"(?=[^\W_]{0,19}\d)[^\W_]{8}|[^\W_]{20}")


def call_key(call_id: str) -> str:
    """A model provider's id for a call, or nothing if it is a mere counter (`call_0`, `functions.bash:0`)."""
    return call_id if _RANDOM.search(call_id) else ""


class EventKeys:
    """Names the events of one session by their content, and counts repeats: "yes" can be typed twice."""

    def __init__(self, session: str) -> None:
        self._session = session
        self._seen: Counter[str] = Counter()

    def next(self, *content: str, stamp: object = None) -> str:
        """With a `stamp`, the event's exact time, the key leaves out the session, so that a fork's copies collapse."""
        key = f"{stamp or self._session}:{digest(*content)}"
        self._seen[key] += 1
        return f"{key}:{self._seen[key]}"
