"""Takes off what hosts wrap around a person's words."""

import re

from hardwon.core.model import EventKind
from hardwon.text.plain import SLASH_COMMAND

# Copilot CLI gives hooks the whole of a skill in place of the command that was typed.
_INVOKED_SKILL = re.compile(r'The user explicitly invoked the "(/[\w:-]+)" skill')


def without(text: str, *tags: str) -> str:
    """The text less every `<tag>…</tag>` span. A tag that is never closed is only being talked about."""
    for tag in tags:
        if f"<{tag}" not in text:
            continue
        opening, pieces, done = re.compile(rf"<{tag}(?=[\s>])"), [], 0
        while (start := opening.search(text, done)) and (end := text.find(f"</{tag}>", start.end())) >= 0:
            pieces.append(text[done : start.start()])
            done = end + len(tag) + 3
        text = "".join([*pieces, text[done:]])
    return text


def is_command(text: str) -> bool:
    return bool(SLASH_COMMAND.match(text))


def typed(text: str) -> tuple[EventKind, str] | None:
    """A prompt, or a request for a slash command with arguments. A bare command says nothing."""
    text = text.strip()
    if skill := _INVOKED_SKILL.match(text):
        given = text.partition("<to-remember>")[2].rpartition("</to-remember>")[0]  # as the plugin's skill has it
        text = f"{skill[1]} {given}".strip()
    if command := SLASH_COMMAND.match(text):
        return ("request", text) if text[command.end() :] else None
    return ("prompt", text) if text else None
