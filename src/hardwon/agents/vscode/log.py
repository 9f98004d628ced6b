"""VS Code's `chatSessions`, each a JSON document or a log of changes to one, and the file of "Export Chat"."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from hardwon.agents import paths
from hardwon.agents.fields import editor_settings, embedded, mapping, mappings, string, timestamp, user_home
from hardwon.agents.logfile import LogFile
from hardwon.agents.vscode import NAME, requests
from hardwon.core.model import Event, Json, SessionRef

_EDITIONS = ("Code", "Code - Insiders", "VSCodium")
_SESSIONS = ("workspaceStorage/*/chatSessions/*.json*", "globalStorage/emptyWindowChatSessions/*.json*")
_DOCUMENT = re.compile(rb'\s*\{.*?"(?:responderUsername|requesterUsername|initialLocation)"\s*:', re.DOTALL)
_UNUSED_BYTES = 16 * 2**10
_WHOLE, _SET, _PUSH, _DELETE = range(4)


def _user_folders(environ: Mapping[str, str]) -> list[Path]:
    local = [root / edition / "User" for root in editor_settings(environ) for edition in _EDITIONS]
    return [*local, user_home(environ) / ".vscode-server/data/User"]


def locations(environ: Mapping[str, str]) -> list[Path]:
    found = (path for folder in _user_folders(environ) for pattern in _SESSIONS for path in folder.glob(pattern))
    return sorted(path for path in found if not _is_unused(path))


def _is_unused(path: Path) -> bool:
    """Every window that shows the panel leaves a file, which `doctor` would take for a log that cannot be read."""
    with suppress(OSError):
        text = path.read_bytes() if path.stat().st_size < _UNUSED_BYTES else b""
        return b'"requests"' in text and b'"requestId"' not in text
    return False


def recognises(log: LogFile) -> bool:
    return _is_changes(log) or (bool(_DOCUMENT.match(log.start)) and all("requests" in row for row in log.head))


def read(log: LogFile) -> Iterator[Event | SessionRef]:
    chat = _replayed(log) if _is_changes(log) else mapping(log.document())
    if not (turns := mappings(chat.get("requests"))):
        return
    workspace = embedded(paths.side_file(log.path.absolute().parent.parent / "workspace.json"))
    session = SessionRef(
        NAME,
        string(chat.get("sessionId")) or string(turns[0].get("requestId")) or log.name,
        paths.from_uri(string(workspace.get("folder"))) or requests.folder(turns),
        title=string(chat.get("customTitle")),
    )
    log.began = timestamp(chat.get("creationDate"))
    for number, request in enumerate(turns):
        yield from requests.events(session, string(request.get("requestId")) or f"{session.id}:{number}", request)
    yield session


def _is_changes(log: LogFile) -> bool:
    return any(row.get("kind") == _WHOLE and "requests" in mapping(row.get("v")) for row in log.head[:1])


def _replayed(log: LogFile) -> Json:
    """The chat after all changes, with the requests that were undone or edited away still in it."""
    top: Json = {"chat": {}}
    seen: dict[int, Json] = {}  # by identity: later changes alter a request in place
    for change in log.records():
        try:
            _apply(top, change)
        except (LookupError, TypeError, AttributeError):
            log.problem(f"line {log.line}: it changes something that the chat does not have")
        if len(path if isinstance(path := change.get("k"), list) else []) < 3:
            seen |= {id(request): request for request in mappings(mapping(top["chat"]).get("requests"))}
    latest = {string(request.get("requestId")) or key: request for key, request in seen.items()}
    return mapping(top["chat"]) | {"requests": list(latest.values())}


def _apply(top: Json, change: Json) -> None:
    steps: list[Any] = ["chat", *change.get("k", [])]
    *parents, last = steps
    holder: Any = top
    for step in parents:
        holder = holder[step]
    if change.get("kind") == _PUSH:
        items = holder.get(last) if isinstance(holder, dict) else holder[last]
        holder[last] = (items or [])[: change.get("i")] + (change.get("v") or [])
    elif change.get("kind") in (_WHOLE, _SET, _DELETE):
        holder[last] = change.get("v")
