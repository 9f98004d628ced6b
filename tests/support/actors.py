"""The Python API in an agent's name, or from within a session."""

import copy

from hardwon.core.actor import Actor
from hardwon.core.model import SessionRef


def as_agent(memory, session=""):
    return in_session(memory, session, "agent")


def in_session(memory, session, kind="user"):
    """`session` is the agent's own id for it, or a `SessionRef`."""
    memory.store  # noqa: B018 (the copy shares what is open by then)
    acting = copy.copy(memory)
    acting.actor = Actor(kind, session if isinstance(session, SessionRef) else SessionRef("", session or ""))
    return acting
