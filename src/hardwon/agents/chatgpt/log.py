"""ChatGPT's data export."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from hardwon.agents import chat_export
from hardwon.agents.chatgpt import conversation
from hardwon.agents.logfile import LogFile
from hardwon.core.model import Event, SessionRef

_MAPPING = re.compile(rb'"mapping"\s*:\s*\{')
_OWN_FIELD = re.compile(rb'"(?:current_node|create_time|conversation_id|author)"\s*:')


def locations(environ: Mapping[str, str]) -> list[Path]:
    """An export is wherever its owner saved it."""
    return []


def recognises(log: LogFile) -> bool:
    if chat_export.is_zip(log):
        return chat_export.has_conversations(log) and not chat_export.is_claudes(log)
    if not (
        log.start.lstrip().startswith((b"[", b"{")) and _MAPPING.search(log.start) and _OWN_FIELD.search(log.start)
    ):
        return False
    return all("mapping" in row for row in log.head)  # another agent's log may only mention one


def read(log: LogFile) -> Iterator[Event | SessionRef]:
    private = 0
    for item in chat_export.conversations(log):
        if not (isinstance(item, dict) and isinstance(item.get("mapping"), dict)):
            log.problem("an item is not a conversation: it has no `mapping`")
        elif item.get("is_do_not_remember"):
            private += 1
        else:
            yield from conversation.events(item)
    if private:
        log.problem(f"conversations left out because they are marked do-not-remember: {private}")
