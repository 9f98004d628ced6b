"""Replays a session's calls to its agent's own to-do or plan tool."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from hardwon.agents.fields import first_string, mappings, string
from hardwon.core.model import Json, ToolCall

_STATES = {"pending": "open", "paused": "open", "blocked": "open", "inprogress": "active", "completed": "done"}
_STATES |= dict.fromkeys(("cancelled", "canceled", "deleted"), "dropped")
_CREATED = re.compile(r"Task #(\S+) created")
_GPTME_LINE = re.compile(r"^(Added|Updated|Removed) todo (\S+?)(?: (state|text) to)?: (.*)|^Cleared \d+ (\w+)", re.M)
_JS_STRING = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`)"""
_JS_FIELD = re.compile(rf"""\b(step|status)["']?\s*:\s*({_JS_STRING})""")


@dataclass(slots=True)
class TodoItem:
    title: str = ""
    state: str = "open"
    notes: str = ""
    after: list[str] = field(default_factory=list)  # keys of the items that it waits for


Items = dict[str, TodoItem]  # by the agent's own key for each
Reader = Callable[[Items, ToolCall], None]


def reader(tool: str, subject: str) -> Reader | None:
    """By a stored event's tool and text, which spares unpacking every other call."""
    if tool == "exec" and "tools.update_plan(" in subject:
        return _scripted_plan
    return _READERS.get(tool.lower().replace("_", ""))


def _whole_list(items: Items, call: ToolCall) -> None:
    """Each call replaces the list. Only Cursor can also merge into it, by id."""
    given = next((call.input[name] for name in ("todos", "plan", "finalTodos", "todoList") if name in call.input), None)
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            given = json.loads(given)
    if isinstance(given, list):
        if call.input.get("merge") is not True:
            items.clear()
        for entry in mappings(given):
            title = first_string(entry, "content", "step", "title", "description")
            item = items.setdefault(_key(entry.get("id")) or title, TodoItem())
            item.title, item.state = title or item.title, _state(entry, item)
            item.after += _keys(entry.get("dependencies"))


def _scripted_plan(items: Items, call: ToolCall) -> None:
    """Codex's code mode: the plan is a JavaScript literal."""
    fields = _JS_FIELD.findall(call.subject.rpartition("tools.update_plan(")[2])
    steps, states = ([_literal(text) for name, text in fields if name == wanted] for wanted in ("step", "status"))
    if steps and len(steps) == len(states):
        plan = [{"step": step, "status": state} for step, state in zip(steps, states, strict=True)]
        _whole_list(items, ToolCall(call.tool, input={"plan": plan}))


def _create(items: Items, call: ToolCall) -> None:
    """A hook is not shown the new item's number, but Claude Code counts up."""
    said = _CREATED.search(call.output)
    key = said[1] if said else str(max((int(key) for key in items if key.isdecimal()), default=0) + 1)
    items[key] = TodoItem(string(call.input.get("subject")), notes=string(call.input.get("description")))


def _update(items: Items, call: ToolCall) -> None:
    given, key = dict(call.input), _key(call.input.get("taskId"))
    if item := items.get(key):
        item.title, item.state = string(given.get("subject")) or item.title, _state(given, item)
        item.notes = string(given.get("description")) or item.notes
        item.after += _keys(given.get("addBlockedBy"))
        for other in _keys(given.get("addBlocks")):
            items.get(other, TodoItem()).after.append(key)


def _gptme(items: Items, call: ToolCall) -> None:
    """One call holds several operations, and only the result says which of them worked."""
    for verb, key, part, value, cleared in _GPTME_LINE.findall(call.output):
        if verb == "Added":
            items[key] = TodoItem(value)
        elif cleared:
            for item in items.values():
                item.state = "done" if item.state == "done" else item.state if cleared == "completed" else "dropped"
        elif key in items and part == "text":
            items[key].title = value
        elif key in items:
            items[key].state = _state({"status": value}, items[key]) if part else "dropped"


def _state(entry: Json, item: TodoItem) -> str:
    word = re.sub("[^a-z]", "", string(entry.get("status")).lower()).removeprefix("todostatus")
    return _STATES.get(word, item.state)


def _key(value: object) -> str:
    return str(value).lstrip("#") if isinstance(value, str | int) else ""


def _keys(values: object) -> list[str]:
    return list(map(_key, values)) if isinstance(values, list) else []


def _literal(text: str) -> str:
    with suppress(ValueError):
        return str(json.loads(text, strict=False))
    return re.sub(r"\\(.)", r"\1", text[1:-1])


_READERS: dict[str, Reader] = {
    "todowrite": _whole_list,  # Claude Code, OpenCode and Cursor
    "updatetodos": _whole_list,  # Cursor's command line
    "updateplan": _whole_list,  # Codex
    "writetodos": _whole_list,  # Gemini CLI
    "managetodolist": _whole_list,  # VS Code
    "taskcreate": _create,
    "taskupdate": _update,
    "todo": _gptme,
}
