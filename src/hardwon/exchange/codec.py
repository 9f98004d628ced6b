"""A row as the store holds it, and as a line holds it: plain JSON, with nothing compressed and no local numbers."""

import base64
import json
import re
from collections.abc import Callable
from typing import Any

import orjson
import zstandard

from hardwon.capture.event_queries import pack_detail
from hardwon.core.model import EVENT_KINDS, MEMORY_STATUSES, Json, ToolCall
from hardwon.gates.gate import Form
from hardwon.memories import triggers
from hardwon.store.catalogue import EXPORTED, Column, Exported, parts, travelling
from hardwon.store.database import Row
from hardwon.tasks.records import TASK_STATES, THREAD_STATES
from hardwon.teams.rules_file import Rule

_ID = re.compile(r"[a-z][a-z0-9]{5,40}")  # some become parts of file names
_NAMED_BY_ID = ("projects", "sessions", "events", "outputs", "memories", "tasks", "threads")
_DETAIL = {"input": dict, "patch": str, "output": str}
_BITS = {"INTEGER": 31, "BIGINT": 63}
_CHOICES = {
    ("events", "kind"): EVENT_KINDS,
    ("memories", "status"): MEMORY_STATUSES,
    ("tasks", "state"): TASK_STATES,
    ("threads", "state"): THREAD_STATES,
    ("outputs", "source"): ("index", "run", "compact", "host"),
}
# One of these that could not be read would fail every later snapshot.
_JSON_TEXTS: dict[tuple[str, str], Callable[[Any], object]] = {
    ("gates", "form"): lambda data: str(Form.from_json(data)),
    ("triggers", "conditions"): triggers.from_json,
    ("triggers", "origin"): dict,
    ("team_rules", "entry"): lambda data: Rule.from_json(json.dumps(data)),
    ("findings", "data"): dict,
    ("threads", "hypotheses"): list,
}


def plain(table: Exported, row: Row) -> Json:
    found = {name: row[name] for name in travelling(table.name)}
    if table.name == "events" and row["detail"]:
        found["detail"] = dict(zip(_DETAIL, orjson.loads(zstandard.decompress(row["detail"])), strict=True))
    elif table.name == "output_chunks":
        found["data"] = _text_or_base64(zstandard.decompress(row["data"]))
    elif table.name == "claims":
        found["vector"] = {"base64": base64.b64encode(row["vector"]).decode()}
    return found | {part.name: [plain(part, one) for one in row[part.name]] for part in parts(table.name)}


def stored(table: Exported, row: Json) -> Row:
    if table.name == "events" and row["detail"]:
        return row | {"detail": pack_detail(ToolCall("", **row["detail"]))}
    if table.name == "output_chunks":
        return row | {"data": zstandard.compress(_bytes(row["data"]), 1)}
    return row | {"vector": _bytes(row["vector"])} if table.name == "claims" else row


def checked(record: Json) -> tuple[Exported, Json]:
    """A line's row, with the defaults of any columns that are newer than the file. Raises `ValueError`."""
    name = record.get("table")
    if not isinstance(name, str) or name not in EXPORTED or EXPORTED[name].within:
        raise ValueError(f"there is no table {name!r}")
    return EXPORTED[name], _row(EXPORTED[name], record.get("row"))


def _row(table: Exported, given: object) -> Json:
    if not isinstance(given, dict):
        raise ValueError(f"a row of {table.name} is not an object")
    row = {}
    for name, column in travelling(table.name).items():
        row[name] = value = given.get(name, column.default)
        if not (column.nullable if value is None else _fits(table.name, name, column, value)):
            raise ValueError(f"`{name}` of {table.name} is {'not valid' if name in given else 'missing'}")
    for part in parts(table.name):
        if not isinstance(some := given.get(part.name, []), list):
            raise ValueError(f"`{part.name}` is not a list")
        row[part.name] = [_row(part, one) | {next(iter(part.needs)): row["id"]} for one in some]
    if unknown := given.keys() - row.keys():
        raise ValueError(f"{table.name} has no column {min(unknown)!r}")
    return row


def _fits(table: str, name: str, column: Column, value: Any) -> bool:
    try:
        if (table, name) == ("events", "detail"):
            return {key: type(part) for key, part in value.items()} == _DETAIL
        if column.type == "BLOB":
            return isinstance(_bytes(value), bytes)
        if (read := _JSON_TEXTS.get((table, name))) and (value or table != "team_rules"):
            read(json.loads(value))
    except (ValueError, TypeError, KeyError, AttributeError):
        return False
    if name == "id" and table in _NAMED_BY_ID:
        return isinstance(value, str) and bool(_ID.fullmatch(value))
    if column.type == "TEXT" or (table, name) == ("reflections", "through"):  # which travels as an event's id
        return isinstance(value, str) and "\0" not in value and value in _CHOICES.get((table, name), [value])
    if column.type in _BITS:
        return type(value) is int and abs(value) < 2 ** _BITS[column.type]
    return type(value) in (int, float) and abs(value) < 2**37  # a later time is no date


def _text_or_base64(data: bytes) -> Json:
    try:
        return {"text": data.decode()}
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(data).decode()}


def _bytes(value: Json) -> bytes:
    return bytes(value["text"].encode()) if "text" in value else base64.b64decode(value["base64"], validate=True)
