"""The rows of gates, of their log, and of the calls that they are tried on."""

from typing import TypedDict

from hardwon.capture.row_types import JudgedCallRow, SiteRow


class NewGateRow(TypedDict):
    memory: str
    source: str
    form: str
    words: str
    author: str
    version: int
    since: float


class BareGateRow(NewGateRow):
    switch: str
    replayed: int
    ordinary: int
    announced: int
    formed_at: float
    switched_at: float


class GateRow(BareGateRow):
    """With its memory's columns, and what its log says of it."""

    project: str
    kind: str
    status: str
    text: str
    person: str
    created_at: float
    owner: str  # the memory's author
    is_teammates: int
    proposal: str
    trusted: int
    confirmations: int
    overrides: int
    observed: int


class BareGateLogRow(TypedDict):
    id: str
    gate: str | None
    project: str
    agent: str
    session: str
    at: float
    action: str
    subject: str


class GateLogRow(BareGateLogRow):
    text: str | None  # the rule's


class PastCallRow(JudgedCallRow, SiteRow):
    objections: int
    detail: bytes | None  # all but a read's
