"""What a feature hands to the brief."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from hardwon.core.model import Place

if TYPE_CHECKING:
    from hardwon.store import Store

Withhold = Callable[[str, Sequence[str]], Collection[str]]  # of the ids that are due, those to keep back


class BriefEntry(NamedTuple):
    ids: tuple[str, ...]  # the item, then the others that it quotes
    line: str


@dataclass(frozen=True, slots=True)
class LeftOut:
    id: str
    text: str
    reason: str
    cause: str = ""  # what it shares with others, where `reason` also has figures of its own


@dataclass(frozen=True, slots=True)
class Audience:
    place: Place
    project: str  # its id, or '' for a folder that is no project yet
    session: str = ""  # the key of the session that gets the brief
    is_subagent: bool = False
    already_told: Collection[str] = ()
    agent: str = ""
    task: str = ""
    on_task: Sequence[BriefEntry] = ()  # what recall found for its task, if that is known


class Offer(NamedTuple):
    entries: list[BriefEntry]  # the best first
    left_out: list[LeftOut]


class Room(NamedTuple):
    """A section's place in the brief."""

    heading: str
    share: float


class Section(NamedTuple):
    heading: str
    share: float  # of the budget, which it may take before the later ones have had their turn
    find: Callable[["Store", Audience, float], Offer]  # given the time
    for_subagents: bool = False
