"""How syncing stands."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Synced:
    folder: str | None  # None once it has been stopped
    encrypted: bool = False
    at: str | None = None  # when the last sync ended
    sent: int = 0  # files, in that sync
    received: int = 0
    arriving: int = 0  # files that are not yet whole on this disk
    problem: str | None = None
