"""The scripted model's side of the OpenAI Responses API, for Codex."""

import json
import re
import shlex
from uuid import uuid4


def purpose(body, headers):
    if "CONTEXT CHECKPOINT COMPACTION" in json.dumps(body["input"][-2:]):
        return "compact"
    if not any(holder.get("tools") for holder in [body, *body["input"]]):
        return "side"
    return "subagent" if "x-openai-subagent" in headers else "main"


def events(step, body):
    if "poll" in step:
        process = int(re.findall(r"running with session ID (\d+)", json.dumps(body))[-1])
        step = {"tool": "write_stdin", "input": {"session_id": process, "chars": "", "yield_time_ms": step["poll"]}}
    response, tokens = {"id": f"resp_{uuid4().hex}"}, step.get("tokens", 100)
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "item": _item(step, code_mode='"name": "exec"' in json.dumps(body))}
    usage = {"input_tokens": tokens, "output_tokens": 10, "total_tokens": tokens + 10}
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


def _item(step, code_mode):
    if "text" in step:
        content = [{"type": "output_text", "text": step["text"]}]
        return {"type": "message", "id": f"msg_{uuid4().hex}", "role": "assistant", "content": content}
    namespace, name, arguments = _tool_call(step)
    if code_mode and "tool" not in step:  # there the model reaches its tools through a script
        function = "__".join(filter(None, [namespace, name]))
        namespace, name, arguments = None, "exec", f"text(await tools.{function}({json.dumps(arguments)}));"
    item = {"call_id": f"call_{uuid4().hex}", "name": name} | ({"namespace": namespace} if namespace else {})
    if isinstance(arguments, str):
        return item | {"type": "custom_tool_call", "input": arguments}
    return item | {"type": "function_call", "arguments": json.dumps(arguments)}


def _tool_call(step):
    match step:
        case {"shell": command}:
            return None, "exec_command", {"cmd": command}
        case {"read": path}:
            return None, "exec_command", {"cmd": shlex.join(["cat", path])}
        case {"write": path, "content": content}:
            return _patch(f"*** Add File: {path}", *_marked("+", content))
        case {"edit": path, "old": old, "new": new}:
            return _patch(f"*** Update File: {path}", "@@", *_marked("-", old), *_marked("+", new))
        case {"mcp": name}:
            server, tool = name.split("/")
            return f"mcp__{server}", tool, step.get("input", {})
    return step.get("namespace"), step["tool"], step["input"]


def _patch(*lines):
    return None, "apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def _marked(sign, text):
    return [sign + line for line in text.splitlines()]
