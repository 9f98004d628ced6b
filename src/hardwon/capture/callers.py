"""Tells the MCP server which session is calling it.

Few hosts tell a server that. But the pre-tool hook sees the same call a moment earlier, and leaves word here.
"""

import contextlib
import json
import os
import time
from pathlib import Path

from hardwon.capture import places
from hardwon.core.files import write_atomically
from hardwon.core.home import Home
from hardwon.core.model import Json, SessionRef, digest

_KEPT_SECONDS = 86_400  # a call can wait this long for the user's approval
_GUESS_SECONDS = 120


def announce(home: Path, session: SessionRef, key: str, tool: str) -> None:
    """`key` is the host's id for the call, if it has one, and `tool` the host's name for the tool."""
    record = {"agent": session.agent, "id": session.id, "folder": session.folder, "tool": tool}
    with contextlib.suppress(OSError):  # the call then has no session, which the server can bear
        write_atomically(_path(home, key or os.urandom(8).hex()), json.dumps(record).encode())
        for path in _folder(home).iterdir():
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()


def claim(home: Path, agent: str, key: str, tool: str, folder: str) -> SessionRef | None:
    """Without a `key`, the one session of this agent that has just asked for this tool here. Of two, neither."""
    if key:
        found = _read([_path(home, key)], _KEPT_SECONDS)
    else:
        root = places.locate(folder).root
        found = {
            path: record
            for path, record in _read(sorted(_folder(home).glob("[!.]*")), _GUESS_SECONDS).items()
            if record["agent"] == agent and record["tool"].endswith(tool)
            if places.locate(record["folder"]).root == root
        }
    if len({record["id"] for record in found.values()}) != 1:
        return None
    path, record = found.popitem()
    with contextlib.suppress(OSError):
        path.unlink()
    return SessionRef(record["agent"], record["id"], record["folder"])


def _read(paths: list[Path], max_age: float) -> dict[Path, Json]:
    records = {}
    for path in paths:
        with contextlib.suppress(OSError, ValueError):
            if path.stat().st_mtime > time.time() - max_age:
                records[path] = json.loads(path.read_bytes())
    return records


def _folder(home: Path) -> Path:
    return Home(home).callers


def _path(home: Path, key: str) -> Path:
    return _folder(home) / digest(key)
