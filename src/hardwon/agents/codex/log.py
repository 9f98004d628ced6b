"""Codex's session logs, `sessions/YYYY/MM/DD/rollout-*.jsonl`, in their three generations.

The oldest hold bare model items. The next wrap them as `response_item`, beside `user_message` and `agent_message`
events. The newest report each message and call as an `item_completed` event, and still hold the raw model items,
which alone show the calls that never ran.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from hardwon.agents import paths
from hardwon.agents.claude_style import turn_key
from hardwon.agents.codex import NAME, config_folder, messages, tools
from hardwon.agents.codex.processes import Processes, only_waits, process_of
from hardwon.agents.fields import integer, mapping, string, text_of, timestamp
from hardwon.agents.logfile import LogFile
from hardwon.core.model import Event, EventKind, Json, SessionRef, ToolCall
from hardwon.core.redact import redact

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_RESULTS = ("function_call_output", "custom_tool_call_output")
_ROW_TYPES = ("session_meta", "response_item", "event_msg", "turn_context")
_STATED_FOLDER = re.compile(r"<cwd>([^<]+)</cwd>|Current working directory: (.+)")


def locations(environ: Mapping[str, str]) -> list[Path]:
    folders = (config_folder(environ) / name for name in ("sessions", "archived_sessions"))
    return paths.files_under(folders, "*.jsonl*")


def recognises(log: LogFile) -> bool:
    wrapped = any(row.get("type") in _ROW_TYPES and "payload" in row for row in log.head)
    return wrapped or (bool(log.head) and _is_bare_header(log.head[0]))


def read(log: LogFile) -> Iterator[Event | SessionRef]:
    try:
        yield from _Reader(log).read()
    except _PollOfEarlierCommand:
        log.rewind()
        yield from _Reader(log).read()


class _PollOfEarlierCommand(Exception):
    """It began before the cursor, and its run can only be told whole."""


def _is_bare_header(row: Json) -> bool:
    return "type" not in row and {"id", "timestamp", "instructions"} <= row.keys()


class _Reader:
    def __init__(self, log: LogFile) -> None:
        self.log, self.state = log, log.state
        self.session = self._session()
        self.at = 0.0
        self.open_calls: dict[str, Event] = {}
        self.reported: set[str] = set()  # open calls for which an item has already told everything
        self.processes = Processes()
        self.left_running = set(self.state.get("running", ()))  # before the cursor
        self.repeats: dict[str, int] = {}

    def read(self) -> Iterator[Event | SessionRef]:
        for row in self.log.records():
            kind, payload = row.get("type"), mapping(row.get("payload"))
            self.at = timestamp(row.get("timestamp")) or self.at
            if kind == "session_meta" or _is_bare_header(row):
                self._start(payload or row, bare=not payload)
            elif (integer(row.get("ordinal")) or 0) < self.state.get("own_history_start", 0):
                continue  # a subagent's copy of its parent's history
            elif kind == "turn_context":
                self.state["model"] = string(payload.get("model"))
                self._found_folder(string(payload.get("cwd")))
            elif kind == "event_msg":
                yield from self._event(payload)
            elif kind == "response_item" or self.state.get("bare"):
                yield from self._model_item(payload or row)
        if self.state.get("items"):  # a script that is still running will report its calls under other ids
            self.reported.update(self._scripts())
        yield from self._unanswered()
        yield from self.processes.unfinished()
        yield self.session

    def _session(self) -> SessionRef:
        known = {name: self.state.get(name, "") for name in ("folder", "branch", "remote", "parent")}
        return SessionRef(NAME, self.state.get("session") or self.log.path.name.partition(".")[0][-36:], **known)

    def _start(self, meta: Json, *, bare: bool) -> None:
        git, thread = mapping(meta.get("git")), string(meta.get("id"))
        if self.state.get("session", thread) == thread:  # a person may take over a run that a script began
            self.state.update(headless=messages.is_headless(meta), program=messages.is_program(meta))
        if "session" in self.state:  # repeated on resume, and copied from the parent into forks and subagents
            return
        session = string(meta.get("session_id")) or thread
        is_subagent = meta.get("thread_source") == "subagent" or "subagent" in mapping(meta.get("source"))
        self.state.update(
            session=session,
            folder=string(meta.get("cwd")),
            branch=string(git.get("branch")),
            remote=redact(string(git.get("repository_url"))),
            subagent=(thread or "subagent") if is_subagent else "",
            parent=(string(meta.get("parent_thread_id")) or "unknown") if is_subagent and session == thread else "",
            own_history_start=integer(meta.get("subagent_history_start_ordinal")) or 0,
            items=meta.get("history_mode") == "paginated",
            bare=bare,
        )
        self.session = self._session()

    def _found_folder(self, folder: str) -> None:
        if folder and not self.session.folder:
            self.state["folder"] = folder
            self.session = self._session()

    def _event(self, payload: Json) -> Iterator[Event | SessionRef]:
        kind = payload.get("type")
        if turn := string(payload.get("turn_id")):
            self.state["turn"] = turn
        if kind == "user_message":
            yield from self._message("prompt", string(payload.get("message")))
        elif kind == "agent_message":
            yield from self._message("reply", string(payload.get("message")))
        elif kind == "item_completed":
            yield from self._item(mapping(payload.get("item")))
        elif kind == "patch_apply_end" and (opened := self.open_calls.get(string(payload.get("call_id")))):
            files, patch = tools.changes(payload.get("changes"))
            if opened.call and files:
                self.open_calls[opened.key] = replace(opened, call=replace(opened.call, files=files, patch=patch))
        elif kind == "thread_name_updated":
            yield replace(self.session, title=string(payload.get("thread_name")))
        elif kind == "task_complete":
            yield from self._unanswered()
            self.repeats.clear()
            if running := self.left_running | self.processes.running.keys():
                self.state["running"] = sorted(running)
            self.log.settle()

    def _item(self, item: Json) -> Iterator[Event]:
        kind, key = item.get("type"), string(item.get("id"))
        if kind == "UserMessage":
            self.state["items"] = True
            yield from self._message("prompt", item.get("content"), from_item=True)
        elif kind in ("AgentMessage", "Plan"):
            yield from self._message("reply", item.get("content") or item.get("text"), from_item=True)
        elif key and (call := tools.from_item(item)):
            opened = self.open_calls.get(key)
            self.reported.update([key] if opened else self._scripts())
            yield self._new("tool", key, call=call, at=opened.at if opened else self.at)

    def _scripts(self) -> list[str]:
        return [key for key, event in self.open_calls.items() if event.call and event.call.tool == "exec"]

    def _message(self, kind: EventKind, content: object, *, from_item: bool = False) -> Iterator[Event]:
        text = whole = text_of(content)
        if kind == "prompt":
            kind, text = messages.classify(messages.typed_parts(content)) or (kind, "")
            whole = (messages.classify(whole) or (kind, text))[1]  # as the hook, which gets no parts, knows it
            if self.state.get("subagent") or self.state.get("program"):
                kind = "request"
        if not text.strip():
            return
        key = turn_key(self.state.get("turn") or f"{self.session.id}:{self.at}", whole)
        # The same words can be said twice in a turn, and one saying can be both an event and an item.
        count = self.repeats[f"{key}:{from_item}"] = self.repeats.get(f"{key}:{from_item}", 0) + 1
        event = self._new(kind, key if count == 1 else f"{key}:{count}", text=text.strip())
        yield (
            replace(event, headless=True)
            if self.state.get("headless") and kind != "reply" and not event.subagent
            else event
        )

    def _model_item(self, item: Json) -> Iterator[Event]:
        kind, key = item.get("type"), string(item.get("call_id"))
        if kind in _CALLS and key:
            name = "__".join(filter(None, [string(item.get("namespace")), string(item.get("name"))])) or "shell"
            call = tools.requested(name, item.get("arguments") or item.get("input") or item.get("action"))
            self.open_calls[key] = self._new("tool", key, call=call)
        elif kind in _RESULTS and (opened := self.open_calls.pop(key, None)) and opened.call:
            call, process = tools.answered(opened.call, item.get("output"))
            answered, has_item = replace(opened, call=call), bool(self.state.get("items"))
            if polled := process_of(call):
                if polled in self.left_running and polled not in self.processes.running:
                    raise _PollOfEarlierCommand
                yield from self.processes.poll(answered, still_running=bool(process), has_item=has_item)
                return
            if process:
                yield from self.processes.start(process, answered)
            if call.tool == "exec" and has_item:  # a script's calls are items, unless one never ran
                is_news = call.status == "rejected" or (call.status == "failed" and key not in self.reported)
            else:
                is_news = key not in self.reported
            if is_news:
                yield answered
            self.reported.discard(key)
        elif kind == "message" and self.state.get("bare") and item.get("role") in ("user", "assistant"):
            text = text_of(item.get("content"))
            if text.startswith("<environment_context>") and (stated := _STATED_FOLDER.search(text)):
                self._found_folder((stated[1] or stated[2]).strip())
            yield from self._message("prompt" if item["role"] == "user" else "reply", item.get("content"))

    def _unanswered(self) -> Iterator[Event]:
        for key, event in self.open_calls.items():
            if key not in self.reported and not (event.call and only_waits(event.call)):
                yield event
        self.open_calls.clear()
        self.reported.clear()

    def _new(self, kind: EventKind, key: str, text: str = "", call: ToolCall | None = None, at: float = 0) -> Event:
        model = self.state.get("model", "") if kind in ("reply", "tool") else ""
        return Event(self.session, kind, key, at or self.at, text, call, self.state.get("subagent", ""), model)
