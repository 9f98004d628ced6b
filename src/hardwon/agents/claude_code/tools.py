"""Claude Code's tools, in Hardwon's terms."""

import hashlib
import re
from typing import Any

from hardwon.agents import patches
from hardwon.agents.fields import mapping, mappings, string, subject_of, text_of
from hardwon.core.model import Json, Status, ToolCall

_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\n?")
_UNFINISHED = {"backgroundTaskId": "run_in_background", "timedOutAfterMs": "interrupted", "interrupted": "interrupted"}
_EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")


def tool_call(name: str, arguments: Json, output: str = "", status: Status = "unknown", result: Any = None) -> ToolCall:
    """`result` is the hook's `tool_response`, which the log keeps as `toolUseResult`."""
    path = string(arguments.get("file_path") or arguments.get("notebook_path"))
    if name in ("Bash", "PowerShell"):
        exit_code = None
        if status == "failed" and (header := _EXIT_CODE.match(output)):
            exit_code, output = int(header[1]), output[header.end() :]
        rest = {key: value for key, value in arguments.items() if key != "command"}
        # The user or a time limit can put a command in the background, and it is then reported as a success.
        rest |= {flag: True for key, flag in _UNFINISHED.items() if mapping(result).get(key)}
        return ToolCall(name, "shell", string(arguments.get("command")), rest, (), "", output, status, exit_code)
    if name in _EDIT_TOOLS and path:
        patch = _patch(path, arguments, mapping(result))
        return ToolCall(name, "edit", path, _created(mapping(result)), (path,), patch, output, status)
    if name == "Read" and path:
        return ToolCall(name, "read", path, arguments, (path,), "", output, status)
    return ToolCall(
        name,
        "search" if name in ("Grep", "Glob", "LS") else "other",
        subject_of(arguments),
        arguments,
        (),
        "",
        output,
        status,
    )


def response_text(name: str, response: Any) -> str:
    """What the model saw of a hook's `tool_response`, as nearly as the payload tells."""
    if not isinstance(response, dict):
        return text_of(response)
    if "stdout" in response:
        return "\n".join(part for part in (string(response["stdout"]), string(response.get("stderr"))) if part)
    if name in _EDIT_TOOLS:
        return ""
    content = mapping(response.get("file")).get("content") or response.get("content") or response.get("result")
    return text_of(content or response.get("filenames") or response.get("output"))


def _created(result: Json) -> Json:
    """Only of a new file does a log show the exact bytes. A patch keeps neither its line ends nor its secrets."""
    if result.get("type") != "create" or not isinstance(content := result.get("content"), str):
        return {}
    return {"sha256": hashlib.sha256(content.encode("utf-8", "replace")).hexdigest()}


def _patch(path: str, arguments: Json, result: Json) -> str:
    if hunks := mappings(result.get("structuredPatch")):
        return f"+++ {path}\n" + "".join(
            f"@@ -{hunk.get('oldStart')},{hunk.get('oldLines')} +{hunk.get('newStart')},{hunk.get('newLines')} @@\n"
            f"{text_of(hunk.get('lines'))}\n"
            for hunk in hunks
        )
    pairs = [
        (
            string(edit.get("old_string")),
            string(edit.get("new_string") or edit.get("content") or edit.get("new_source")),
        )
        for edit in mappings(arguments.get("edits")) or [arguments]
    ]
    return patches.replacement(path, *pairs)
