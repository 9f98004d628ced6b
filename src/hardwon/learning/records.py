"""What `learn` returns."""

from dataclasses import dataclass

from hardwon.reflection.records import Reflected
from hardwon.retention.records import Expired


@dataclass(frozen=True, slots=True)
class Learned:
    events: int  # taken from the spool
    sessions: int  # learned from
    embedded: int
    degraded: str | None
    reflected: Reflected | None = None  # when a language model is set
    expired: Expired | None = None
    team_problem: str | None = None  # why the team's database could not be reached
