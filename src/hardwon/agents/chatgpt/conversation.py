"""One exported conversation: a tree of messages, in which each edit or regeneration starts a branch."""

import re
from collections.abc import Iterator
from dataclasses import replace

from hardwon.agents.chatgpt import NAME
from hardwon.agents.fields import first_string, mapping, string, text_of, timestamp
from hardwon.core.model import Event, Json, SessionRef, ToolCall, digest

_DIALOGUE = ("text", "multimodal_text", "code")
_CITATION = re.compile(r"\ue200[^\ue200\ue201]*\ue201|[\ue203\ue204\ue206]|【[^【】†]{0,20}†[^【】]{0,200}】")


def events(conversation: Json) -> Iterator[Event | SessionRef]:
    title, at = string(conversation.get("title")), timestamp(conversation.get("create_time"))
    name = first_string(conversation, "conversation_id", "id") or digest(title, str(at))
    session = SessionRef(NAME, name, title=title)
    asked: Event | None = None
    for key, message in _messages(mapping(conversation.get("mapping"))):
        role = mapping(message.get("author")).get("role")
        content = mapping(message.get("content"))
        metadata = mapping(message.get("metadata"))
        at, model = timestamp(message.get("create_time")) or at, string(metadata.get("model_slug"))
        text = (text_of(content.get("parts")) or first_string(content, "text", "result")).strip()
        if role == "tool":
            if asked and asked.call:  # one call can have several results
                failed = asked.call.status == "failed" or content.get("content_type") == "system_error"
                output = f"{asked.call.output}\n{text}".strip()
                asked = replace(asked, call=replace(asked.call, output=output, status="failed" if failed else "ok"))
            continue
        if asked:
            yield asked
        asked, recipient = None, string(message.get("recipient")) or "all"
        hidden = metadata.get("is_visually_hidden_from_conversation") or metadata.get("is_user_system_message")
        if role == "assistant" and recipient != "all":
            call = ToolCall(recipient, "other", text.partition("\n")[0], {"input": text})
            asked = Event(session, "tool", key, at, "", call, model=model)
        elif text and not hidden and content.get("content_type", "text") in _DIALOGUE:
            if role == "user":
                yield Event(session, "prompt", key, at, text)
            elif role == "assistant":
                yield Event(session, "reply", key, at, _CITATION.sub("", text), model=model)
    if asked:
        yield asked
    yield session


def _messages(nodes: Json) -> Iterator[tuple[str, Json]]:
    """Every message, after its parent and branch by branch. Only `parent` is trusted, and it may dangle or loop."""
    messages = {key: mapping(mapping(node).get("message")) for key, node in nodes.items()}
    children: dict[str, list[str]] = {}
    roots: list[str] = []
    for key in sorted(nodes, key=lambda key: timestamp(messages[key].get("create_time"))):
        parent = string(mapping(nodes[key]).get("parent"))
        (children.setdefault(parent, []) if parent in nodes else roots).append(key)
    stack = [*roots, *nodes][::-1]
    while stack:
        key = stack.pop()
        if key in messages:
            stack += reversed(children.get(key, []))
            if message := messages.pop(key):
                yield key or "root", message
