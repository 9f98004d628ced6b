"""Tools that run a command line without being the host's shell tool: Monitor, and the terminals of MCP servers."""

import re
import shlex
from dataclasses import replace

from hardwon.core.model import ToolCall

_KEYS = ("command", "cmd", "commandLine", "command_line", "commands")
_KEYS_OF_A_TERMINAL = ("script", "code", "input", "text", "keys", "chars")
_TERMINAL = re.compile(r"shell|bash|terminal|tmux|process|stdin", re.IGNORECASE)
_RUNS_NOTHING = re.compile(r"(?i)(?<![a-z])(?:explain|check|validate|search|lint|describe|suggest|parse|save|hardwon)")


def as_shell(call: ToolCall) -> ToolCall:
    """Any other call is returned as it is."""
    if call.action != "other":
        return call
    keys = _KEYS + _KEYS_OF_A_TERMINAL * bool(_TERMINAL.search(call.tool))
    key = next((key for key in keys if call.input.get(key)), "")
    if not key or _RUNS_NOTHING.search(call.tool.rpartition("__")[2]) or "hardwon" in call.tool:
        return call
    given, more = call.input[key], call.input.get("args")
    if isinstance(given, list):
        given = ("\n".join if key == "commands" else shlex.join)(map(str, given))
    if not isinstance(given, str):
        return call
    command = f"{given} {shlex.join(map(str, more))}" if isinstance(more, list) else given
    # Such a tool succeeds whatever its command does, and Monitor as soon as that has started.
    status = "unknown" if call.status == "ok" else call.status
    rest = {**call.input, "run_in_background": True} if call.tool == "Monitor" else call.input
    return replace(call, action="shell", subject=command, input=rest, status=status)
