"""OpenCode's tools, in Hardwon's terms."""

from hardwon.agents import patches
from hardwon.agents.fields import first_string, integer, mapping, mappings, string, subject_of
from hardwon.core.model import Action, Json, Status, ToolCall

_STATUSES: dict[str, Status] = {"completed": "ok", "error": "failed"}
# A plugin's refusal looks like any other error, so ours is known by its marker.
_REFUSALS = ("The user rejected permission", "The user has specified a rule", "The user dismissed", "[hardwon]")


def tool_call(name: str, state: Json) -> ToolCall:
    """`state` is a tool part's: `status`, `input`, `output` or `error`, and `metadata`."""
    arguments, metadata = mapping(state.get("input")), mapping(state.get("metadata"))
    output = first_string(state, "output", "error").removeprefix("Error: " if state.get("error") else "")
    status = _STATUSES.get(string(state.get("status")), "unknown")
    if status == "failed" and output.startswith(_REFUSALS):
        status = "rejected"
    path = string(arguments.get("filePath"))
    if name in ("bash", "shell"):
        exit_code = integer(metadata.get("exit"))
        if status == "ok" and exit_code != 0 and "exit" in metadata:  # null: it timed out, or was stopped
            status = "failed" if exit_code else "unknown"
        rest = {key: value for key, value in arguments.items() if key != "command"}
        return ToolCall(name, "shell", string(arguments.get("command")), rest, (), "", output, status, exit_code)
    if name in ("apply_patch", "patch"):
        files, patch = patches.from_envelope(string(arguments.get("patchText")))
        return ToolCall(name, "edit", " ".join(files), {}, files, patch, output, status)
    if name in ("edit", "multiedit", "write") and path:
        edits = mappings(arguments.get("edits")) or [arguments]
        pairs = [(string(edit.get("oldString")), first_string(edit, "newString", "content")) for edit in edits]
        # The client's own diff has the common indentation taken off, so it does not show the file's lines.
        return ToolCall(name, "edit", path, {}, (path,), patches.replacement(path, *pairs), output, status)
    if name == "read" and path:
        return ToolCall(name, "read", path, arguments, (path,), "", output, status)
    action: Action = "search" if name in ("grep", "glob", "list") else "other"
    subject = subject_of(arguments) or string(arguments.get("name"))
    return ToolCall(name, action, subject, arguments, (), "", output, status)
