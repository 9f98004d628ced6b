"""Shorter forms for outputs that are data: JSON, lists of paths, and search results. Each is None for other text."""

import json
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from hardwon.outputs import lines
from hardwon.outputs.lines import Kind, OutputLine
from hardwon.text.plain import one_line

_MOSTLY = 0.8
_RARE, _FEW_VALUES = 0.02, 5
_MATCH = re.compile(r"((?:[A-Za-z]:)?(?=[^\s:]*[./])[^\s:]++):(\d+:)?(.*)")
_PATH = re.compile(r"(?=.*[A-Za-z])[^\s:\"{}]+$")
_LONG_LISTING = re.compile(r"([-dl])[-rwxsStT]{9}\S?\s+\d+\s+\S+\s+\S+\s+(\S+)\s+\S+\s+\S+\s+\S+\s+(.+)")
# How many items of a list, and characters of a string.
_GRADES = ((50, 2000), (50, 600), (20, 300), (10, 300), (5, 300), (3, 300), (3, 120), (2, 80), (1, 60), (1, 24))


def of_json(text: str, budget: int) -> list[str] | None:
    """The same structure with fewer items and shorter strings, and every value that reports trouble or stands out."""
    text = text.strip().lstrip("\ufeff")
    if text[:1] not in ("{", "["):
        return None
    try:
        value = json.loads(text)
        troubles = list(dict.fromkeys([*_troubles(value), *_oddities(value)]))
        told = _first_that_fits([troubles[:count] for count in (40, 20, 10)], budget // 2)
        shrunk = [_shrunk(value, items, length, 0) for items, length in _GRADES]
    except (ValueError, RecursionError):
        return None
    forms = [[json.dumps(one, ensure_ascii=False, separators=(",", ":"))] for one in shrunk]
    more = [f"[{len(troubles) - len(told)} more values stand out]"] if troubles[len(told) :] else []
    return [one_line(_first_that_fits(forms, budget)[0], budget), *told, *more]


def of_paths(found: list[OutputLine], budget: int) -> list[str] | None:
    """Each folder once, with its names."""
    folders: dict[str, list[str]] = {}
    others = []
    for line in found:
        if entry := _LONG_LISTING.match(line.text):
            folders.setdefault("", []).append(entry[3] + ("/" if entry[1] == "d" else f"({entry[2]})"))
        elif _PATH.match(line.text):
            folder, name = posixpath.split(line.text.rstrip("/"))
            folders.setdefault(folder, []).append(name)
        else:
            others.append(line)
    if len(others) > (1 - _MOSTLY) * len(found):
        return None
    top = posixpath.dirname(posixpath.commonprefix([folder + "/" for folder in folders]))
    top = top if len(folders) > 1 and len(top) > 8 else ""

    def entry_for(folder: str, names: list[str], most: int) -> str:
        label = (folder[len(top) :].lstrip("/") or ".") if top else folder
        return (f"{label}/: " if label else "") + _some(names, most, " ")

    return [*([f"Under {top}/"] if top else []), *_grouped(folders, entry_for, others, budget, "folders")]


def of_matches(found: list[OutputLine], budget: int) -> list[str] | None:
    """Each file once, with as many of its matches as fit and the line numbers of the others."""
    files: dict[str, list[str]] = {}
    others = []
    for line in found:
        if match := _MATCH.match(line.text):
            files.setdefault(match[1], []).append(f"{match[2] or ''} {one_line(match[3], 110)}".strip())
        else:
            others.append(line)
    if len(others) > (1 - _MOSTLY) * len(found):
        return None

    def entry_for(file: str, matches: list[str], most: int) -> str:
        numbers = [match.partition(":")[0] for match in matches[most:] if match[:1].isdigit()]
        rest = f" also lines {_some(numbers, 6, ',')}" if numbers and most else ""
        return "\n ".join([f"{file} ({len(matches)}){rest}", *matches[:most]])

    return _grouped(files, entry_for, others, budget, "files")


def of_long_lines(found: list[OutputLine], budget: int) -> list[str]:
    """For a few huge lines: the ends of each, and the first trouble between them."""
    part, told = budget // (3 * max(1, len(found))), []
    for text in (line.text for line in found):
        at = lines.trouble_at(text[part:-part])
        middle = text[max(part, at + part * 3 // 4) :][:part] + " … " if at >= 0 else ""
        told.append(text if len(text) <= 3 * part else f"{text[:part]} … {middle}{text[-part:]}")
    return told


def _grouped(
    groups: dict[str, list[str]],
    entry: Callable[[str, list[str], int], str],
    others: list[OutputLine],
    budget: int,
    noun: str,
) -> list[str]:
    notes = [one_line(line.text, 300) for line in sorted(others, key=lambda line: -line.kind)[:10]]
    room = budget - min(_size(notes), budget // 3)
    for most in (1000, 300, 150, 80, 50, 30, 20, 12, 8, 5, 3, 2, 1, 0):
        if _size(entries := [entry(name, items, most) for name, items in groups.items()]) <= room:
            return entries + notes
    kept = len(entries) * room // _size(entries)
    return [*entries[:kept], f"[and {len(entries) - kept:,} more {noun}]", *notes]


def _some(items: list[str], most: int, separator: str) -> str:
    return separator.join(items[:most] + ([f"(+{len(items) - most:,})"] if len(items) > most else []))


def _size(text: list[str]) -> int:
    return sum(len(line.encode()) + 1 for line in text)


def _first_that_fits(forms: list[list[str]], budget: int) -> list[str]:
    return next((form for form in forms if _size(form) <= budget), forms[-1])


def _shrunk(value: Any, items: int, length: int, depth: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= length else value[:length] + "…"
    if not isinstance(value, list | dict) or not value:
        return value
    if depth > items + 2:
        return f"… {len(value)} {'items' if isinstance(value, list) else 'keys'}"
    if isinstance(value, list):
        more = [f"… {len(value) - items} more of {len(value)}"] if len(value) > items else []
        return [_shrunk(item, items, length, depth + 1) for item in value[:items]] + more
    # APIs fill their answers with links, which would crowd out what was asked for.
    keys = [key for key in value if length > 600 or not key.endswith(("_url", "_links", "node_id"))][: 20 + 4 * items]
    rest = {"…": f"{len(value) - len(keys)} more keys"} if len(value) > len(keys) else {}
    return {key: _shrunk(value[key], items, length, depth + 1) for key in keys} | rest


def _strings(value: Any, path: str = "", field: str = "") -> Iterator[tuple[str, str, str]]:
    """Each with its path, and its field: the path without the indexes."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _strings(item, f"{path}.{key}", f"{field}.{key}")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _strings(item, f"{path}[{index}]", field)
    elif isinstance(value, str) and value:
        yield path, field, value


def _troubles(value: Any) -> Iterator[str]:
    for path, field, text in _strings(value):
        is_named = re.search(r"(?i)error|failure|exception", field.rpartition(".")[2])
        is_named = is_named or re.match(r"(?i)fail|err", text)
        if is_named or lines.read(0, text.partition("\n")[0][:400]).kind in (Kind.ERROR, Kind.FAILED_TEST):
            yield _quoted(path, text)


def _oddities(value: Any) -> Iterator[str]:
    """The one `Pending` among a hundred `Running`."""
    counts = defaultdict[str, Counter[str]](Counter)
    for _, field, text in _strings(value):
        counts[field][text] += 1
    for path, field, text in _strings(value):
        if len(seen := counts[field]) <= _FEW_VALUES and seen[text] <= _RARE * seen.total():
            yield _quoted(path, text)


def _quoted(path: str, text: str) -> str:
    return one_line(f"{path}: {one_line(text, 240)}")
