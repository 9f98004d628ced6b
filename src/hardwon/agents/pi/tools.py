"""Pi's tools, in Hardwon's terms."""

import re

from hardwon.agents import patches
from hardwon.agents.fields import first_string, mappings, string, subject_of
from hardwon.core.model import Action, Json, Status, ToolCall
from hardwon.text.plain import without_marked

_EXIT_CODE = re.compile(r"Command exited with code (-?\d{1,10})\s*$")
_REFUSALS = ("Tool execution was blocked", "[hardwon]")


def tool_call(name: str, arguments: Json, output: str = "", status: Status = "unknown") -> ToolCall:
    if status == "failed" and output.startswith(_REFUSALS) and not _EXIT_CODE.search(without_marked(output)):
        status = "rejected"
    path = first_string(arguments, "path", "file_path")
    if name in ("bash", "powershell"):
        exit_code = 0 if status == "ok" else None
        if status == "failed" and (footer := _EXIT_CODE.search(own := without_marked(output))):  # our notes follow it
            exit_code, output = int(footer[1]), own[: footer.start()].rstrip("\n")
        rest = {key: value for key, value in arguments.items() if key != "command"}
        return ToolCall(name, "shell", string(arguments.get("command")), rest, (), "", output, status, exit_code)
    if name in ("edit", "write") and path:
        edits = mappings(arguments.get("edits")) or [arguments]
        pairs = [(string(edit.get("oldText")), first_string(edit, "newText", "content")) for edit in edits]
        return ToolCall(name, "edit", path, {}, (path,), patches.replacement(path, *pairs), output, status)
    if name == "read" and path:
        return ToolCall(name, "read", path, arguments, (path,), "", output, status)
    action: Action = "search" if name in ("grep", "find", "ls") else "other"
    return ToolCall(name, action, subject_of(arguments), arguments, (), "", output, status)
