"""Tells what a person typed from what gptme adds to it, or sends in the user's role."""

import re

from hardwon.agents import wrappers
from hardwon.core.model import EventKind

# The client appends each file and page that a prompt names, in a block labelled with that name.
_BLOCK = re.compile(r"\n\n`{3,}((?=[^\s`]*[./])[^\s`]++)\n")
_PIPED = re.compile(r"(?:\A|\n\n)(`{3,})stdin\n")


def classify(text: str) -> tuple[EventKind, str] | None:
    """The kind and the text to keep, or None for the client's own chatter."""
    if text.startswith("<system>") or "\n<verifier-output>\n" in text:
        return None
    if piped := _PIPED.search(text):  # alone it is a task from a script; after a prompt it is data
        if not piped.start():
            return "request", text[piped.end() :].rstrip().removesuffix(piped[1]).strip()
        text = text[: piped.start()]
    included = next((block for block in _BLOCK.finditer(text) if text.find(block[1], 0, block.start()) >= 0), None)
    return wrappers.typed(text[: included.start()] if included and text.rstrip().endswith("```") else text)
