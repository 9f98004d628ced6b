"""Puts a tool call in Hardwon's terms, for hosts whose tools differ in little but the names of their arguments."""

from hardwon.agents import patches
from hardwon.agents.fields import first_string, mappings, string, subject_of
from hardwon.core.model import Action, Json, Status, ToolCall

_PATH = ("path", "filePath", "file_path", "notebook_path")
_OLD = ("oldString", "old_string", "oldText", "old_str", "old_text", "before")
_NEW = ("newString", "new_string", "newText", "new_str", "new_text", "after", "content", "file_text", "new_source")


def tool_call(
    name: str, action: Action, arguments: Json, output: str, status: Status, exit_code: int | None = None
) -> ToolCall:
    path = first_string(arguments, *_PATH)
    if action == "shell":
        rest = {key: value for key, value in arguments.items() if key != "command"}
        return ToolCall(name, action, string(arguments.get("command")), rest, (), "", output, status, exit_code)
    if action == "read" and path:
        return ToolCall(name, action, path, arguments, (path,), "", output, status)
    if action == "edit":
        files, patch = patches.from_envelope(string(arguments.get("input")))
        for edit in mappings(arguments.get("edits") or arguments.get("replacements")) or [arguments]:
            if file := first_string(edit, *_PATH) or path:
                files += (file,) * (file not in files)
                patch += patches.replacement(file, (first_string(edit, *_OLD), first_string(edit, *_NEW)))
        if files:
            return ToolCall(name, action, " ".join(files), {}, files, patch, output, status)
    subject = subject_of(arguments) or first_string(arguments, "regex", "glob", "instructions")
    return ToolCall(name, "search" if action == "search" else "other", subject, arguments, (), "", output, status)
