"""Keeps what happened during a pause out of an import."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from hardwon.core.model import Event, SessionRef
from hardwon.core.pauses import Pause


class PauseFilter:
    """For one log, of which `written` is the time of the last change."""

    def __init__(self, pauses: Sequence[Pause], log: str, written: float) -> None:
        self.dropped = 0
        self._pauses = [pause for pause in pauses if pause.start <= written or log in pause.logs]
        # An event without a time could be from any part of the log's life.
        self._doubtful = any(log in pause.logs or written <= pause.end for pause in self._pauses)

    def kept(self, items: Iterable[Event | SessionRef]) -> Iterator[Event | SessionRef]:
        if not self._pauses:
            yield from items
            return
        announced: list[SessionRef] = []
        for item in items:
            if isinstance(item, SessionRef):
                announced.append(item)
            elif any(one.start <= item.at <= one.end for one in self._pauses) if item.at else self._doubtful:
                self.dropped += 1
            else:
                yield replace(item, session=replace(item.session, title="")) if self._doubtful else item
        if not self._doubtful and not self.dropped:  # a title sums up what was said, in a pause or not
            yield from announced
