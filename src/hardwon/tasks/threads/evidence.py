"""Turns what an agent cites into evidence, and later says whether that still is what it was.

Only an event's id is kept, never its words, so a thread cannot quote what has been forgotten.
"""

import hashlib
import os
import re
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from hardwon.capture import places
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow
from hardwon.capture.sanitise import is_own
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.model import ToolCall
from hardwon.outputs.queries import OutputQueries
from hardwon.recall.items import call_line
from hardwon.store import Store
from hardwon.tasks import work
from hardwon.tasks.work import WorkWriter
from hardwon.text.plain import one_line, verbatim

_STORED_ID = re.compile(r"\[?[eo][0-9a-f]{5,}\]?", re.IGNORECASE)
_LABEL = re.compile(r"h\d+", re.IGNORECASE)
_POSITION = re.compile(r"(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)$")
_LIKE_A_PATH = re.compile(r"[\w./-]*\w{2}\.[A-Za-z]\w{0,4}")
_HASHED_BYTES = 4 * 2**20  # the brief waits for this
_CALLS_SEARCHED = 500


class Cited(NamedTuple):
    kind: str
    ref: str
    version: str = ""  # of a file or a hypothesis, when it was cited
    retracted: bool = False


class PathBase(NamedTuple):
    """Where paths are meant from."""

    folder: str
    root: str


def cite(writer: WorkWriter, site: PathBase, text: str, labels: Collection[str]) -> Cited:
    text = work.line("evidence", text)
    if text.lower() in labels:
        return Cited("hypothesis", text.lower())
    if _LABEL.fullmatch(text):
        raise NotFound(f"This thread has no hypothesis {text}. It has: {', '.join(labels)}.")
    if text.startswith("$ "):
        return Cited("event", _latest_run(writer, text[2:])["id"])
    position = _POSITION.search(text)
    for folder in site:
        path = places.relative(_POSITION.sub("", text), folder, site.root)
        if version := file_version(site.root, path):
            return Cited("file", path + (position[0] if position else ""), version)
    if _STORED_ID.fullmatch(text):
        return _stored(writer, text)
    if _LIKE_A_PATH.fullmatch(_POSITION.sub("", text)):
        raise NotFound(f"There is no file {text} in {site.root}. To note an observation, put it in a few words.")
    return Cited("note", text)


def file_version(root: str, ref: str) -> str:
    """Empty if there is no such file. A checkout that only changes the line ends changes nothing."""
    path = os.path.join(root, _POSITION.sub("", ref))
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            if (status := os.stat(path)).st_size > _HASHED_BYTES:
                return f"{status.st_size}:{status.st_mtime_ns}"
            with open(path, "rb") as file:
                return hashlib.sha256(file.read().replace(b"\r\n", b"\n")).hexdigest()
    return ""


def examine(store: Store, root: str, cited: Cited) -> tuple[str, str | None]:
    """A summary of anything but a hypothesis, and what has happened to it, if anything."""
    if cited.kind == "note":
        return cited.ref, None
    if cited.kind == "file":
        version = file_version(root, cited.ref)
        return cited.ref, None if version == cited.version else "has changed" if version else "is gone"
    forgotten = f"an {cited.kind}", "was forgotten"
    if cited.kind == "output":
        output = OutputQueries(store).by_ids([cited.ref]).get(cited.ref)
        return (f"the output of {one_line(output['command'], 120) or 'a command'}", None) if output else forgotten
    if not (row := EventQueries(store).by_ids([cited.ref]).get(cited.ref)):
        return forgotten
    if row["kind"] == "tool":
        return call_line(row, 120) + (" → ok" if row["status"] == "ok" else ""), None
    return f"a {row['kind']}, {verbatim(one_line(row['text'], 160))}", None


def _stored(writer: WorkWriter, id: str) -> Cited:
    store, start = writer.store, id.strip("[]").lower()
    kind, table = ("event", EventQueries(store)) if start[0] == "e" else ("output", OutputQueries(store))
    if not (found := table.starting_with(start)):
        raise NotFound(f"No {kind} has the id {id!r}.")
    if len(found) > 1:
        raise InvalidInput(f"{id!r} could be any of {', '.join(row['id'] for row in found)}. Give it in full.")
    return Cited(kind, found[0]["id"])


def _latest_run(writer: WorkWriter, command: str) -> EventRow:
    """An agent does not know the ids of its own calls, but it does know what it ran."""
    runs = [
        row
        for row in EventQueries(writer.store).latest_calls(writer.project, _CALLS_SEARCHED)
        if row["action"] == "shell" and command in one_line(row["text"])
        if not is_own(ToolCall("", "shell", row["text"]))
    ]
    if not runs:
        raise NotFound(f"No recent command holds {command!r}. Cite it in words, without the `$`.")
    return max(runs, key=lambda row: (row["session"] == writer.session, one_line(row["text"]) == command))
