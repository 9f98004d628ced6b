"""One request and its response as events.

The response is what the panel showed, with exit codes and refusals. Copilot adds the arguments and results of its calls
only once the request has ended, so keys rest on the response alone.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from hardwon.agents import calls, patches, paths, wrappers
from hardwon.agents.fields import embedded, first_string, integer, mapping, mappings, string, text_of, timestamp
from hardwon.core.model import Action, Event, Json, SessionRef, Status, ToolCall

_INVOCATION = "toolInvocationSerialized"
_INNER_EDIT = "vscode_editFile_internal"  # called by another tool, whose edit it is
_TOOLS: dict[Action, str] = {
    "shell": "run_in_terminal|copilot_runInTerminal",
    "read": "copilot_readFile",
    "edit": "copilot_(replaceString|multiReplaceString|createFile|applyPatch|insertEdit)|vscode_editFile",
    "search": r"copilot_(find\w+|searchCodebase|listDirectory)",
}
_REFUSED = (0, 5)  # denied, skipped


def events(session: SessionRef, key: str, request: Json) -> Iterator[Event]:
    at, model = timestamp(request.get("timestamp")), string(request.get("modelId")).rpartition("/")[2]
    message = mapping(request.get("message")) or {"text": request.get("message")}
    text = string(message.get("text")).strip()
    if any(part.get("kind") == "agent" for part in mappings(message.get("parts"))):
        text = re.sub(r"\A@\S+\s*", "", text)
    # A button, or a notice from a terminal, is sent as a request too.
    if not (request.get("confirmation") or request.get("isSystemInitiated")) and (typed := wrappers.typed(text)):
        yield Event(session, "request" if request.get("hiddenFromTranscript") else typed[0], key, at, typed[1])
    for number, (said, call, subagent) in enumerate(_steps(request)):
        if said := said.strip():
            yield Event(session, "reply", f"{key}:{number}", at, said, model=model)
        if call:
            yield Event(session, "tool", f"{key}:{number}", at, "", call, subagent, model)


def folder(requests: list[Json]) -> str:
    """For a chat that is not filed under one folder: where its answers' links start, or where it worked."""
    parts = [part for request in requests for part in mappings(request.get("response"))]
    bases = [_path(part.get("baseUri") or mapping(part.get("toolSpecificData")).get("cwd")) for part in parts]
    files = (file for request in requests for _, call, _ in _steps(request) if call for file in call.files)
    return next(filter(None, bases), "").rstrip("/") or paths.common_folder(files)


def _steps(request: Json) -> list[tuple[str, ToolCall | None, str]]:
    """Each call with the words before it and the subagent that made it, then the closing words."""
    parts = [part for part in mappings(request.get("response")) if part.get("toolId") != _INNER_EDIT]
    steps, said = list[tuple[str, ToolCall | None, str]](), ""
    details = _details(request, [part for part in parts if part.get("kind") == _INVOCATION])
    for part in parts:
        kind, value = part.get("kind"), string(part.get("value") or mapping(part.get("content")).get("value"))
        if kind in (None, "markdownContent") and not _is_edit_fence(value, parts):
            said += value
        elif kind == "inlineReference":
            target = mapping(part.get("inlineReference"))
            name = first_string(target, "name") or paths.pure(_path(target.get("uri") or target)).name
            said += f"`{string(part.get('name')) or name}`"
        elif kind == _INVOCATION:
            call = _call(part, *details.get(string(part.get("toolCallId")), ({}, "")))
            steps.append((said, call, string(part.get("subAgentInvocationId"))))
            said = ""
        elif kind == "textEditGroup" and (file := _path(part.get("uri"))):
            groups = part["edits"] if isinstance(part.get("edits"), list) else []
            patch = patches.replacement(file, ("", "".join(string(e.get("text")) for g in groups for e in mappings(g))))
            editors = [
                (n, call) for n, (_, call, _) in enumerate(steps) if call and re.fullmatch(_TOOLS["edit"], call.tool)
            ]
            if not editors:  # Edit mode, which has no tools
                steps.append((said, ToolCall("edit", "edit", file, {}, (file,), patch, "", "ok"), ""))
                said = ""
            elif blank := [(n, call) for n, call in editors if not call.files]:
                n, call = blank[0]
                call = replace(call, action="edit", subject=file, files=(file,), patch=patch, status="ok")
                steps[n] = steps[n][0], call, steps[n][2]
    return [*steps, (said, None, "")]


def _is_edit_fence(text: str, parts: list[Json]) -> bool:
    """The panel shows each edit between two fences of its own."""
    return (
        text.startswith("\n```") and not text.strip("`\n") and any(one.get("kind") == "textEditGroup" for one in parts)
    )


def _details(request: Json, invocations: list[Json]) -> dict[str, tuple[Json, str]]:
    """The arguments and output of each call, by the panel's id for it."""
    metadata = mapping(mapping(request.get("result")).get("metadata"))
    made = [call for one in mappings(metadata.get("toolCallRounds")) for call in mappings(one.get("toolCalls"))]
    results = mapping(metadata.get("toolCallResults"))
    details = [(embedded(call.get("arguments")), _rendered(results.get(string(call.get("id"))))) for call in made]
    ids = [string(call.get("id")).partition("__vscode-")[0] for call in made]
    shown = [string(part.get("toolCallId")) for part in invocations if not part.get("subAgentInvocationId")]
    if len(shown) == len(ids) and not set(shown) & set(ids):  # older versions make up the panel's ids
        ids = shown
    return dict(zip(ids, details, strict=True))


def _rendered(node: Any) -> str:
    """A result is text, or a tree of it."""
    inside = node if isinstance(node, list) else map(mapping(node).get, ("content", "value", "node", "children"))
    own = "\n" * bool(mapping(node).get("lineBreakBefore")) + (string(node) or string(mapping(node).get("text")))
    return own + "".join(_rendered(child) for child in inside if child)


def _call(part: Json, arguments: Json, output: str) -> ToolCall:
    name = string(part.get("toolId"))
    data, result = mapping(part.get("toolSpecificData")), mapping(part.get("resultDetails"))
    action: Action = next((kind for kind, tools in _TOOLS.items() if re.fullmatch(tools, name)), "other")
    arguments = arguments or embedded(result.get("input")) or mapping(data.get("rawInput"))
    output = output or text_of([one.get("value") for one in mappings(result.get("output")) if one.get("isText")])
    status: Status = "failed" if result.get("isError") or part.get("resultError") else "ok" if output else "unknown"
    exit_code = integer(mapping(data.get("terminalCommandState")).get("exitCode"))
    if data.get("kind") == "terminal":
        command = first_string(mapping(data.get("commandLine")), "userEdited", "original") or data.get("command")
        action, arguments = "shell", {"command": command or arguments.get("command")}
        output = output or string(mapping(data.get("terminalCommandOutput")).get("text")).replace("\r\n", "\n")
    if action == "shell":
        status = "failed" if exit_code else "unknown" if exit_code is None else "ok"
    elif action == "edit" and output.startswith(("String replacement failed", "Applying patch failed", "ERROR")):
        status = "failed"
    elif action == "read" and not arguments:
        links = mapping(mapping(part.get("invocationMessage")).get("uris")).values()
        arguments = {"path": _path(next(iter(links), None))}
    if part.get("isConfirmed") is False or mapping(part.get("isConfirmed")).get("type") in _REFUSED:
        status = "rejected"
    return calls.tool_call(name, action, arguments, output, status, exit_code)


def _path(uri: Any) -> str:
    return paths.from_uri(string(mapping(uri).get("path")))
