"""The hook protocol that Claude Code defined and others adopted. A `Dialect` says how one of them departs from it."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from hardwon.agents.base import Advice, HookCall, Moment
from hardwon.agents.fields import mapping, string, text_of
from hardwon.core.model import Event, EventKind, Json, SessionRef, Status, ToolCall, digest

if TYPE_CHECKING:
    from hardwon.agents.journal import Format, Journal
    from hardwon.agents.toolbox import Toolbox

MOMENTS: dict[str, Moment] = {
    "SessionStart": "session_start",
    "SubagentStart": "subagent_start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "PostToolUseFailure": "after_tool",
    "Stop": "turn_end",
    "SubagentStop": "turn_end",
    "SessionEnd": "session_end",
}
_STATUSES: dict[str, Status] = {"PostToolUse": "ok", "PostToolUseFailure": "failed"}
_IN_SHELL = "CLAUDE_CODE_EXECPATH CODEX_THREAD_ID GEMINI_CLI OPENCODE CURSOR_AGENT COPILOT_AGENT_SESSION_ID QWEN_CODE"


def moments(names: str, compaction: str = "") -> dict[str, Moment]:
    """For a host that has only these events. `compaction` is the one that announces a new context."""
    return {name: MOMENTS[name] for name in names.split()} | ({compaction: "session_start"} if compaction else {})


class Said(NamedTuple):
    kind: EventKind
    text: str
    headless: bool = False


class Dialect(NamedTuple):
    agent: str
    prompt: Callable[[Json, Mapping[str, str], float], Said | None]  # with the arguments of `parse`
    tool_call: Callable[[Json], ToolCall]
    moments: Mapping[str, Moment] = MOMENTS
    turn_id: str = ""  # the fields that have these ids, where the log has the same
    call_id: str = ""
    folder: str = ""  # the variable that names the session's folder, where `cwd` follows the agent's `cd`
    any_model: bool = False  # so a call's id may be a mere counter
    deaf: tuple[str, ...] = ()  # the events at which it drops our text
    takes_notice: bool = True
    resumes_whole: bool = True  # a resumed session still has what we told it
    reply_in_log: bool = False  # the hook is not told the turn's last reply
    runs_claudes: bool = False  # it may report an event to Claude Code's hooks as well as to its own

    def parse(self, payload: Json, environ: Mapping[str, str], now: float) -> HookCall | None:
        name, log = string(payload.get("hook_event_name")), string(payload.get("transcript_path"))
        cwd = string(payload.get("cwd"))
        session = SessionRef(self.agent, string(payload.get("session_id")), environ.get(self.folder) or cwd)
        if name not in self.moments or not session.id:
            return None
        moment, subagent, model = self.moments[name], string(payload.get("agent_id")), string(payload.get("model"))
        turn, key = string(payload.get(self.turn_id)), string(payload.get(self.call_id))
        if self.any_model:
            from hardwon.agents.keys import call_key

            key = call_key(key)
        call = self.tool_call(payload) if moment in ("before_tool", "after_tool") else None
        event = None
        if moment == "prompt" and (said := self.prompt(payload, environ, now)):
            # Only a headless run is judged by the shell that it came from: an editor may inherit these.
            is_sent = said.headless and any(map(environ.get, _IN_SHELL.split()))
            kind, text = "request" if subagent or is_sent else said.kind, said.text
            event = Event(session, kind, turn_key(turn, text), now, text, subagent=subagent, headless=said.headless)
        elif moment == "after_tool":
            event = Event(session, "tool", key, now, "", call, subagent, model)
        elif moment == "turn_end":
            if name == "SubagentStop":
                if not payload.get("agent_type"):  # the host's own summariser, whose text holds our injections
                    return None
                log = string(payload.get("agent_transcript_path"))
            if text := string(payload.get("last_assistant_message")):
                event = Event(session, "reply", turn_key(turn, text), now, text, None, subagent, model)
            elif self.reply_in_log and not subagent and (last := logged(self.agent, log).last):
                event = replace(last, session=session) if last.kind == "reply" else None
        source = "compact" if name.endswith("Compact") else payload.get("source")
        is_new = source not in ("resume", "fork") or not self.resumes_whole
        notes_follow = "PreToolUse" in self.deaf or "BeforeTool" in self.deaf  # so they come with the result
        return HookCall(
            moment,
            name,
            session,
            events=(event,) if event else (),
            pending=call if moment == "before_tool" or notes_follow else None,
            subagent=subagent,
            fresh_context=moment == "session_start" and is_new,
            compacted=moment == "session_start" and source == "compact",
            original=mapping(payload.get("tool_input" if moment == "before_tool" else "tool_response")),
            log=log,
            pending_key=key,
            takes_context=name not in self.deaf,
            takes_notice=self.takes_notice,
            identity=repr([name, payload.get("timestamp"), call and call.subject]) if self.runs_claudes else "",
            cwd=cwd,
            finishes=moment == "turn_end" and name != "SubagentStop",
            is_sent_back=bool(payload.get("stop_hook_active")),
        )


def plain_prompt(payload: Json, environ: Mapping[str, str], now: float) -> Said | None:
    from hardwon.agents import wrappers  # a tool's hook need not load it

    message = wrappers.typed(text_of(payload.get("prompt")))
    return Said(*message) if message else None


def described_call(tools: "Toolbox", payload: Json, output: str) -> ToolCall:
    status = _STATUSES.get(payload["hook_event_name"], "unknown")
    return tools.call(string(payload.get("tool_name")), payload.get("tool_input"), output, status)


def logged(agent: str, log: str) -> "Journal":
    """The end of the session's log. A tool's hook need not load the reader."""
    format: Format = import_module(f"hardwon.agents.{agent}.log").FORMAT
    return format.ending(log)


def turn_key(turn: str, text: str) -> str:
    """A key for a message, which has no id that hooks and the log share, from the id of its turn."""
    return f"{turn}:{digest(text.strip())}" if turn else ""


def render(call: HookCall, advice: Advice, changes: Json | None = None) -> str:
    """`changes` are the host's own keys for a rewritten command or a replaced result."""
    specific = dict(changes or {})
    if advice.deny and call.moment == "before_tool":
        specific = {"permissionDecision": "deny", "permissionDecisionReason": advice.deny}
    elif advice.ask and call.asks:
        specific = {"permissionDecision": "ask", "permissionDecisionReason": advice.ask}
    elif advice.context and call.takes_context and call.moment not in ("turn_end", "session_end"):
        # At the end of a turn, it would force another.
        specific["additionalContext"] = advice.context
    answer: Json = {"hookSpecificOutput": {"hookEventName": call.name, **specific}} if specific else {}
    if advice.send_back and call.finishes:
        answer |= {"decision": "block", "reason": advice.send_back}
    if advice.notice:
        answer["systemMessage"] = advice.notice
    return json.dumps(answer) if answer else ""
