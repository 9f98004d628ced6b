"""Stored outputs, and what compaction has saved."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Compacted:
    id: str | None  # None if it could not be stored
    text: str  # the digest, the passages that answer, or a small or exact output itself
    exit_code: int | None
    size: int  # of the whole output, in bytes
    shortened: bool
    degraded: str | None = None


@dataclass(frozen=True, slots=True)
class StoredOutput:
    id: str
    kind: str
    text: str  # its command, or the indexed file
    source: str  # "run", "compact", "index" or "host"
    at: str
    exit_code: int | None
    size: int
    lines: int
    session: str | None
    output: str  # all of it or, if it is not `complete`, its digest
    complete: bool
    expired: bool = False  # retention has removed the text


@dataclass(frozen=True, slots=True)
class Excerpt:
    id: str
    text: str
    cut: bool  # the host cut the output before it was stored


@dataclass(frozen=True, slots=True)
class Saving:
    way: str
    count: int
    whole_bytes: int
    tokens_before: int
    tokens_after: int


@dataclass(frozen=True, slots=True)
class CompactionReport:
    since: str | None
    compactions: int
    ways: tuple[Saving, ...]
    tokens_saved: int
    refetches: int
    tokens_refetched: int
    tokens_injected: int
    injected: dict[str, int]  # tokens, by source
    tokens_net: int
    method: str
