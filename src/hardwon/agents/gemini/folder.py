"""Finds where a Gemini CLI session ran. Its log holds only a hash of that path."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from hardwon.agents import paths
from hardwon.agents.fields import embedded, mapping, mappings, string
from hardwon.agents.gemini import messages, tools
from hardwon.core.model import Json

_WORKSPACE = re.compile(r"(?:Workspace Directories:\*\*\s+- |currently working in the directory: )(.+)")
_ABSOLUTE = re.compile(r"(?<![\w/.:])(?:[A-Za-z]:\\|/)[^\s:\"'`,()<>]{1,300}")
_WRITTEN = re.compile(r"Successfully [a-z ]+ file: (.+?)(?:\.$|\. Here | \(\d+ replacements)", re.MULTILINE)
_LISTED = re.compile(r"Directory listing for (.+):\n")


def find(log: Path, project_hash: str, history: list[Json]) -> str:
    project = next((folder.parent for folder in log.absolute().parents[:2] if folder.name == "chats"), None)
    known: Json = {}
    if project:
        if root := paths.side_file(project / ".project_root").strip():
            return root
        known = mapping(embedded(paths.side_file(project.parent.parent / "projects.json")).get("projects"))
        if root := next((path for path, slug in known.items() if slug == project.name), ""):
            return root
    calls = [call for message in history for call in mappings(message.get("toolCalls"))]
    stated = list(_stated(history, calls))
    for folder in paths.with_parents([*known, *stated, *_seen(calls)]):
        if sha256(folder.encode("utf-8", "replace")).hexdigest() == project_hash:
            return folder
    return stated[0] if stated else paths.common_folder(filter(None, map(_edited, calls)))


def _stated(history: list[Json], calls: list[Json]) -> Iterator[str]:
    """The folder as the log gives it away: in the opening context, or where the client resolved a relative path."""
    for message in history[:1]:
        yield from (folder.strip() for folder in _WORKSPACE.findall(messages.text(message.get("content"))))
    for call in calls:
        arguments = mapping(call.get("args"))
        if arguments.get("dir_path") == "." and (listed := _LISTED.match(tools.logged_output(call))):
            yield listed[1]
        asked, resolved = paths.pure(string(arguments.get("file_path"))).parts, paths.pure(_edited(call))
        if resolved.is_absolute() and 0 < len(asked) < len(resolved.parts) and resolved.parts[-len(asked) :] == asked:
            yield str(resolved.parents[len(asked) - 1])


def _seen(calls: list[Json]) -> Iterator[str]:
    """Paths that may be inside the project, for the hash to confirm."""
    with suppress(OSError):
        yield os.getcwd()
    for call in calls:
        yield from (
            value for value in mapping(call.get("args")).values() if isinstance(value, str) and len(value) < 500
        )
        yield _edited(call)
        yield from _ABSOLUTE.findall(tools.logged_output(call)[:500])


def _edited(call: Json) -> str:
    if call.get("name") not in ("replace", "write_file"):
        return ""
    if written := _WRITTEN.match(tools.logged_output(call)):
        return written[1]
    return string(mapping(call.get("resultDisplay")).get("filePath") or mapping(call.get("args")).get("file_path"))
