"""Cursor's tools, in Hardwon's terms. Transcripts, hooks and the editor's database each name them differently."""

from typing import Any

from hardwon.agents import patches
from hardwon.agents.fields import embedded, first_string, integer, mappings, string, subject_of, text_of
from hardwon.core.model import Action, Json, Status, ToolCall

_SHELL = ("shell", "bash", "runterminalcmd", "runterminalcommand")
_EDIT = ("write", "strreplace", "edit", "multiedit", "editfile", "searchreplace", "delete", "deletefile")
NOTEBOOK_EDITS = ("EditNotebook", "edit_notebook")
_READ = ("read", "readfile")
_SEARCH = ("grep", "grepsearch", "rg", "ripgreprawsearch", "glob", "globfilesearch", "filesearch", "ls", "listdir")
_PATH_FIELDS = ("path", "file_path", "target_file", "targetFile", "relativeWorkspacePath", "target_notebook")


def tool_call(name: str, given: Any, result: Any = None, status: Status = "unknown") -> ToolCall:
    """`given` and `result` are objects, strings of JSON or plain text."""
    arguments, fields = embedded(given), embedded(result)
    kind, path = name.lower().removesuffix("_v2").replace("_", ""), first_string(arguments, *_PATH_FIELDS)
    output = first_string(fields, "output", "stdout", "contents", "result", "error") or text_of(result)
    if fields.get("rejected") is True:
        status = "rejected"
    if kind in _SHELL:
        exit_code = integer(fields.get("exitCode", fields.get("exitCodeV2")))
        if exit_code and status != "rejected":
            status = "failed"
        rest = {key: arguments[key] for key in ("description", "working_directory", "cwd") if arguments.get(key)}
        return ToolCall(name, "shell", string(arguments.get("command")), rest, (), "", output, status, exit_code)
    if kind == "applypatch":
        files, patch = patches.from_envelope(first_string(arguments, "patch", "input") or string(given))
        return ToolCall(name, "edit", " ".join(files), {}, files, patch, output, status)
    if (kind in _EDIT or name in NOTEBOOK_EDITS) and path:
        return ToolCall(name, "edit", path, {}, (path,), _patch(path, arguments), output, status)
    if kind in _READ and path:
        return ToolCall(name, "read", path, arguments, (path,), "", output, status)
    action: Action = "search" if kind in (*_SEARCH, "codebasesearch", "semanticsearch") else "other"
    subject = first_string(arguments, "glob_pattern", "globPattern") or subject_of(arguments)
    return ToolCall(name, action, subject, arguments, (), "", output, status)


def _patch(path: str, arguments: Json) -> str:
    pairs = [
        (
            first_string(edit, "old_string", "oldString"),
            first_string(edit, "new_string", "newString", "contents", "content", "code_edit"),
        )
        for edit in mappings(arguments.get("edits")) or [arguments]
    ]
    return patches.replacement(path, *pairs) if any(map(any, pairs)) else ""
