"""The editor's `state.vscdb`: a chat is a `composerData:<id>` row, and each message a `bubbleId:<id>:<bubble>` row.

The same file holds the user's sign-in tokens, so rows are only ever asked for by these names.
"""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from hardwon.agents import database, paths
from hardwon.agents.cursor import NAME, messages, steps, tools
from hardwon.agents.cursor.folder import worked_in
from hardwon.agents.cursor.steps import CursorStep
from hardwon.agents.fields import embedded, first_string, mapping, mappings, string, strings, timestamp
from hardwon.agents.logfile import LogFile
from hardwon.core.errors import UnreadableLog
from hardwon.core.model import Event, Json, SessionRef, Status

_STATUSES: dict[str, Status] = {"completed": "ok", "error": "failed"}
# A range, where LIKE would read the whole table: `;` follows `:`.
_UNDER = "FROM cursorDiskKV WHERE key > :name || ':' AND key < :name || ';'"


def read(log: LogFile) -> Iterator[Event | SessionRef]:
    progress, folders = database.Progress(log), None
    with database.connect(log) as db:
        for key, value in db.execute(f"SELECT key, value {_UNDER} ORDER BY rowid", {"name": "composerData"}):
            name = key.partition(":")[2]
            version = db.execute(f"SELECT count(*), max(rowid) {_UNDER}", {"name": f"bubbleId:{name}"}).fetchone()
            if progress.is_new(key, value, version):
                folders = _folders(log, db) if folders is None else folders
                chat = database.row_object(log, key, value)
                yield from _chat(name, chat, _bubbles(log, db, name, chat), folders.get(name, ""))
    progress.save()


def _bubbles(log: LogFile, db: sqlite3.Connection, name: str, chat: Json) -> list[Json]:
    rows = db.execute(f"SELECT key, value {_UNDER} ORDER BY rowid", {"name": f"bubbleId:{name}"})
    stored = {key.rpartition(":")[2]: database.row_object(log, key, value) for key, value in rows}
    order = [string(header.get("bubbleId")) for header in mappings(chat.get("fullConversationHeadersOnly"))]
    listed = [stored[bubble] for bubble in order if bubble in stored] or mappings(chat.get("conversation"))
    return listed or sorted(stored.values(), key=lambda bubble: timestamp(bubble.get("createdAt")))


def _chat(name: str, chat: Json, bubbles: list[Json], folder: str) -> Iterator[Event | SessionRef]:
    model = string(mapping(chat.get("modelConfig")).get("modelName"))
    if not (found := [step for bubble in bubbles for step in _steps(bubble, model)]):
        return  # every window starts with an empty draft
    found[0] = found[0]._replace(at=found[0].at or timestamp(chat.get("createdAt")))
    opened = (paths.from_uri(uri) for bubble in bubbles for uri in strings(bubble.get("workspaceUris")))
    folder = _workspace(chat) or folder or next(opened, "") or worked_in(found)
    if parent := string(mapping(chat.get("subagentInfo")).get("parentComposerId")):
        yield from steps.events(SessionRef(NAME, parent, folder), found, name)
    else:
        branch, title = string(chat.get("createdOnBranch")), string(chat.get("name"))
        yield from steps.events(SessionRef(NAME, name or "unnamed", folder, branch, title=title), found)


def _steps(bubble: Json, model: str) -> Iterator[CursorStep]:
    text, at = string(bubble.get("text")).strip(), timestamp(bubble.get("createdAt"))
    if bubble.get("type") == 1:
        if not bubble.get("isSimulatedMsg") and (message := messages.classify(text)):
            yield CursorStep(*message, at=at)
        return
    if text and not bubble.get("isThought"):
        yield CursorStep("reply", text, None, at, model)
    tool = embedded(bubble.get("toolFormerData"))
    if name := string(tool.get("name")):
        status = _STATUSES.get(string(tool.get("status")), "unknown")
        if tool.get("userDecision") == "rejected":
            status = "rejected"
        elif embedded(tool.get("additionalData")).get("status") == "error":
            status = "failed"
        given = embedded(tool.get("params")) | embedded(tool.get("rawArgs")) or tool.get("rawArgs")
        yield CursorStep(
            "tool", "", tools.tool_call(name, given, tool.get("result") or tool.get("error"), status), at, model
        )


def _workspace(chat: Json) -> str:
    uri = mapping(mapping(chat.get("workspaceIdentifier")).get("uri"))
    tracked = (string(repository.get("repoPath")) for repository in mappings(chat.get("trackedGitRepos")))
    return paths.from_uri(first_string(uri, "fsPath", "path", "external")) or next(tracked, "")


def _folders(log: LogFile, db: sqlite3.Connection) -> dict[str, str]:
    """Each chat's folder. The list of chats was first kept per workspace, then in one row, then in a table."""
    folders: dict[str, str] = {}
    workspaces: dict[str, str] = {}
    for described in (log.path.absolute().parent.parent / "workspaceStorage").glob("*/workspace.json"):
        folder = paths.from_uri(string(embedded(paths.side_file(described)).get("folder")))
        workspaces[described.parent.name] = folder
        folders |= dict.fromkeys(_workspace_chats(log, described.with_name("state.vscdb")), folder)
    for header in _listed(db, "composer.composerHeaders"):
        folders[string(header.get("composerId"))] = _workspace(header) or folders.get(
            string(header.get("composerId")), ""
        )
    columns = {column for _, column, *_ in db.execute("PRAGMA table_info(composerHeaders)")}
    if {"composerId", "workspaceId", "value"} <= columns:
        for name, workspace, value in db.execute(
            "SELECT composerId, workspaceId, CAST(value AS TEXT) FROM composerHeaders"
        ):
            folders[name] = _workspace(embedded(value)) or workspaces.get(workspace) or folders.get(name, "")
    return folders


def _workspace_chats(log: LogFile, path: Path) -> list[str]:
    if not path.is_file():
        return []
    try:
        with database.connect(LogFile(path)) as db:
            return [string(chat.get("composerId")) for chat in _listed(db, "composer.composerData")]
    except UnreadableLog as error:
        log.problem(f"workspace {path.parent.name}, which says where its chats belong: {error}")
        return []


def _listed(db: sqlite3.Connection, key: str) -> list[Json]:
    if "ItemTable" not in database.table_names(db):
        return []
    rows = db.execute("SELECT CAST(value AS TEXT) FROM ItemTable WHERE key = ?", [key])
    return [chat for (value,) in rows for chat in mappings(embedded(value).get("allComposers"))]
