"""Zed's `threads.db`: a row for each thread, holding all of it as compressed JSON."""

import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from hardwon.agents import calls, database, patches, paths, streams, wrappers
from hardwon.agents.fields import data_home, first_string, mapping, mappings, string, timestamp, user_home
from hardwon.agents.keys import EventKeys, call_key
from hardwon.agents.logfile import MAX_LINE_BYTES, LogFile
from hardwon.agents.zed import NAME
from hardwon.core.errors import UnreadableLog
from hardwon.core.model import Action, Event, Json, SessionRef, Status, ToolCall

_ACTIONS: dict[str, Action] = {"terminal": "shell", "read_file": "read", "edit_file": "edit", "write_file": "edit"}
_ACTIONS |= {"streaming_edit_file": "edit", "grep": "search", "find_path": "search", "list_directory": "search"}
_REFUSALS = ("Permission to run tool denied by user", "Tool canceled by user", "Command cancelled: user denied")
_UNFINISHED = ("The user stopped", "Command terminated", "Command timed out", "Command failed or was interrupted")
_FAILED = re.compile(r"Command failed with exit code (-?\d{1,10})")


def locations(environ: Mapping[str, str]) -> list[Path]:
    home = user_home(environ)
    folders = (
        data_home(environ) / "zed",
        home / ".var/app/dev.zed.Zed/data/zed",
        home / "Library/Application Support/Zed",
    )
    windows = Path(environ.get("LOCALAPPDATA") or home / "AppData/Local", "Zed")
    return [path for folder in (*folders, windows) if (path := folder / "threads/threads.db").is_file()]


def recognises(log: LogFile) -> bool:
    if "threads" not in database.tables(log):
        return False
    with database.connect(log) as db:
        return {"summary", "data_type", "data"} <= {column[1] for column in db.execute("PRAGMA table_info(threads)")}


def read(log: LogFile) -> Iterator[Event | SessionRef]:
    progress = database.Progress(log)
    with database.connect(log) as db:
        for row in database.named_rows(db, "SELECT * FROM threads ORDER BY updated_at, id"):
            if progress.is_new(row["id"], row["updated_at"], row["summary"]) and (thread := _thread(log, row)):
                yield from _events(row, thread)
    progress.save()


def _thread(log: LogFile, row: Json) -> Json:
    data = row["data"]
    try:
        if isinstance(data, bytes):
            data = streams.decompressed(io.BufferedReader(io.BytesIO(data))).read(MAX_LINE_BYTES)
    except UnreadableLog as error:
        log.problem(f"row {row['id']}: {error}")
        return {}
    return database.row_object(log, row["id"], data)


def _events(row: Json, thread: Json) -> Iterator[Event | SessionRef]:
    snapshot = mapping(thread.get("initial_project_snapshot"))
    trees = mappings(snapshot.get("worktree_snapshots")) or [{}]
    roots = [*(string(tree.get("worktree_path")) for tree in trees), *string(row.get("folder_paths")).split("\n")]
    roots, git = list(filter(None, roots)), mapping(trees[0].get("git_state"))
    branch, remote, parent = (
        string(git.get("current_branch")),
        string(git.get("remote_url")),
        string(row.get("parent_id")),
    )
    session = SessionRef(NAME, str(row["id"]), "".join(roots[:1]), branch, remote, string(row["summary"]), parent)
    keys, model = EventKeys(session.id), string(mapping(thread.get("model")).get("model"))
    # Messages have no time. The first is from when the thread began, and any other at the latest from its last change.
    at, subagent = timestamp(row.get("created_at") or snapshot.get("timestamp")), session.id if parent else ""
    for message in map(_current, mappings(thread.get("messages"))):
        at, answer = at or timestamp(row["updated_at"]), mapping(message.get("Agent"))
        if typed := wrappers.typed("".join(map(_typed, mappings(mapping(message.get("User")).get("content"))))):
            yield Event(session, "request" if parent else typed[0], keys.next(typed[1]), at, typed[1], None, subagent)
        if text := _text(answer.get("content")).strip():
            yield Event(session, "reply", keys.next("reply", text[:40]), at, text, None, subagent, model)
        for use in filter(None, (mapping(block.get("ToolUse")) for block in mappings(answer.get("content")))):
            id = string(use.get("id"))
            call = _call(use, mapping(mapping(answer.get("tool_results")).get(id)), roots)
            yield Event(session, "tool", call_key(id) or keys.next(id), at, "", call, subagent, model)
        at = 0
    yield session


def _current(message: Json) -> Json:
    """A thread keeps the layout of the version that last saved it."""
    if "role" not in message or message.get("is_hidden"):
        return message
    segments = mappings(message.get("segments")) or [{"type": "text", "text": message.get("text")}]
    content = [{"Text": one.get("text")} for one in segments if one.get("type") == "text"]
    content += [{"ToolUse": use} for use in mappings(message.get("tool_uses"))]
    results = {string(one.get("tool_use_id")): one for one in mappings(message.get("tool_results"))}
    role = {"user": "User", "assistant": "Agent"}.get(string(message["role"]), "")
    return {role: {"content": content, "tool_results": results}}


def _typed(block: Json) -> str:
    """A mention holds the whole of what it names, which nobody typed."""
    named = mapping(next(iter(mapping(mapping(block.get("Mention")).get("uri")).values()), None))
    name = first_string(named, "name", "url") or paths.pure(string(named.get("abs_path"))).name
    return string(block.get("Text")) + (name and f"@{name}")


def _text(content: Any) -> str:
    return string(content) or "".join(string(block.get("Text")) for block in mappings(content) or [mapping(content)])


def _call(use: Json, result: Json, roots: list[str]) -> ToolCall:
    name, given = string(use.get("name")), mapping(use.get("input"))
    arguments = dict(mapping(given.get("value")) if given.get("type") == "json" else given)
    if parts := paths.pure(string(arguments.get("path"))).parts:  # it starts with the name of one of the roots
        homes = [root for root in map(paths.pure, roots) if root.name == parts[0]]
        arguments["path"] = str(homes[0].joinpath(*parts[1:])) if homes else arguments["path"]
    action, output, exit_code = _ACTIONS.get(name, "other"), _text(result.get("content")), None
    status: Status = "failed" if result.get("is_error") else "ok" if result else "unknown"
    if output.startswith(_REFUSALS):
        status = "rejected"
    elif action == "shell" and status == "ok":
        verdict, fence, printed = output.replace(f'Command "{arguments.get("command")}"', "Command", 1).partition(
            "```\n"
        )
        failure = _FAILED.match(verdict)
        exit_code = int(failure[1]) if failure else None if verdict.startswith(_UNFINISHED) else 0
        status = "failed" if exit_code else "unknown" if exit_code is None else "ok"
        output = printed.rpartition("\n```")[0] if fence else verdict
    call = calls.tool_call(name, action, arguments, output, status, exit_code)
    diff = string(mapping(result.get("output")).get("diff")) if call.action == "edit" else ""
    return replace(call, patch=patches.from_diff(call.subject, diff) or call.patch)
