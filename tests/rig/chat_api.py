"""The scripted model's side of the OpenAI Chat Completions API, for OpenCode, Pi and gptme."""

import json
import os
from uuid import uuid4

SUBTASK = "Subtask:"  # these hosts do not mark a subagent's requests, so a test begins its assignment with this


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
    if "text" in step:
        return {"role": "assistant", "content": step["text"]}, "stop"
    if _writes_blocks(body):
        name, arguments = _gptme_call(step)
        label = f"{name} {arguments.pop('path', '')}".strip()
        block = json.dumps(arguments) if "mcp" in step else "".join(arguments.values()).rstrip("\n")
        return {"role": "assistant", "content": f"```{label}\n{block}\n```"}, "stop"
    offered = {tool["function"]["name"] for tool in body.get("tools", [])}
    host = _gptme_call if "save" in offered else _opencode_call if "glob" in offered else _pi_call
    name, arguments = host(step)
    call = {"index": 0, "id": step.get("id") or f"call_{uuid4().hex}", "type": "function"}
    call["function"] = {"name": name, "arguments": json.dumps(arguments)}
    return {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"


def _opencode_call(step):
    match step:
        case {"shell": command}:
            return "bash", {"command": command, "description": "A step"}
        case {"read": path}:
            return "read", {"filePath": os.path.abspath(path)}
        case {"write": path, "content": content}:
            return "write", {"filePath": os.path.abspath(path), "content": content}
        case {"edit": path, "old": old, "new": new}:
            return "edit", {"filePath": os.path.abspath(path), "oldString": old, "newString": new}
        case {"mcp": name}:
            return name.replace("/", "_"), step.get("input", {})
    return step["tool"], step["input"]


def _pi_call(step):
    match step:
        case {"shell": command}:
            return "bash", {"command": command}
        case {"read": path}:
            return "read", {"path": path}
        case {"write": path, "content": content}:
            return "write", {"path": path, "content": content}
        case {"edit": path, "old": old, "new": new}:
            return "edit", {"path": path, "edits": [{"oldText": old, "newText": new}]}
        case {"mcp": name}:
            return "mcp__" + name.replace("/", "__"), step.get("input", {})
    return step["tool"], step["input"]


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
