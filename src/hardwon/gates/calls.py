"""Any tool's call, in the terms of a command line."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from hardwon.core.model import ToolCall
from hardwon.gates import equivalents
from hardwon.shell import changes, sql
from hardwon.shell.invocation import Access, Change, Invocation
from hardwon.shell.tools import as_shell

SEARCH_TOOL = "search tool"  # in place of a program: a rule about `rg` is not about it

_WRITES_WHOLE = re.compile("write|save|create", re.IGNORECASE)  # a tool's name
_GONE = re.compile(
    r"^\+\+\+ (.+)\n(?=\+\+\+ |\Z)", re.MULTILINE
)  # a patch has no lines for a file that it deletes or moves
_PATHS = ("path", "paths", "file_path", "filePath", "dir_path", "relative_path", "pathInProject", "source")
_NEW = ("content", "text", "body", "newText", "new_string", "new_str", "repl", "replacement")
_OLD = ("oldText", "old_string", "old_str", "needle")
# What an MCP server's tool does to the files that it is given, by a word in its name.
_DOES: dict[str, Access] = {
    **dict.fromkeys(["delete", "remove", "move", "rename"], "delete"),
    **dict.fromkeys(["write", "edit", "create", "replace", "insert", "append", "patch"], "edit"),
    **dict.fromkeys(["read", "view", "cat", "text", "contents"], "read"),
}


def line_of(call: ToolCall) -> list[Invocation]:
    call = as_shell(call)
    name = call.tool.replace("-", "_")
    same = (command for end, command in equivalents.TOOLS.items() if name.endswith(end))
    if script := call.subject if call.action == "shell" else next(same, ""):
        from hardwon.shell.script import invocations  # the grammar takes a while to load

        return invocations(script)
    if call.action == "edit":
        access: Access = "delete" if call.tool.lower().startswith("delete") else "edit"
        files = [(access, file) for file in call.files]
        files += (("delete", _among(call.files, file)) for file in _GONE.findall(call.patch))
        written = changes.of_patch(call.patch, is_whole=bool(_WRITES_WHOLE.search(call.tool)), only=call.files)
        # A host may name a file in full, and in the patch as the model wrote it.
        named = (one._replace(path=_among(call.files, one.path)) for one in written)
        return [Invocation("", files=tuple(files), changes=tuple(named))]
    if call.action == "read":
        return [Invocation("", files=tuple(("read", file) for file in call.files))]
    if call.action == "search":
        return [_search(call)] if re.search("grep|^rg$|content|search_codebase", call.tool.lower()) else []
    text = call.input.get("sql") or (call.input.get("query") if re.search("sql|db|postgres", call.tool.lower()) else "")
    return [*(sql.statements(text) if isinstance(text, str) else ()), *_on_files(call)]


def _among(files: Sequence[str], path: str) -> str:
    return path if path in files else min((file for file in files if file.endswith(path)), key=len, default=path)


def _texts(arguments: object, names: Sequence[str]) -> list[str]:
    values = [arguments.get(name) for name in names] if isinstance(arguments, dict) else []
    flat = (one for value in values for one in (value if isinstance(value, list) else [value]))
    return [one for one in flat if one and isinstance(one, str)]


def _search(call: ToolCall) -> Invocation:
    """With the options of the `rg` that hosts run for it."""
    given = dict(call.input)
    roots, globs = _texts(given, _PATHS) or ["."], _texts(given, ("glob", "include", "include_pattern"))
    paths = [posixpath.join(root, glob.removeprefix("**/")) for root in roots for glob in globs if glob[0] != "!"]
    shows_lines = call.tool != "Grep" or given.get("output_mode") == "content"
    is_plain = shows_lines and not (globs or given.get("type"))
    options = {"--regexp": _texts(given, ("pattern", "query")) if is_plain else [], "--hidden": []}
    options |= {"--ignore-case": []} if given.get("-i") or given.get("ignoreCase") else {}
    return Invocation(SEARCH_TOOL, options=options, files=tuple(("read", path) for path in [*roots, *paths]))


def _on_files(call: ToolCall) -> Iterator[Invocation]:
    given = dict(call.input)
    words = re.findall("[a-z]+", re.sub("(?=[A-Z])", "_", call.tool.rpartition("__")[2]).lower())
    access = next((_DOES[word] for word in words if word in _DOES), None)
    paths = _texts(given, _PATHS) or _texts(given, ["include"])
    if (
        not (access and paths) or "lints" in words or given.keys() & {"repo", "owner", "url", "bucket"}
    ):  # not on this disk
        return
    edits = given["edits"] if isinstance(given.get("edits"), list) else [given]
    new, old = ("\n".join(text for edit in edits for text in _texts(edit, names)) for names in (_NEW, _OLD))
    is_whole = bool(_WRITES_WHOLE.search(" ".join(words))) and given.get("mode") != "append"
    files = [(access, path) for path in paths]
    files += (("edit", path) for path in _texts(given, ["destination"]))
    written = tuple(Change(path, new, old, is_whole) for path in paths if access == "edit")
    yield Invocation("", options={"--recursive": []}, files=tuple(files), changes=written)
