"""Claude Code's hook payloads."""

from collections.abc import Mapping
from dataclasses import replace

from hardwon.agents import claude_style
from hardwon.agents.base import Advice, HookCall
from hardwon.agents.claude_code import NAME, messages, tools
from hardwon.agents.claude_style import Dialect, Said
from hardwon.agents.fields import mapping, string
from hardwon.core.model import Json, ToolCall

CONTEXT_LIMIT = 10_000
REPLACES_OUTPUT = True
_ATTENDED = ("default", "manual", "acceptEdits", "plan")  # in the other modes, nobody may be there to answer
_PREVIEW = 2300  # bytes that the model sees of an output that the client has saved to a file


def parse(payload: Json, environ: Mapping[str, str], now: float) -> HookCall | None:
    call = _DIALECT.parse(payload, environ, now)
    if call and call.moment == "before_tool":
        return replace(call, asks=payload.get("permission_mode", "default") in _ATTENDED)
    if not call or call.moment != "after_tool":
        return call
    result = call.original or {}  # a failed call has none, and the client would ignore a replacement
    saved = string(result.get("persistedOutputPath"))
    replaceable = "stdout" in result and not result.get("isImage")
    return replace(call, saved_output=saved, shown=_PREVIEW if saved else 0, replaceable=replaceable)


def render(call: HookCall, advice: Advice) -> str:
    changes: Json = {}
    if advice.command and call.moment == "before_tool":  # with no decision, so the user's rules judge the new command
        changes["updatedInput"] = {**(call.original or {}), "command": advice.command}
    elif advice.output is not None and call.replaceable and call.moment == "after_tool":
        # With the saved file still named, the client would show only a preview of the digest.
        rest = {key: value for key, value in (call.original or {}).items() if not key.startswith("persistedOutput")}
        changes["updatedToolOutput"] = rest | {"stdout": advice.output, "stderr": ""}
    return claude_style.render(call, advice, changes)


def _prompt(payload: Json, environ: Mapping[str, str], now: float) -> Said | None:
    if not (message := messages.classify(string(payload.get("prompt")))):
        return None
    headless = messages.is_headless(entrypoint := environ.get("CLAUDE_CODE_ENTRYPOINT"))
    return Said("request" if messages.is_program(entrypoint) else message[0], message[1], headless)


def _tool_call(payload: Json) -> ToolCall:
    name, arguments = string(payload.get("tool_name")), mapping(payload.get("tool_input"))
    if payload["hook_event_name"] == "PreToolUse":
        return tools.tool_call(name, arguments)
    if payload["hook_event_name"] == "PostToolUseFailure":
        return tools.tool_call(name, arguments, string(payload.get("error")), "failed")
    response = payload.get("tool_response")
    return tools.tool_call(name, arguments, tools.response_text(name, response), "ok", response)


_DIALECT = Dialect(NAME, _prompt, _tool_call, turn_id="prompt_id", call_id="tool_use_id", folder="CLAUDE_PROJECT_DIR")
