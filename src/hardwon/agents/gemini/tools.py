"""Gemini CLI's tools, in Hardwon's terms."""

import re
from typing import Any

from hardwon.agents import patches, wrappers
from hardwon.agents.fields import first_string, mapping, mappings, string, subject_of, text_of
from hardwon.core.model import Action, Json, Status, ToolCall

_SEARCH_TOOLS = ("glob", "grep_search", "search_file_content", "list_directory")
_REFUSAL = re.compile(r"Tool execution (?:blocked|denied)|.{0,40}User (?:did not allow|denied)")
_TRAILER = ("Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ", "Error: (none)")
_EXIT_CODE = re.compile(r"Exit Code: (-?\d{1,10})\s*$")
_SIGNAL = re.compile(r"\nSignal: (?:[1-9]|SIG)\w*\n(?:Background PIDs|Process Group PGID): ")


def tool_call(
    name: str, arguments: Json, output: str = "", status: Status = "unknown", display: Any = None
) -> ToolCall:
    """`output` is what the model was sent. `display` is the hook's `returnDisplay`, or the log's `resultDisplay`."""
    output = _unwrapped(output)
    if status != "ok" and _REFUSAL.match(output):
        status = "rejected"
    path = first_string(arguments, "file_path", "absolute_path")
    if name == "run_shell_command":
        is_killed = status == "ok" and bool(_SIGNAL.search(output[-200:]))
        output, exit_code = _shell_result(output) if status == "ok" else (output, None)
        status = "failed" if exit_code else "unknown" if is_killed else status
        rest = {key: value for key, value in arguments.items() if key != "command"}
        return ToolCall(name, "shell", string(arguments.get("command")), rest, (), "", output, status, exit_code)
    if name in ("replace", "write_file") and path:
        pair = string(arguments.get("old_string")), first_string(arguments, "new_string", "content")
        patch = patches.from_diff(path, string(mapping(display).get("fileDiff"))) or patches.replacement(path, pair)
        return ToolCall(name, "edit", path, {}, (path,), patch, output, status)
    if name == "read_file" and path:
        return ToolCall(name, "read", path, arguments, (path,), "", output, status)
    action: Action = "search" if name in _SEARCH_TOOLS else "other"
    subject = subject_of(arguments) or first_string(arguments, "dir_path", "fact", "objective")
    return ToolCall(name, action, subject, arguments, (), "", output, status)


def logged_output(call: Json) -> str:
    """What the model was sent for one of a log's `toolCalls`."""
    result = call.get("result")
    for part in mappings(result if isinstance(result, list) else [result]):
        if response := mapping(mapping(part.get("functionResponse")).get("response")):
            return first_string(response, "output", "error") or text_of(response.get("content"))
    return text_of(result) or string(call.get("resultDisplay"))


def _unwrapped(output: str) -> str:
    if "</hook_context>" in output:
        output = wrappers.without(output, "hook_context").rstrip()
    if output.startswith("<untrusted_context>\n"):
        output = output.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    return output


def _shell_result(result: str) -> tuple[str, int | None]:
    """The bare output and the exit code, which is only in the lines that the client adds at the end."""
    if result.startswith("Command: "):  # older clients echo it
        result = result[result.find("\nOutput: ") + 1 :]
    if "\nProcess Group PGID: " in result:  # older clients join a hook's text on after this line
        result = result.rpartition("\nProcess Group PGID: ")[0]
    lines, exit_code = result.rstrip("\n").split("\n"), None
    while len(lines) > 1 and lines[-1].startswith(_TRAILER) and exit_code is None:
        if found := _EXIT_CODE.match(lines.pop()):
            exit_code = int(found[1])
    output = "\n".join(lines).removesuffix("\nError: (none)").removeprefix("Output: ")
    return "" if output == "(empty)" else output, exit_code
