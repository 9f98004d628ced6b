"""A statement that is put forward as lasting, with the words that it rests on."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from hardwon.capture.row_types import EventRow

# Found in a prompt with no model, worded by the agent in the session, or worded by a model that read the history.
Source = Literal["typed", "noted", "read"]


class Quote(NamedTuple):
    event: EventRow
    words: str  # as the event has them


@dataclass(frozen=True, slots=True)
class Claim:
    kind: str
    text: str
    quotes: tuple[Quote, ...]
    source: Source
    is_global: bool = False
    tags: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # to tie it to, besides those that it names
    loosens: bool = False  # whoever worded it says that it permits something, or drops a safeguard
    during: EventRow | None = None  # the latest prompt when it was noted, which may be later than the one it quotes
    replaces: tuple[str, ...] = ()  # the ids of memories that it corrects
    merges: tuple[str, ...] = ()  # the ids of memories that say the same, and whose place its words take
