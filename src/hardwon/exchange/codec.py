"""A row as the store holds it, and as a line holds it: plain JSON, with nothing compressed and no local numbers."""

import base64
import re
from typing import Any

import orjson

from hardwon.capture.event_queries import pack_detail
from hardwon.core import zstd
from hardwon.core.model import Json, ToolCall
from hardwon.store import catalogue
from hardwon.store.catalogue import Column, Table, parts
from hardwon.store.database import UntypedRow

_ID = re.compile(r"[a-z][a-z0-9]{5,40}")  # some become parts of file names
_DETAIL = {"input": dict, "patch": str, "output": str}
_BITS = {"INTEGER": 31, "BIGINT": 63}


def plain(table: Table, row: UntypedRow) -> Json:
    found = {name: row[name] for name in table.travelling}
    if table.name == "events" and row["detail"]:
        found["detail"] = dict(zip(_DETAIL, orjson.loads(zstd.decompress(row["detail"])), strict=True))
    elif table.name == "output_chunks":
        found["data"] = _text_or_base64(zstd.decompress(row["data"]))
    else:
        found |= {name: {"base64": base64.b64encode(row[name]).decode()} for name in _blobs(table, row)}
    return found | {part.name: [plain(part, one) for one in row[part.name]] for part in parts(table)}


def stored(table: Table, row: Json) -> UntypedRow:
    if table.name == "events" and row["detail"]:
        return row | {"detail": pack_detail(ToolCall("", **row["detail"]))}
    if table.name == "output_chunks":
        return row | {"data": zstd.compress(_bytes(row["data"]), 1)}
    return row | {name: _bytes(row[name]) for name in _blobs(table, row)}


def checked(record: Json) -> tuple[Table, Json]:
    """A line's row, with the defaults of any columns that are newer than the file. Raises `ValueError`."""
    name = record.get("table")
    if not isinstance(name, str) or not (table := catalogue.exported().get(name)) or table.within:
        raise ValueError(f"there is no table {name!r}")
    return table, _row(table, record.get("row"))


def _blobs(table: Table, row: UntypedRow) -> list[str]:
    return [name for name, column in table.travelling.items() if column.type == "BLOB" and row[name] is not None]


def _row(table: Table, given: object) -> Json:
    if not isinstance(given, dict):
        raise ValueError(f"a row of {table.name} is not an object")
    row = {}
    for name, column in table.travelling.items():
        row[name] = value = given.get(name, column.default)
        if not (column.nullable if value is None else _fits(table, name, column, value)):
            raise ValueError(f"`{name}` of {table.name} is {'not valid' if name in given else 'missing'}")
    for part in parts(table):
        if not isinstance(some := given.get(part.name, []), list):
            raise ValueError(f"`{part.name}` is not a list")
        row[part.name] = [_row(part, one) | {part.within: row["id"]} for one in some]
    if unknown := given.keys() - row.keys():
        raise ValueError(f"{table.name} has no column {min(unknown)!r}")
    return row


def _fits(table: Table, name: str, column: Column, value: Any) -> bool:
    try:
        if (table.name, name) == ("events", "detail"):
            return {key: type(part) for key, part in value.items()} == _DETAIL
        if column.type == "BLOB":
            return isinstance(_bytes(value), bytes)
        if read := table.json.get(name):
            read(value)
    except (ValueError, TypeError, KeyError, AttributeError):
        return False
    if name == "id" and table.kind:
        return isinstance(value, str) and bool(_ID.fullmatch(value))
    if column.type == "TEXT" or (table.name, name) == ("reflections", "through"):  # which travels as an event's id
        return isinstance(value, str) and "\0" not in value and value in table.choices.get(name, [value])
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
