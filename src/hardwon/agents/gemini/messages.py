"""Tells what a person typed from all else that Gemini CLI sends in the user's role."""

from typing import Any

from hardwon.agents import wrappers
from hardwon.agents.fields import string
from hardwon.core.model import EventKind

# The client puts this answer in the model's mouth after the summary with which it compacts a session.
COMPACTION_REPLY = "Got it. Thanks for the additional context!"

_REFERENCED_FILES = "--- Content from referenced files ---"
_MACHINE_TEXT = (
    "<state_snapshot>",
    "<scratchpad>",
    "This is the Gemini CLI. We are setting up the context",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "I ran the following shell command:",
    "System: Potential loop detected",
    "System: Please continue.",
)
_NUDGE = "Please continue."


def text(content: Any) -> str:
    """A message's text. Its parts are pieces of one string, and some are the model's thoughts."""
    parts = content if isinstance(content, list) else [content]
    return "".join(
        string(part.get("text")) if isinstance(part, dict) and not part.get("thought") else string(part)
        for part in parts
    )


def classify(sent: str, shown: str = "") -> tuple[EventKind, str] | None:
    """The kind and the text to keep. `shown` is the log's `displayContent`, where a custom command is unexpanded."""
    sent, shown = (wrappers.without(each, "hook_context", "session_context").strip() for each in (sent, shown))
    if wrappers.is_command(shown):
        return "request", shown
    if sent.startswith(_MACHINE_TEXT) or sent == _NUDGE:
        return None
    return wrappers.typed(sent.partition(_REFERENCED_FILES)[0])
