"""Tells what a person typed from all else that OpenCode and its plugins put in a user's message."""

import re

from hardwon.agents import wrappers
from hardwon.agents.fields import string
from hardwon.core.model import EventKind, Json

# `opencode run "two words"` stores the quotes.
_QUOTED_ARGUMENT = re.compile(r'"((?:[^"\\]|\\.)*+)"', re.DOTALL)
_FEEDBACK = "with the following feedback:"


def is_text(part: Json) -> bool:
    return part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))


def classify(parts: list[Json]) -> tuple[EventKind, str] | None:
    """The kind and the text to keep, or None if the client wrote all of it."""
    text = "\n".join(string(part.get("text")) for part in parts if is_text(part))
    text = wrappers.without(text, "system-reminder").strip()
    if " " in text and (quoted := _QUOTED_ARGUMENT.fullmatch(text)):
        text = quoted[1].replace('\\"', '"')
    return wrappers.typed(text)


def rejection_note(error: str) -> str:
    """What the person typed while rejecting a call."""
    return error.partition(_FEEDBACK)[2].strip() if error.startswith("The user rejected permission") else ""
