"""Cline's messages and calls, which its plugins and its logs see alike. One call can run several commands."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from hardwon.agents import wrappers
from hardwon.agents.cline import TOOLS
from hardwon.agents.fields import embedded, first_string, mapping, mappings, string, strings, text_of, timestamp
from hardwon.agents.keys import call_key
from hardwon.core.model import Event, Json, SessionRef, Status, ToolCall

_TYPED = re.compile(r"(?s)<user_input(?: [^<>]*)?>(.*)</user_input>")  # the client's own messages have no such tag
_COMMAND = re.compile(r'(?s)<user_command slash="([^"]*)">(.*)</user_command>')
# For each tool that takes a list: the names that the model may give the list, and our name for one item.
_LISTS = {
    "run_commands": (("commands", "cmd"), "command"),
    "read_files": (("files", "file_paths", "paths"), "path"),
    "search_codebase": (("queries",), "query"),
}


def said(session: SessionRef, message: Json, subagent: str, *, headless: bool = False) -> Iterator[Event]:
    key, at = string(message.get("id")), timestamp(message.get("ts") or message.get("createdAt"))
    text, model = text_of(message.get("content")), string(mapping(message.get("modelInfo")).get("id"))
    if message.get("role") == "assistant":
        # An unattended run ends with a call that holds its answer.
        ends = (block for block in mappings(message.get("content")) if "submit_and_exit" in block.values())
        if text := "\n".join([text, *(string(mapping(end.get("input")).get("summary")) for end in ends)]).strip():
            yield Event(session, "reply", key, at, text, None, subagent, model)
    elif mapping(message.get("metadata")).get("displayRole") != "system":
        if command := _COMMAND.search(text):
            yield Event(session, "request", key, at, f"/{command[1]} {command[2]}", None, subagent)
        elif subagent and text and not text.startswith("[SYSTEM]"):
            yield Event(session, "request", key, at, text, None, subagent)
        elif (typed := _TYPED.search(text)) and (found := wrappers.typed(wrappers.without(typed[1], "mode_notice"))):
            yield Event(session, found[0], key, at, found[1], headless=headless)


def asked(name: str, given: object) -> ToolCall:
    """All of a call's commands as one, for the gates. Each runs in a shell of its own."""
    first, *others = [TOOLS.call(name, item) for item in _items(name, given)]
    if others and first.action == "shell":
        return replace(first, subject="\n".join(f"({call.subject}\n)" for call in (first, *others)))
    if others and first.action == "search":
        return replace(first, input={"query": [call.input.get("query") for call in (first, *others)]})
    return replace(first, files=tuple(file for call in (first, *others) for file in call.files))


def done(id: str, name: str, given: object, output: object, status: Status) -> Iterator[tuple[str, ToolCall]]:
    """A key and a call for each of its parts. The key is empty if the call's id is a mere counter."""
    results, key = mappings(output), call_key(id)
    for number, item in enumerate(_items(name, given)):
        result = results[number] if name in _LISTS and number < len(results) else embedded(output)
        text = "\n".join(filter(None, (text_of(result.get(field)) for field in ("result", "content", "error"))))
        verdict = "failed" if result.get("success") is False or result.get("isError") else status
        yield key and f"{key}:{number}", TOOLS.call(name, item, text if result else text_of(output), verdict)


def _items(name: str, given: object) -> list[object]:
    if name not in _LISTS:
        return [given]
    (fields, ours), items = _LISTS[name], list[object]()
    listed = next((mapping(given)[field] for field in fields if field in mapping(given)), given)
    for item in listed if isinstance(listed, list) else [listed]:
        text = string(item) or first_string(mapping(item), ours, "file_path", "filePath")
        arguments = strings(mapping(item).get("args"))
        items.append({**mapping(item), ours: shlex.join([text, *arguments]) if arguments else text})
    return items or [{}]
