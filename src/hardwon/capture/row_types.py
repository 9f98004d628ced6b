"""The rows of sessions and events. Nearly every feature reads them, so this imports no query."""

from typing import Literal, TypedDict

from hardwon.core.model import Action, EventKind, Status


class LivenessRow(TypedDict):
    """What tells whether a session is running."""

    live_at: float
    ended_at: float


class SessionRow(LivenessRow):
    id: str
    number: int
    agent: str
    native_id: str
    project: str
    folder: str
    root: str
    branch: str
    title: str
    parent: str
    person: str
    machine: str
    started_at: float
    last_at: float
    revision: int
    learned: int
    closed: int
    moves: int
    received: str


class SiteRow(TypedDict):
    """Where a session works."""

    project: str
    folder: str
    root: str
    branch: str


class CallRow(TypedDict):
    """What it takes to open a tool call."""

    id: str
    tool: str
    action: Action | Literal[""]
    text: str
    files: str
    status: Status | Literal[""]
    exit_code: int | None


class JudgedCallRow(CallRow):
    session: str
    at: float
    hidden_failure: int
    error: str


class BareEventRow(JudgedCallRow):
    seq: int
    alias: str | None
    fingerprint: str | None
    seen: int
    kind: EventKind
    subagent: str
    model: str
    rejects: str


class WholeEventRow(BareEventRow):
    detail: bytes | None


class EventRow(BareEventRow):
    """With its session's columns, and without the bulky `detail`."""

    agent: str
    native_id: str
    project: str
    person: str
    received: str


class MomentRow(TypedDict):
    """A place in the order of a session's events."""

    session: str
    at: float
    seq: int
    subagent: str
