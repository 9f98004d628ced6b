"""What a repair found and did."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Salvaged:
    damage: str
    kept_in: str  # the folder with the damaged files
    recovered: dict[str, int]  # rows, by table
    incomplete: tuple[str, ...]  # the tables that lost rows, or may have
    cut: int  # events and memories that came back without all of their text or output


@dataclass(frozen=True, slots=True)
class Repaired:
    salvaged: Salvaged | None  # None if the store was sound, or is PostgreSQL
    reindexed: int  # items whose passages were missing or wrong
    sessions: int  # learned from again
