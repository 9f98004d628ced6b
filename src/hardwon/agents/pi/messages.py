"""Tells what a person typed from the files and skills that Pi expands into it."""

import re

from hardwon.agents import wrappers
from hardwon.core.model import EventKind

_SKILL = re.compile(r'<skill name="([^"]+)"')
_SUMMARIES = ("The conversation history before this point was compacted", "The following is a summary of a branch")


def classify(text: str) -> tuple[EventKind, str] | None:
    """The kind and the text to keep, or None if there is nothing of the person's."""
    if text.startswith(_SUMMARIES):
        return None
    if skill := _SKILL.match(text):  # typed as `/skill:name arguments`
        text = f"/skill:{skill[1]} {wrappers.without(text, 'skill').strip()}"
    elif text.startswith('<file name="'):
        text = wrappers.without(text, "file")
    return wrappers.typed(text)
