"""The rows of memories, of their evidence and of the feedback log."""

from typing import TypedDict


class DraftMemoryRow(TypedDict):
    """The columns that whoever writes a memory decides."""

    id: str
    project: str
    kind: str
    status: str
    author: str
    tags: str
    files: str
    created_at: float
    updated_at: float
    superseded_by: str
    quality: float
    text: str
    parts: str  # a JSON list


class MemoryRow(DraftMemoryRow):
    person: str
    machine: str
    outgrown: str
    file_gone: int
    restored_at: float
    received: str


class QuoteRow(TypedDict):
    """Evidence, apart from the memory that it is for."""

    event: str
    session: str
    at: float
    quote: str


class EvidenceRow(QuoteRow):
    memory: str


class FeedbackRow(TypedDict):
    id: str
    verdict: str
    memory: str | None
    event: str | None
    project: str
    session: str
    author: str
    note: str
    tags: str
    context: str
    at: float


class DiaryRow(MemoryRow):
    agent: str
    native_id: str
    branch: str
