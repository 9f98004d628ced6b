"""The scripted model's side of the Chat Completions API, for every client but Claude Code, Codex and Gemini."""

import json
import os
from collections import namedtuple
from uuid import uuid4

SUBTASK = "Subtask:"  # these hosts do not mark a subagent's requests, so a test begins its assignment with this

# `label` names the other arguments that a command must have.
Host = namedtuple("Host", "shell read write edit path content old mcp label", defaults=[""])
# Each is known by a tool that none before it has: Copilot CLI, Qwen Code, Kimi Code, Droid, Cline, OpenCode and Pi.
_HOSTS = {
    "view": Host("bash", "view", "create", "edit", "path", "file_text", "old_str", "{}-{}", "description"),
    "read_file": Host(
        "run_shell_command", "read_file", "write_file", "edit", "file_path", "content", "old_string", "mcp__{}__{}"
    ),
    "Bash": Host("Bash", "Read", "Write", "Edit", "path", "content", "old_string", "mcp__{}__{}"),
    "Execute": Host(
        "Execute",
        "Read",
        "Create",
        "Edit",
        "file_path",
        "content",
        "old_str",
        "{}___{}",
        "summary riskLevel riskLevelReason",
    ),
    "run_commands": Host("run_commands", "read_files", "editor", "editor", "path", "new_text", "old_text", "{}__{}"),
    "glob": Host("bash", "read", "write", "edit", "filePath", "content", "oldString", "{}_{}", "description"),
    "bash": Host("bash", "read", "write", "edit", "path", "content", "oldText", "mcp__{}__{}"),
}


def purpose(body, headers):
    messages = body["messages"]
    if not body.get("tools") and not _writes_blocks(body):
        return "compact" if "summariz" in json.dumps(messages[0]) and "title" not in json.dumps(messages[0]) else "side"
    assigned = any(SUBTASK in json.dumps(message) for message in messages if message["role"] == "user")
    return "subagent" if assigned else "main"


def events(step, body):
    message, reason = _message(step, body)
    start = {"type": "chunk", "id": f"chatcmpl-{uuid4().hex}", "created": 0, "model": body["model"]}
    yield {**start, "choices": [{"index": 0, "delta": message, "finish_reason": None}]}
    yield {**start, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": _usage(step)}


def whole(step, body):
    """The answer to a request that asks for no stream."""
    message, reason = _message(step, body)
    choice = {"index": 0, "message": message, "finish_reason": reason}
    return {"id": f"chatcmpl-{uuid4().hex}", "model": body["model"], "choices": [choice], "usage": _usage(step)}


def _usage(step):
    tokens = step.get("tokens", 100)
    return {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}


def _writes_blocks(body):
    """gptme's default is to have calls written as fenced blocks."""
    return not body.get("tools") and "```shell" in json.dumps(body["messages"][0])


def _message(step, body):
    if set(step) <= {"text", "tokens"}:
        return {"role": "assistant", "content": step["text"]}, "stop"
    if _writes_blocks(body):
        name, arguments = _gptme_call(step)
        label = f"{name} {arguments.pop('path', '')}".strip()
        block = json.dumps(arguments) if "mcp" in step else "".join(arguments.values()).rstrip("\n")
        return {"role": "assistant", "content": f"```{label}\n{block}\n```"}, "stop"
    offered = {tool["function"]["name"] for tool in body.get("tools", [])}
    name, arguments = _gptme_call(step) if "save" in offered else _call(step, offered)
    call = {"index": 0, "id": step.get("id") or f"call_{uuid4().hex}", "type": "function"}
    call["function"] = {"name": name, "arguments": json.dumps(arguments)}
    return {"role": "assistant", "content": step.get("text"), "tool_calls": [call]}, "tool_calls"


def _call(step, offered):
    if "tool" in step:
        return step["tool"], step["input"]
    host = next(host for mark, host in _HOSTS.items() if mark in offered)
    path = step.get("read") or step.get("write") or step.get("edit") or ""
    path = path if host.old == "oldText" else os.path.abspath(path)  # Pi's tests cover relative paths
    match step:
        case {"shell": command} if host.shell == "run_commands":
            return host.shell, {"commands": [command]}
        case {"shell": command}:
            return host.shell, {"command": command, **dict.fromkeys(host.label.split(), "low")}
        case {"read": _} if host.read == "read_files":
            return host.read, {"files": [{"path": path}]}
        case {"read": _}:
            return host.read, {host.path: path}
        case {"write": _, "content": content}:
            return host.write, {host.path: path, host.content: content}
        case {"edit": _, "old": old, "new": new}:
            change = {host.old: old, host.old.replace("old", "new"): new}
            return host.edit, {host.path: path, **({"edits": [change]} if host.old == "oldText" else change)}
    return host.mcp.format(*step["mcp"].split("/")), step.get("input", {})


def _gptme_call(step):
    match step:
        case {"shell": command}:
            return "shell", {"command": command}
        case {"read": path}:
            return "read", {"path": path}
        case {"write": path, "content": content}:
            return "save", {"path": path, "content": content}
        case {"edit": path, "old": old, "new": new}:
            return "patch", {"path": path, "patch": f"<<<<<<< ORIGINAL\n{old}\n=======\n{new}\n>>>>>>> UPDATED"}
        case {"mcp": name}:
            return name.replace("/", "."), dict(step.get("input", {}))
    return step["tool"], dict(step["input"])
