"""A task as Markdown with YAML front matter. It also reads the words that gptme's task files use."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import yaml

from hardwon.core.errors import InvalidInput
from hardwon.core.times import iso
from hardwon.text import front_matter
from hardwon.text.front_matter import FrontMatter, at, is_empty

_STATES = {
    **dict.fromkeys(("open", "new", "todo", "backlog", "pending", "paused", "waiting", "blocked", "someday"), "open"),
    **dict.fromkeys(("active", "in_progress", "in-progress", "in progress", "ready_for_review"), "active"),
    **dict.fromkeys(("done", "completed"), "done"),
    **dict.fromkeys(("dropped", "cancelled", "canceled"), "dropped"),
}
_NAMES = {
    "state": ("state", "status"),
    "next_action": ("next_action", "next-action", "next action", "next"),
    "blocker": ("blocker", "waiting_for"),
    "depends_on": ("depends_on", "depends-on", "depends on", "depends", "requires", "dependencies"),
}
_HEADING = re.compile(r"#[ \t]+(.+)\n*")


@dataclass(frozen=True, slots=True)
class TaskFile:
    id: str
    title: str
    state: str
    next_action: str
    blocker: str
    depends_on: tuple[str, ...]
    author: str
    created_at: float  # 0 where it is not given
    updated_at: float
    notes: str
    other_keys: str
    lines: Mapping[str, int] = field(default_factory=dict, compare=False)  # where each field was read


def parse(document: str) -> TaskFile:
    """`document` has LF line ends. An error's message starts with the line."""
    front, end = front_matter.read(document, "state: open")
    fields = ("id", "title", *_NAMES, "written_by", "created", "updated")
    nodes = {name: _take(front, _NAMES.get(name, (name,))) for name in fields}
    lines = {name: node.start_mark.line + 1 for name, node in nodes.items() if node is not None}
    notes, title = document[end:].strip(), _text(nodes["title"], "title")
    lines["notes"] = document.count("\n", 0, len(document) - len(document[end:].lstrip())) + 1
    if not title:
        if not (heading := _HEADING.match(notes)):
            raise InvalidInput(f"line {lines['notes']}: there is no `title`, and no `# heading` to stand for one.")
        title, notes, lines["title"] = heading[1], notes[heading.end() :], lines["notes"]
    state = front_matter.word(nodes["state"], "state", _STATES)
    return TaskFile(
        _text(nodes["id"], "id"),
        title,
        _STATES[state],
        _text(nodes["next_action"], "next_action"),
        _text(nodes["blocker"], "blocker") or (state if state in ("paused", "waiting", "blocked", "someday") else ""),
        tuple(dict.fromkeys(_references(nodes["depends_on"]))),
        front_matter.word(nodes["written_by"], "written_by", ("user", "agent")),
        _time(nodes["created"], "created"),
        _time(nodes["updated"], "updated"),
        notes,
        front.rest(),
        lines,
    )


def dump(task: TaskFile) -> str:
    own = {
        **{name: getattr(task, name) for name in ("id", "title", "state", "next_action", "blocker")},
        "depends_on": list(task.depends_on),
        "written_by": task.author if task.author != "user" else "",
        "created": task.created_at and iso(task.created_at),
        "updated": task.updated_at and iso(task.updated_at),
    }
    given = {key: value for key, value in own.items() if value}
    front = front_matter.compose(yaml.safe_dump(given, sort_keys=False, allow_unicode=True, width=1000))
    front.value += front_matter.pairs(task.other_keys)
    return f"---\n{front_matter.serialised(front)}---\n" + (f"\n{task.notes}\n" if task.notes else "")


def _take(front: FrontMatter, names: tuple[str, ...]) -> Any:
    given = [node for node in map(front.take, names) if not is_empty(node)]
    if len(given) > 1:
        raise at(given[1], f"`{names[0]}` is given twice, under different names.")
    return given[0] if given else None


def _text(node: Any, name: str) -> str:
    if node is not None and not isinstance(node, yaml.ScalarNode):
        raise at(node, f"`{name}` must be text. Put quotes around it if it has `: ` or brackets.")
    return "" if node is None else str(node.value).strip()


def _references(node: Any) -> Iterator[str]:
    if isinstance(node, yaml.SequenceNode):
        yield from filter(None, (_text(item, "depends_on") for item in node.value))
    else:
        yield from filter(None, map(str.strip, _text(node, "depends_on").split(",")))


def _time(node: Any, name: str) -> float:
    if not (text := _text(node, name)):
        return 0
    try:
        moment = datetime.fromisoformat(text.upper())
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).timestamp()
    except (ValueError, OverflowError):
        raise at(node, f"`{name}` must be a date such as 2026-03-14, not {text!r}.") from None
