"""Tells what a person typed from all else that Codex sends in the user's role."""

import re

from hardwon.agents.fields import mappings, string, text_of
from hardwon.core.model import EventKind, Json

_TAGS = (
    "environment_context|user_instructions|INSTRUCTIONS|turn_aborted|user_shell_command|user_action"
    "|subagent_notification|hook_prompt|skill|permissions instructions|heartbeat"
)
_INJECTED = re.compile(rf"# AGENTS\.md instructions(?:[^\n]*\s*<(INSTRUCTIONS)>)?|<({_TAGS})[\s>]")
# Editors put open files and selections before this heading.
_REQUEST_HEADING = re.compile(r"^## My request for Codex:\s*", re.MULTILINE)


def classify(text: str) -> tuple[EventKind, str] | None:
    """The kind and the text to keep, or None for the client's own chatter."""
    text = text.strip()
    while injected := _INJECTED.match(text):
        text = text.partition(f"</{injected[1] or injected[2]}>")[2].strip()
    if text.startswith("# "):
        text = _REQUEST_HEADING.split(text, 1)[-1] or text
    return ("prompt", text) if text else None


def typed_parts(content: object) -> str:
    """A message's text, less the parts that the client put beside what was typed."""
    parts = [string(part.get("text")) for part in mappings(content)]
    return text_of([part for part in parts if classify(part)] if parts else content)


def is_headless(meta: Json) -> bool:
    """`codex exec`, which a person may type, and its like. Apps that people type in use the SDK."""
    return meta.get("source") in ("exec", "mcp") and meta.get("originator") != "codex_sdk_ts"


def is_program(meta: Json) -> bool:
    return meta.get("source") == "mcp"
