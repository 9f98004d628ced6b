"""Reads other programs' JSON, in which any field can be missing or of another type."""

import json
import os
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hardwon.core.model import Json

MAX_NESTING = 254  # the most that orjson writes, so whatever is read can be stored

_LATEST_SECONDS = 32_503_680_000  # the year 3000; anything later is in milliseconds
_SUBJECT_FIELDS = ("description", "query", "pattern", "url", "subject", "skill", "prompt", "message", "path")


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def mappings(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def strings(value: Any) -> list[str]:
    return [item for item in value if item and isinstance(item, str)] if isinstance(value, list) else []


def first_string(fields: Mapping[str, Any], *names: str) -> str:
    """A field that has gone by several names."""
    return next((value for name in names if (value := string(fields.get(name)))), "")


def integer(value: Any) -> int | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if type(value) is int and abs(value) < 2**63 else None


def token_count(usage: Any, *names: str) -> int | None:
    """The sum of these fields. Services that do not count send zeros, which must not make their calls free."""
    counts = map(mapping(usage).get, names)
    return sum(count for count in counts if isinstance(count, int) and 0 < count < 2**31) or None


def too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_NESTING):
        inside = (item for outer in level for item in (outer.values() if isinstance(outer, dict) else outer))
        if not (level := [item for item in inside if isinstance(item, dict | list)]):
            return False
    return True


def embedded(value: Any) -> Json:
    """An object that may arrive as a string of JSON."""
    if not isinstance(value, str):
        return mapping(value)
    try:
        parsed = json.loads(value, strict=False)
    except (ValueError, RecursionError):
        return {}
    return {} if len(value) > 2 * MAX_NESTING and too_deep(parsed) else mapping(parsed)


def text_of(content: Any) -> str:
    """The text of a message body: a string, or a list of blocks of which some have text."""
    if isinstance(content, list):
        parts = (block.get("text") if isinstance(block, dict) else block for block in content)
        return "\n".join(part for part in parts if part and isinstance(part, str))
    return string(content)


def timestamp(value: Any, *, local: bool = False) -> float:
    """Seconds since the epoch, from ISO text, seconds or milliseconds; 0 for anything else.

    Text that names no zone is in UTC, unless the host writes `local` time.
    """
    if isinstance(value, str):
        try:
            moment = datetime.fromisoformat(value)
            value = (moment if moment.tzinfo or local else moment.replace(tzinfo=UTC)).timestamp()
        except (ValueError, OverflowError, OSError):
            return 0
    elif isinstance(value, int | float) and _LATEST_SECONDS < value < _LATEST_SECONDS * 1000:
        value /= 1000
    return float(value) if isinstance(value, int | float) and 0 < value < _LATEST_SECONDS else 0


def subject_of(arguments: Mapping[str, Any]) -> str:
    """What a call to a tool that we do not know was about."""
    return first_string(arguments, *_SUBJECT_FIELDS)


def user_home(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("HOME") or environ.get("USERPROFILE") or os.path.expanduser("~"))


def data_home(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("XDG_DATA_HOME") or user_home(environ) / ".local" / "share")


def editor_settings(environ: Mapping[str, str]) -> list[Path]:
    """Where VS Code and its forks keep their folders: on Linux, macOS and Windows."""
    home = user_home(environ)
    windows = environ.get("APPDATA") or home / "AppData/Roaming"
    return [
        Path(environ.get("XDG_CONFIG_HOME") or home / ".config"),
        home / "Library/Application Support",
        Path(windows),
    ]
