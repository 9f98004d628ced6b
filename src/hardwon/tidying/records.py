"""What `tidy`, retention and `report governance` return."""

from dataclasses import dataclass

from hardwon.memories.records import Memory


@dataclass(frozen=True, slots=True)
class Untidy:
    memory: Memory
    problem: str  # "duplicate", "contradicted", "stale" or "never useful"
    action: str  # "merge", "supersede", "archive" or "restore"; "review" is left to a person
    reason: str
    other: Memory | None  # the one that it repeats or goes against


@dataclass(frozen=True, slots=True)
class Tidied:
    findings: tuple[Untidy, ...]
    preview: bool  # nothing was changed


@dataclass(frozen=True, slots=True)
class Governance:
    """The figures up to `problems` are the project's, and the rest are the whole store's."""

    memories: dict[str, int]  # by status
    authors: dict[str, int]  # of the current ones
    doubted: int
    outgrown: int  # their code has changed or gone
    gates: int
    tidied: int  # memories, less what was undone
    last_tidy: str | None
    problems: dict[str, int]  # what `tidy` finds now
    store: str
    store_bytes: int
    output_bytes: int  # compressed, of what retention may still remove
    output_days: int  # 0 is no limit, here and in the next two
    output_megabytes: int
    telemetry_days: int
    telemetry_rows: int
    tombstones: int
    waiting: int  # records in the spool
    copies: tuple[str, ...]  # backups and damaged stores, which `forget` does not reach
    advice: tuple[str, ...]
