"""Claude Code's session logs: `projects/<folder>/<session>.jsonl`, and subagents' files beside them."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from hardwon.agents import paths
from hardwon.agents.claude_code import NAME, config_folder, messages, tools
from hardwon.agents.claude_style import turn_key
from hardwon.agents.fields import mapping, mappings, string, text_of, timestamp, user_home
from hardwon.agents.logfile import LogFile
from hardwon.agents.qwen import log as qwen_log
from hardwon.core.model import Event, Json, SessionRef, Status

_TITLE_FIELDS = {"ai-title": "aiTitle", "custom-title": "customTitle"}
_MACHINE_FLAGS = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
_BOOKKEEPING = ("file-history-snapshot", "summary")


def locations(environ: Mapping[str, str]) -> list[Path]:
    """Some versions kept them under the XDG folder. A folder that the user names is the only one."""
    home = user_home(environ)
    shared = Path(environ.get("XDG_CONFIG_HOME") or home / ".config")
    folders = [config_folder(environ)] if environ.get("CLAUDE_CONFIG_DIR") else [home / ".claude", shared / "claude"]
    return paths.files_under([folder / "projects" for folder in folders], "*.jsonl")


def recognises(log: LogFile) -> bool:
    return not qwen_log.recognises(log) and any(
        ("sessionId" in row and isinstance(row.get("type"), str) and "projectHash" not in row)
        or (row.get("type") in _BOOKKEEPING and ("snapshot" in row or "leafUuid" in row))
        for row in log.head
    )


def read(log: LogFile) -> Iterator[Event | SessionRef]:
    return _Reader(log).read()


class _OpenCall(NamedTuple):
    name: str
    arguments: Json
    at: float
    subagent: str
    model: str
    folder: str


class _Reader:
    def __init__(self, log: LogFile) -> None:
        self.log = log
        state = log.state
        self.session = SessionRef(NAME, state.get("session", ""), state.get("folder", ""), state.get("branch", ""))
        self.open_calls: dict[str, _OpenCall] = {}
        self.abandoned: set[str] = set()  # open at a later prompt, as after a crash: the cursor does not wait for them
        self.queue: list[str] = []
        self.absorbed: list[Event] = []  # typed mid-turn, and perhaps about to appear again as an attachment
        self.attached: list[str] = []

    def read(self) -> Iterator[Event | SessionRef]:
        for row in self.log.records():
            kind = row.get("type")
            if kind in ("user", "assistant", "attachment"):
                self._follow_session(row)
                if kind == "user":
                    yield from self._user(row)
                elif kind == "assistant":
                    yield from self._assistant(row)
                else:
                    yield from self._attachment(row)
                if kind == "assistant" and not self.queue and self.open_calls.keys() <= self.abandoned:
                    self.log.settle()
            elif kind == "queue-operation":
                self._follow_queue(row)
            elif isinstance(kind, str) and kind in _TITLE_FIELDS and self.session.id:
                title = string(row.get(_TITLE_FIELDS[kind]))
                yield SessionRef(NAME, self.session.id, self.session.folder, title=title)
        yield from self.absorbed
        yield from self._unanswered()
        if self.session.id:
            yield self.session

    def _follow_session(self, row: Json) -> None:
        old = self.session
        session = string(row.get("sessionId")) or old.id or self.log.path.stem
        branch = string(row.get("gitBranch")) or old.branch
        if session != old.id or branch != old.branch or not old.folder:
            folder = (old.folder if session == old.id else "") or string(row.get("cwd")) or old.folder
            self.session = SessionRef(NAME, session, folder, branch)
            self.log.state.update(session=session, folder=folder, branch=branch)

    def _user(self, row: Json) -> Iterator[Event]:
        content = mapping(row.get("message")).get("content")
        for block in mappings(content):
            if block.get("type") == "tool_result":
                yield from self._result(row, block)
        if not (message := messages.classify(text_of(content))):
            return
        kind, text = message
        if any(row.get(flag) for flag in _MACHINE_FLAGS) or row.get("promptSource") == "system" or not _human(row):
            key = turn_key(string(row.get("promptId")), text)
            if key and key not in self.log.state.get("taken", {}):  # the hook was not told whose it is
                self.log.untyped.append((self.session, key))
            return
        if "planContent" in row or messages.is_program(row.get("entrypoint")):
            kind = "request"
        subagent = _subagent(row)
        if not subagent:
            self.queue.clear()
            self.attached.clear()
            yield from self._unanswered()
            self.abandoned = set(self.open_calls)
        key, at = self._prompt_key(row, text), timestamp(row.get("timestamp"))
        headless = not subagent and messages.is_headless(row.get("entrypoint"))
        yield Event(self.session, "request" if subagent else kind, key, at, text, subagent=subagent, headless=headless)

    def _prompt_key(self, row: Json, text: str) -> str:
        """The key that the hook used, unless another row of this turn has said the same words and taken it."""
        turn, own = string(row.get("promptId")), _row_key(row, text)
        if not turn:
            return own
        key, state = turn_key(turn, text), self.log.state
        taken = state.get("taken", {}) if state.get("turn") == turn else {}
        state.update(turn=turn, taken={key: own} | taken)
        return key if state["taken"][key] == own else own

    def _assistant(self, row: Json) -> Iterator[Event]:
        message = mapping(row.get("message"))
        model = string(message.get("model"))
        yield from self.absorbed
        self.absorbed = []
        if model == "<synthetic>" or row.get("isApiErrorMessage"):
            return
        at, subagent = timestamp(row.get("timestamp")), _subagent(row)
        if text := text_of(message.get("content")).strip():
            yield Event(self.session, "reply", _row_key(row, text), at, text, None, subagent, model)
        for index, block in enumerate(mappings(message.get("content"))):
            if block.get("type") == "tool_use":
                key = string(block.get("id")) or _row_key(row, "") + f":{index}"
                self.open_calls[key] = _OpenCall(
                    string(block.get("name")), mapping(block.get("input")), at, subagent, model, string(row.get("cwd"))
                )

    def _result(self, row: Json, block: Json) -> Iterator[Event]:
        key = string(block.get("tool_use_id"))
        if not (opened := self.open_calls.pop(key, None)):
            return
        output = text_of(block.get("content"))
        status: Status = "ok"
        if block.get("is_error"):
            refused = row.get("toolDenialKind") or messages.is_rejection(output) or output.startswith("PreToolUse:")
            status = "rejected" if refused else "failed"
        call = tools.tool_call(opened.name, opened.arguments, output, status, row.get("toolUseResult"))
        yield Event(self.session, "tool", key, opened.at, "", call, opened.subagent, opened.model, folder=opened.folder)
        if status == "rejected" and (note := messages.rejection_note(output)):
            yield Event(self.session, "prompt", key + ":note", timestamp(row.get("timestamp")), note, rejects=key)

    def _unanswered(self) -> Iterator[Event]:
        for key, opened in self.open_calls.items():
            if key in self.abandoned:
                continue
            call = tools.tool_call(opened.name, opened.arguments)
            yield Event(
                self.session, "tool", key, opened.at, "", call, opened.subagent, opened.model, folder=opened.folder
            )

    def _attachment(self, row: Json) -> Iterator[Event]:
        queued = mapping(row.get("attachment"))
        if queued.get("type") != "queued_command" or queued.get("commandMode", "prompt") != "prompt":
            return
        if _subagent(row) or queued.get("isMeta") or not _human(queued):
            return
        if message := messages.classify(text_of(queued.get("prompt"))):
            kind, text = message
            kind = "request" if messages.is_headless(row.get("entrypoint")) else kind
            if twin := next((event for event in self.absorbed if event.text == text), None):
                self.absorbed.remove(twin)
                yield twin
            else:
                self.attached.append(text)
                yield Event(self.session, kind, _row_key(row, text), timestamp(row.get("timestamp")), text)

    def _follow_queue(self, row: Json) -> None:
        operation, text = row.get("operation"), text_of(row.get("content"))
        if operation == "enqueue":
            self.queue.append(text)
            return
        if operation == "popAll":
            self.queue.clear()
        elif text in self.queue:
            self.queue.remove(text)
        elif self.queue and not text:
            text = self.queue.pop(0)
        if row.get("reason") != "absorbed_mid_turn" or not (message := messages.classify(text)):
            return
        kind, text = message
        if text in self.attached:
            self.attached.remove(text)
        elif self.session.id:
            self.absorbed.append(Event(self.session, kind, _row_key(row, text), timestamp(row.get("timestamp")), text))


def _human(row: Json) -> bool:
    return bool(mapping(row.get("origin")).get("kind", "human") == "human")


def _subagent(row: Json) -> str:
    return (string(row.get("agentId")) or "subagent") if row.get("isSidechain") else ""


def _row_key(row: Json, text: str) -> str:
    """A fork copies rows with their `uuid`, so this key makes the copies collapse."""
    return string(row.get("uuid")) or turn_key(f"{row.get('sessionId')}:{row.get('timestamp')}", text)
