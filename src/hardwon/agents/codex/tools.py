"""Codex's tools, in Hardwon's terms. A call is described by the model's request, a finished item or a hook."""

import json
import re
import shlex
from dataclasses import replace
from typing import Any

from hardwon.agents import patches
from hardwon.agents.fields import embedded, integer, mapping, string, subject_of, text_of
from hardwon.core.model import Json, Status, ToolCall

_SHELL_TOOLS = ("exec_command", "shell_command", "shell", "local_shell", "container.exec", "Bash")
_HEADER_START = ("Exit code: ", "Chunk ID: ", "Command: ", "Wall time", "Script ")
_HEADER_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.MULTILINE)
_HEADER_PROCESS = re.compile(r"^(?:Process running with session|Script running with cell) ID (\d+)$", re.MULTILINE)
_TOOL_FAILURE = re.compile(
    r"(?:apply_patch verification|exec_command|write_stdin|collab spawn) failed|failed to parse "
    r"|execution error|failed in sandbox|unsupported call"
)
_REFUSAL = re.compile(
    r"(?:Script error:\s*)?(?:\w+ blocked by PreToolUse hook|(?:exec command|patch) rejected by user)"
)
_STRING = r'("(?:[^"\\]|\\.)*+")'
_SCRIPT_COMMAND = re.compile(r"""\bcmd["']?\s*:\s*""" + _STRING)
_SCRIPT_PATCH = re.compile(r'(?="\*\*\* Begin Patch)' + _STRING)


def requested(name: str, arguments: Any) -> ToolCall:
    """A call before its result. `arguments` is an object, a string of JSON or a free-form tool's text."""
    fields = embedded(arguments)
    if name == "apply_patch":
        return _edit(name, string(fields.get("input") or fields.get("command")) or string(arguments))
    if name == "exec" and isinstance(arguments, str):
        return _script(arguments)
    if name not in _SHELL_TOOLS:
        return ToolCall(name, "other", subject_of(fields), fields or {"input": string(arguments)})
    command = _command(fields.get("cmd") or fields.get("command"))
    if command.startswith("apply_patch") and "*** Begin Patch" in command:
        return _edit(name, command)
    return ToolCall(
        name, "shell", command, {key: fields[key] for key in ("workdir", "sandbox_permissions") if key in fields}
    )


def answered(call: ToolCall, result: Any) -> tuple[ToolCall, str]:
    """The call with its result, and the id of the process that it left running, if it did."""
    output, exit_code, header = text_of(mapping(result).get("content", result)), None, ""
    if output.startswith('{"output"') and "metadata" in (wrapped := embedded(output)):
        output, exit_code = string(wrapped.get("output")), integer(mapping(wrapped["metadata"]).get("exit_code"))
    elif output.startswith(_HEADER_START) and "\nOutput:" in output:
        header, _, output = output.partition("\nOutput:")
        output = output.lstrip("\n") if header.startswith("Script") else output.removeprefix("\n")
        if found := _HEADER_EXIT_CODE.search(header):
            exit_code = int(found[1])
    running = _HEADER_PROCESS.search(header)
    status: Status = "unknown" if running or (call.action == "shell" and exit_code is None) else "ok"
    if exit_code is None and _REFUSAL.match(output):
        status = "rejected"
    elif exit_code or header.startswith("Script failed") or (exit_code is None and _TOOL_FAILURE.match(output)):
        status = "failed"
    return replace(call, output=output, status=status, exit_code=exit_code), running[1] if running else ""


def from_item(item: Json) -> ToolCall | None:
    kind = item.get("type")
    status: Status = "ok" if item.get("status", "completed") == "completed" else "failed"
    if item.get("status") == "declined":
        status = "rejected"
    if kind == "CommandExecution":
        exit_code, output = integer(item.get("exit_code")), string(item.get("aggregated_output"))
        status = "failed" if exit_code else status
        return ToolCall("exec_command", "shell", _command(item.get("command")), {}, (), "", output, status, exit_code)
    if kind == "FileChange":
        files, patch = changes(item.get("changes"))
        output = string(item.get("stdout")) + string(item.get("stderr"))
        return ToolCall("apply_patch", "edit", " ".join(files), {}, files, patch, output, status)
    if kind == "McpToolCall":
        arguments = embedded(item.get("arguments"))
        output = text_of(mapping(item.get("result")).get("content")) or string(
            mapping(item.get("error")).get("message")
        )
        name = f"mcp__{item.get('server')}__{item.get('tool')}"
        return ToolCall(name, "other", subject_of(arguments), arguments, (), "", output, status)
    return None


def changes(changed: Any) -> tuple[tuple[str, ...], str]:
    files, patch = [], ""
    for path, value in mapping(changed).items():
        change = mapping(value)
        files += [path, *filter(None, [string(change.get("move_path"))])]
        sign = "-" if change.get("type") == "delete" else "+"
        body = string(change.get("unified_diff")) or "@@\n" + patches.signed(sign, string(change.get("content")))
        patch += f"+++ {files[-1]}\n{body}"
    return tuple(files), patch


def _edit(name: str, envelope: str) -> ToolCall:
    files, patch = patches.from_envelope(envelope)
    return ToolCall(name, "edit", " ".join(files), {}, files, patch)


def _command(command: Any) -> str:
    if not isinstance(command, list):
        return string(command)
    words = [string(word) for word in command]
    return words[-1] if len(words) >= 3 and words[-2].lower() in ("-c", "-lc", "-command") else shlex.join(words)


def _script(source: str) -> ToolCall:
    """Code mode: the real calls are inside JavaScript."""
    if envelopes := _literals(_SCRIPT_PATCH, source):
        return _edit("exec", "\n".join(envelopes))
    if commands := _literals(_SCRIPT_COMMAND, source):
        return ToolCall("exec", "shell", "\n".join(commands))
    return ToolCall("exec", "other", source, {"input": source})


def _literals(pattern: re.Pattern[str], source: str) -> list[str]:
    found = []
    for literal in pattern.findall(source):
        try:
            found.append(json.loads(literal, strict=False))
        except ValueError:  # JavaScript has escapes that JSON lacks
            found.append(literal[1:-1])
    return found
