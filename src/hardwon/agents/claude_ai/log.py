"""Claude.ai's data export. A conversation lists the messages of all its branches."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from hardwon.agents import calls, chat_export
from hardwon.agents.claude_ai import NAME
from hardwon.agents.fields import mapping, mappings, string, text_of, timestamp
from hardwon.agents.logfile import LogFile
from hardwon.core.model import Event, Json, SessionRef, ToolCall, digest

_PLACEHOLDER = "```\nThis block is not supported on your current device yet.\n```"


def locations(environ: Mapping[str, str]) -> list[Path]:
    """An export is wherever its owner saved it."""
    return []


def recognises(log: LogFile) -> bool:
    return chat_export.is_claudes(log)


def read(log: LogFile) -> Iterator[Event | SessionRef]:
    for item in map(mapping, chat_export.conversations(log)):
        if not isinstance(item.get("chat_messages"), list):
            log.problem("an item is not a conversation: it has no `chat_messages`")
            continue
        title, at = string(item.get("name")), timestamp(item.get("created_at"))
        session = SessionRef(NAME, string(item.get("uuid")) or digest(title, str(at)), title=title)
        for number, message in enumerate(mappings(item["chat_messages"])):
            key, at = (
                string(message.get("uuid")) or f"{session.id}:{number}",
                timestamp(message.get("created_at")) or at,
            )
            # `text` runs the reasoning and the answer together, so it serves only the exports that have no blocks.
            blocks = mappings(message.get("content")) or [{"type": "text", "text": message.get("text")}]
            if message.get("sender") == "assistant":
                for place, step in enumerate(_steps(blocks)):
                    if isinstance(step, ToolCall):
                        yield Event(session, "tool", f"{key}:{place}", at, "", step)
                    elif text := step.replace(_PLACEHOLDER, "").strip():
                        yield Event(session, "reply", f"{key}:{place}", at, text)
            elif message.get("sender") != "human":
                log.problem(f"message {key}: its `sender` is neither human nor assistant")
            elif text := _typed(blocks):
                yield Event(session, "prompt", key, at, text)
        yield session


def _typed(blocks: list[Json]) -> str:
    return text_of([block for block in blocks if block.get("type") == "text"]).strip()


def _steps(blocks: list[Json]) -> list[str | ToolCall]:
    """Its tools run on Anthropic's machines, so no call counts as a command or an edit of the user's."""
    steps: list[str | ToolCall] = []
    waiting: dict[str, list[tuple[int, ToolCall]]] = {}  # older exports give calls no id, and answer them in order
    for block in blocks:
        kind = block.get("type")
        if kind == "text":  # a citation splits one answer into many blocks
            before = steps.pop() if steps and isinstance(steps[-1], str) else ""
            steps.append(f"{before}{string(block.get('text'))}")
        elif kind == "tool_use":
            call = calls.tool_call(string(block.get("name")), "other", mapping(block.get("input")), "", "unknown")
            waiting.setdefault(string(block.get("id")), []).append((len(steps), call))
            steps.append(call)
        elif kind == "tool_result" and (asked := waiting.get(string(block.get("tool_use_id"))) or waiting.get("")):
            (place, call), output = asked.pop(0), text_of(block.get("content"))
            steps[place] = replace(call, output=output, status="failed" if block.get("is_error") else "ok")
    return steps
