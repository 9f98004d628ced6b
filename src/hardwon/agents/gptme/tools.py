"""gptme's tools, in Hardwon's terms. Calls are inside the assistant's text, and results are system messages."""

import re
from dataclasses import replace
from html import unescape
from typing import NamedTuple

from hardwon.agents import patches
from hardwon.agents.fields import embedded, first_string, string, subject_of
from hardwon.core.model import Json, Status, ToolCall

_BLOCK_TOOLS = ("shell", "ipython", "py", "save", "append", "patch", "morph", "read", "tmux", "gh", "todo", "mcp")
_OWN_TOOLS = "hardwon."  # any other MCP tool's label could as well be a file's name
_FENCE = re.compile(r"(`{3,})([^`]*)$")
_NATIVE = re.compile(r"@([\w.-]+)\(([\w:.-]+)\):\s*(\{.*)")
_XML = re.compile(r"""<(\w+)(?>(?: args=(["'])(.*?)\2)?>)(.*)</\1>""", re.DOTALL)
_RETURN_CODE = re.compile(r"^Return code: (-?\d{1,10})\s*\Z", re.MULTILINE)
_ECHO = re.compile(r"Ran (?:allowlisted )?command:(?: `[^\n]*|\s*```bash\n.*?\n```)\n*", re.DOTALL)
_FRAME = re.compile(r"^`{3,}(?:stdout|stderr)?\n", re.MULTILINE)
_REFUSAL = re.compile(r"Declined by user|(?:\w+ )?[Aa]borted[:,] user|Command denied|\[hardwon\]")
_FAILURE = re.compile(r"Error\b|Patch failed|\w+ aborted|Command timed out|Command interrupted")
_RESULT_STARTS = {
    "shell": ("Ran command", "Ran allowlisted command"),
    "ipython": ("Executed code block",),
    "py": ("Executed code block",),
    "save": ("Saved to",),
    "append": ("Appended to",),
    "patch": ("Patch ",),
}


class Use(NamedTuple):
    call: ToolCall
    id: str = ""


def requested(name: str, argument: str, body: str) -> ToolCall:
    """`argument` follows the tool's name on a block's first line, and `body` is the block."""
    if name == "shell":
        return ToolCall(name, "shell", body.strip())
    if name in ("save", "append", "patch", "morph") and argument:
        pairs = patches.marked_pairs(body) if name == "patch" else [("", body)]
        return ToolCall(name, "edit", argument, {}, (argument,), patches.replacement(argument, *pairs))
    if name == "read" and (path := argument or body.strip()):
        return ToolCall(name, "read", path, {}, (path,))
    return ToolCall(name, "other", argument or body.strip().partition("\n")[0], {"input": body})


def split(text: str) -> tuple[str, list[Use]]:
    """An assistant's message as its prose and its calls, in any of the three notations."""
    lines, position = text.split("\n"), 0
    prose: list[str] = []
    uses: list[Use] = []
    while position < len(lines):
        line, end, use = lines[position], position, None
        if fence := _FENCE.match(line):
            end = _closing_fence(lines, position, fence[1])
            name, _, argument = fence[2].strip().partition(" ")
            if (name in _BLOCK_TOOLS or name.startswith(_OWN_TOOLS)) and end < len(lines):
                use = Use(requested(name, argument.strip(), "\n".join(lines[position + 1 : end])))
        elif line.strip() == "<tool-use>":
            end = next((at for at in range(position, len(lines)) if lines[at].strip() == "</tool-use>"), len(lines))
            if xml := _XML.match("\n".join(lines[position + 1 : end]).strip()):
                use = Use(requested(xml[1], unescape(xml[3] or ""), unescape(xml[4]).strip("\n")))
        elif native := _NATIVE.match(line):
            if native[3].strip() == "{":
                end = next((at for at in range(position, len(lines)) if lines[at].rstrip() == "}"), len(lines))
            use = Use(
                from_arguments(native[1], embedded("\n".join([native[3], *lines[position + 1 : end + 1]]))), native[2]
            )
        if use:
            uses.append(use)
        else:
            prose += lines[position : end + 1]
        position = end + 1
    return "\n".join(prose).strip(), uses


def is_result(call: ToolCall, text: str) -> bool:
    """For older logs, which do not say which system messages are results and which are notices."""
    if starts := _RESULT_STARTS.get(call.tool):
        return text.startswith(starts) or bool(_REFUSAL.match(text) or _FAILURE.match(text))
    return not text.startswith(("<", *(start for starts in _RESULT_STARTS.values() for start in starts)))


def answered(call: ToolCall, result: str) -> ToolCall:
    status: Status = "rejected" if _REFUSAL.match(result) else "failed" if _FAILURE.match(result) else "ok"
    if call.action != "shell" or status != "ok":
        return replace(call, output=result, status=status)
    footer = _RETURN_CODE.search(result)
    exit_code = int(footer[1]) if footer else 0
    output = _bare(result[: footer.start()] if footer else result)
    return replace(call, output=output, status="failed" if exit_code else "ok", exit_code=exit_code)


def _bare(result: str) -> str:
    """A shell result repeats the command, and frames each stream as a block, or in backticks if it is one line."""
    echo = _ECHO.match(result)
    streams = result[echo.end() if echo else 0 :].strip().split("\n\n")
    unquoted = (each[1:-1] if each[:1] == each[-1:] == "`" and "\n" not in each else each for each in streams)
    output = _FRAME.sub("", "\n\n".join(unquoted) + "\n").strip()
    return "" if output == "No output" else output


def from_arguments(name: str, arguments: Json) -> ToolCall:
    if name not in _BLOCK_TOOLS:
        return ToolCall(name, "other", subject_of(arguments), arguments)
    return requested(
        name, string(arguments.get("path")), first_string(arguments, "command", "content", "patch", "code", "edit")
    )


def _closing_fence(lines: list[str], start: int, marks: str) -> int:
    """A saved file can hold labelled blocks of its own."""
    depth = 0
    for position in range(start, len(lines)):
        if (fence := _FENCE.match(lines[position])) and fence[1] == marks:
            depth += 1 if position == start or fence[2].strip() else -1
            if not depth:
                return position
    return len(lines)
