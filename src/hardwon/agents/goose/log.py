"""Goose's `sessions.db`, which its command line and its desktop app share."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from hardwon.agents import calls, database, wrappers
from hardwon.agents.fields import data_home, editor_settings, embedded, integer, mapping, mappings, string, timestamp
from hardwon.agents.goose import NAME
from hardwon.agents.keys import EventKeys, call_key
from hardwon.agents.logfile import LogFile
from hardwon.core.model import Action, Event, Json, SessionRef, Status, ToolCall, digest

_ACTIONS: dict[str, Action] = {"shell": "shell", "view": "read", "read": "read", "tree": "search", "analyze": "search"}
_ACTIONS |= {"write": "edit", "edit": "edit", "str_replace": "edit", "insert": "edit"}
_UNATTENDED = ("scheduled", "sub_agent", "hidden")
_UNNAMED = ("CLI Session", "New Chat")
_REFUSAL = "The user has declined to run this tool"


def locations(environ: Mapping[str, str]) -> list[Path]:
    folders = [data_home(environ) / "goose", editor_settings(environ)[-1] / "Block/goose/data"]
    folders += [Path(root, "data")] if (root := environ.get("GOOSE_PATH_ROOT")) else []
    return [path for folder in folders if (path := folder / "sessions/sessions.db").is_file()]


def recognises(log: LogFile) -> bool:
    if not {"sessions", "messages", "schema_version"} <= database.tables(log):
        return False
    with database.connect(log) as db:
        return "working_dir" in {column[1] for column in db.execute("PRAGMA table_info(sessions)")}


def read(log: LogFile) -> Iterator[Event | SessionRef]:
    progress = database.Progress(log)
    with database.connect(log) as db:
        changes = "SELECT session_id, count(*), max(id) FROM messages GROUP BY session_id"
        versions = {session: version for session, *version in db.execute(changes)}
        sessions = list(database.named_rows(db, "SELECT * FROM sessions ORDER BY created_at, id"))
        # Goose numbers each day's sessions from 1, so two machines would share ids.
        ids = {row["id"]: f"{row['id']}-{digest(str(row['created_at']), size=2)}" for row in sessions}
        for row in sessions:
            title = string(row.get("name") or row.get("description"))
            if progress.is_new(row["id"], title, versions.get(row["id"])):
                session = SessionRef(
                    NAME,
                    ids[row["id"]],
                    string(row["working_dir"]),
                    title="" if title in _UNNAMED else title,
                    parent=ids.get(row.get("parent_session_id"), ""),
                )
                messages = database.named_rows(db, "SELECT * FROM messages WHERE session_id = ? ORDER BY id", row["id"])
                yield from _events(log, session, row, messages)
                yield session
    progress.save()


def _events(log: LogFile, session: SessionRef, row: Json, messages: Iterator[Json]) -> Iterator[Event]:
    keys, subagent = EventKeys(session.id), session.id if session.parent else ""
    model = string(embedded(row.get("model_config_json")).get("model_name"))
    is_unattended = row.get("session_type") in _UNATTENDED or bool(row.get("schedule_id"))
    from_recipe = bool(row.get("recipe_json"))  # whose prompt opens the session
    asked: dict[str, tuple[Event, Json]] = {}
    for message in messages:
        if embedded(message.get("metadata_json")).get("userVisible") is False:  # a summary, or added context
            continue
        content = database.row_object(log, str(message["id"]), f'{{"blocks": {message["content_json"]}}}')
        blocks, at = mappings(content.get("blocks")), timestamp(message["created_timestamp"])
        if message["role"] == "assistant" and (text := _text(blocks, "user")):
            yield Event(session, "reply", keys.next(text, stamp=at), at, text, None, subagent, model)
        elif message["role"] == "user" and (typed := wrappers.typed(_text(blocks, "user"))):
            kind = "request" if is_unattended or from_recipe else typed[0]
            yield Event(session, kind, keys.next(typed[1], stamp=at), at, typed[1], None, subagent)
            from_recipe = False
        for block in blocks:
            id = string(block.get("id"))
            if block.get("type") == "toolRequest":
                request = mapping(mapping(block.get("toolCall")).get("value"))
                key = call_key(id) or keys.next(id, stamp=at)
                asked[id] = Event(session, "tool", key, at, "", _call(request, {}), subagent, model), request
                yield asked[id][0]
            elif block.get("type") == "toolResponse" and id in asked:
                yield replace(asked[id][0], call=_call(asked[id][1], mapping(block.get("toolResult"))))


def _text(blocks: object, reader: str) -> str:
    """A block can be meant for the user alone, or for the model alone."""
    meant = (
        one for one in mappings(blocks) if reader in str(mapping(one.get("annotations")).get("audience") or reader)
    )
    return "\n".join(string(block.get("text")) for block in meant if block.get("type") == "text").strip()


def _call(request: Json, result: Json) -> ToolCall:
    name, arguments = string(request.get("name")), mapping(request.get("arguments"))
    verb = name.removeprefix("developer__")
    action = _ACTIONS.get(string(arguments.get("command")) if verb == "text_editor" else verb, "other")
    value = mapping(result.get("value")) or {"content": result.get("value")}  # once a bare list
    output = _text(value.get("content"), "assistant") or string(result.get("error"))
    exit_code = integer(mapping(value.get("structuredContent")).get("exit_code"))
    status: Status = "unknown" if not result or (action == "shell" and exit_code is None) else "ok"
    if output.startswith(_REFUSAL):
        status = "rejected"
    elif result.get("status") == "error" or value.get("isError") or exit_code:
        status, output = "failed", output.removesuffix(f"Command exited with code {exit_code}").rstrip()
    return calls.tool_call(name, action, arguments, output, status, exit_code)
