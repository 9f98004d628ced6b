"""A lesson as Markdown with YAML front matter, in the form that gptme uses."""

from dataclasses import dataclass
from typing import Any

import yaml

from hardwon.core.errors import InvalidInput
from hardwon.memories import triggers
from hardwon.memories.records import Triggers
from hardwon.text import front_matter
from hardwon.text.front_matter import FrontMatter, at, is_empty
from hardwon.text.markdown import is_lesson

# A file's word for its status, and ours.
STATUSES = {
    "active": "active",
    "candidate": "candidate",
    "draft": "candidate",
    "automated": "archived",
    "deprecated": "archived",
    "archived": "archived",
}

_FIELD_NAMES = {name: field for field in triggers.FIELDS for name in (field, field[:-1])} | {"globs": "files"}
_EXAMPLE = "keywords: [docker]"


@dataclass(frozen=True, slots=True)
class LessonFile:
    text: str
    triggers: Triggers
    status: str = "active"  # one of the keys of `STATUSES`
    tags: tuple[str, ...] = ()
    tied_files: tuple[str, ...] = ()
    scope: str = "project"
    written_by: str = "user"
    others: str = ""  # the keys that are not ours, as YAML
    others_in_match: str = ""


def parse(document: str) -> LessonFile:
    """`document` has LF line ends. An error's message starts with the line."""
    if not is_lesson(document):
        raise InvalidInput("line 1: it is not a lesson, which starts with front matter that has `match`.")
    front, end = front_matter.read(document, _EXAMPLE)
    match = FrontMatter(front.take("match"), "`match`", _EXAMPLE)
    found: dict[str, list[str]] = {field: [] for field in triggers.FIELDS}
    for name, field in _FIELD_NAMES.items():
        for node, value in _texts(match.take(name), name):
            if not node.style and value.lstrip().startswith(tuple("‘“")):  # YAML would take them for part of it
                raise at(node, f"{value.strip()} is in curly quotes. Use straight ones.")
            try:
                found[field] += triggers.checked_values(field, [value])
            except InvalidInput as error:
                raise at(node, str(error)) from error
    if match.left and not any(found.values()):
        key = next(iter(match.left.values()))[0]
        raise at(key, f"`match` has `{key.value}`, but none of {', '.join(triggers.FIELDS)}.")
    if not (text := document[end:].strip()):
        line = document.count("\n", 0, end) + 1
        raise InvalidInput(f"line {line}: there is no lesson under the front matter.")
    return LessonFile(
        text,
        Triggers(*(tuple(dict.fromkeys(values)) for values in found.values())),
        front_matter.word(front.take("status"), "status", STATUSES),
        tuple(value for _, value in _texts(front.take("tags"), "tags")),
        tuple(value for _, value in _texts(front.take("tied_files"), "tied_files")),
        front_matter.word(front.take("hardwon_scope"), "hardwon_scope", ("project", "global")),
        front_matter.word(front.take("written_by"), "written_by", ("user", "agent", "learned")),
        front.rest(),
        match.rest(),
    )


def dump(lesson: LessonFile) -> str:
    own: dict[str, Any] = {
        "match": {field: list(values) for field in triggers.FIELDS if (values := getattr(lesson.triggers, field))},
        "status": lesson.status,
        "tags": list(lesson.tags),
        "tied_files": list(lesson.tied_files),
        "hardwon_scope": lesson.scope if lesson.scope != "project" else "",
        "written_by": lesson.written_by if lesson.written_by != "user" else "",
    }
    kept = {key: value for key, value in own.items() if value or key == "match"}
    front = front_matter.compose(yaml.safe_dump(kept, sort_keys=False))
    if any(own["match"].values()):  # alone, they would be refused as a slip
        front.value[0][1].value += front_matter.pairs(lesson.others_in_match)
    front.value += front_matter.pairs(lesson.others)
    return f"---\n{front_matter.serialised(front)}---\n\n{lesson.text}\n"


def _texts(node: Any, name: str) -> list[tuple[Any, str]]:
    if is_empty(node):
        return []
    if isinstance(node, yaml.ScalarNode):  # patterns and globs have commas of their own
        values = node.value.split(",") if name.startswith(("keyword", "tool", "tag")) else [node.value.rstrip("\n")]
        return [(node, value) for value in values if value.strip()]
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    for item in items:
        if not isinstance(item, yaml.ScalarNode):
            raise at(item, f"`{name}` must be a list of texts. Put quotes around one that has `: ` or brackets.")
    return [(item, item.value.rstrip("\n")) for item in items if item.value.strip()]
