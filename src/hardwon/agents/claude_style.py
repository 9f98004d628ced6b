"""The hook protocol that Claude Code defined and Codex adopted."""

import json
from collections.abc import Callable, Mapping

from hardwon.agents.base import Advice, HookCall, Moment
from hardwon.agents.fields import mapping, string
from hardwon.core.model import Event, Json, SessionRef, ToolCall, digest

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


def parse(
    payload: Json,
    session: SessionRef,
    now: float,
    *,
    turn: str,
    prompt: Callable[[str], Event | None],
    tool_call: Callable[[], ToolCall],
) -> HookCall | None:
    name = string(payload.get("hook_event_name"))
    if name not in MOMENTS or not session.id:
        return None
    moment, subagent, model = MOMENTS[name], string(payload.get("agent_id")), string(payload.get("model"))
    event, log = None, string(payload.get("transcript_path"))
    if moment == "prompt":
        event = prompt(string(payload.get("prompt")))
    elif moment == "after_tool":
        event = Event(session, "tool", string(payload.get("tool_use_id")), now, "", tool_call(), subagent, model)
    elif moment == "turn_end":
        if name == "SubagentStop":
            if not payload.get("agent_type"):  # the host's own summariser, whose text holds our injections
                return None
            log = string(payload.get("agent_transcript_path"))
        if text := string(payload.get("last_assistant_message")):
            event = Event(session, "reply", turn_key(turn, text), now, text, None, subagent, model)
    return HookCall(
        moment,
        name,
        session,
        events=(event,) if event else (),
        pending=tool_call() if moment == "before_tool" else None,
        subagent=subagent,
        fresh_context=moment == "session_start" and payload.get("source") not in ("resume", "fork"),
        compacted=moment == "session_start" and payload.get("source") == "compact",
        original=mapping(payload.get("tool_input" if moment == "before_tool" else "tool_response")),
        log=log,
        pending_key=string(payload.get("tool_use_id")),
        cwd=string(payload.get("cwd")),
        finishes=name == "Stop",
        is_sent_back=bool(payload.get("stop_hook_active")),
    )


def in_agents_shell(environ: Mapping[str, str]) -> bool:
    """Whether an agent's command started the host. Only a headless run is judged so: an editor may inherit these."""
    return any(map(environ.get, ("CLAUDE_CODE_EXECPATH", "CODEX_THREAD_ID", "GEMINI_CLI", "OPENCODE", "CURSOR_AGENT")))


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
    elif advice.context and call.moment not in ("turn_end", "session_end"):  # there it would force another turn
        specific["additionalContext"] = advice.context
    answer: Json = {"hookSpecificOutput": {"hookEventName": call.name, **specific}} if specific else {}
    if advice.send_back and call.finishes:
        answer |= {"decision": "block", "reason": advice.send_back}
    if advice.notice:
        answer["systemMessage"] = advice.notice
    return json.dumps(answer) if answer else ""
