"""Tells what a person typed from all else that Claude Code sends in the user's role."""

import re

from hardwon.core.model import EventKind
from hardwon.text.plain import REMEMBER_COMMAND, SLASH_COMMAND

_MACHINE_TEXT = (
    "[Request interrupted",
    "This session is being continued from a previous conversation",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
)
_ATTACHED_START = re.compile(r"<(system-reminder|ide_opened_file|ide_selection|ide_diagnostics)>")
_COMMAND_PART = re.compile(r"<command-(name|args)>([^<]*+(?:<(?!/?command-)[^<]*+)*+)</command-")
_PLAN = "Implement the following plan:"
_PLAN_FOOTER = "If you need specific details from before exiting plan mode"
_REJECTION = "The user doesn't want to proceed with this tool use."
_REJECTION_NOTE = re.compile(r"the user said:\s*|provided the following reason for the rejection:\s*")


def classify(text: str) -> tuple[EventKind, str] | None:
    """The kind and the text to keep, or None for the client's own chatter."""
    from hardwon.text.authorship import is_machine_text  # a tool's hook need not compile its patterns

    text = _without_attached(text).strip()
    if text.startswith("<command-"):
        parts = dict(_COMMAND_PART.findall(text))
        text = f"{parts.get('name', '').strip()} {parts.get('args', '').strip()}".strip()
        if not REMEMBER_COMMAND.match(text):
            return ("request", text) if parts.get("args", "").strip() else None
    if not text or text.startswith(_MACHINE_TEXT) or is_machine_text(text):
        return None
    if command := SLASH_COMMAND.match(text):
        return ("request", text) if text[command.end() :] else None
    if text.startswith(_PLAN):
        return "request", text.partition(_PLAN_FOOTER)[0].strip()
    return "prompt", text


def is_headless(entrypoint: object) -> bool:
    """`claude -p`, which a person may type, and its like. Apps that people type in use `sdk-ts`."""
    return entrypoint == "sdk-cli" or is_program(entrypoint)


def is_program(entrypoint: object) -> bool:
    return entrypoint in ("sdk-py", "mcp", "claude-code-github-action")


def is_rejection(result: str) -> bool:
    return result.startswith((_REJECTION, "The user doesn't want to take this action"))


def rejection_note(result: str) -> str:
    """What the person typed while rejecting a call."""
    parts = _REJECTION_NOTE.split(result, 1) if is_rejection(result) else []
    if len(parts) < 2 or parts[1].startswith("The user wants to clarify these questions"):
        return ""
    return _without_attached(parts[1]).partition("\n\nNote: The user's next message may contain")[0].strip()


def _without_attached(text: str) -> str:
    pieces, done = [], 0
    while start := _ATTACHED_START.search(text, done):
        end = text.find(f"</{start[1]}>", start.end())
        if end < 0:
            break
        pieces.append(text[done : start.start()])
        done = end + len(start[1]) + 3
    return "".join([*pieces, text[done:]])
