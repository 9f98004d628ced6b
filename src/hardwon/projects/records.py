"""Projects, and changes to how work is grouped into them."""

from dataclasses import dataclass

from hardwon.capture.records import KnownProject


@dataclass(frozen=True, slots=True)
class Regrouped:
    project: KnownProject  # the one that the sessions are in now
    sessions: int  # that moved
    sources: tuple[str, ...]  # the ids of the projects that they came from
