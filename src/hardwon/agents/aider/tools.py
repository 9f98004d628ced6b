"""What Aider did. It has no tool calls: edits are in replies, and its notes say what came of them."""

import re
from collections.abc import Iterator

from hardwon.agents import patches
from hardwon.core.model import ToolCall

_COMMAND = re.compile(r"(?:!|/run\s|/test\s)\s*(\S.*)", re.DOTALL)
_OUTCOME = re.compile(
    r"^(?:Applied edit to (.+)|## \w+: This SEARCH block failed .* lines in (.+)|Running (.+))", re.MULTILINE
)
_FENCE = r"(?:```|<(?:source|code|pre|codeblock|sourcecode)>).*"
# The file is named before the fence, or just inside it for some models.
_BLOCK = re.compile(rf"^([^\s`<].*)\n+{_FENCE}\n(?=<<<<<)|^{_FENCE}\n([^\s`<].*)\n(?=<<<<<)", re.MULTILINE)


def asked_for(typed: str, output: str = "") -> ToolCall | None:
    """The shell call of `/run`, `/test` or `!`. Only older versions log its output, and none its exit code."""
    command = _COMMAND.match(typed)
    output = re.split(
        r"^Add .*output to the chat\?|^Added .*output to the chat", output, maxsplit=1, flags=re.MULTILINE
    )[0]
    return ToolCall("run", "shell", command[1], output=output.strip()) if command else None


def noted(notes: str, reply: str) -> Iterator[ToolCall]:
    """The edits and commands that followed from a reply."""
    for outcome in _OUTCOME.finditer(notes):
        applied, failed, command = outcome.groups()
        if command:
            if command in reply:  # other notes can start with the same word
                yield ToolCall("run", "shell", command)
        else:
            path = applied or failed
            patch = patches.replacement(path, *_edits(reply, path))
            yield ToolCall("edit", "edit", path, {}, (path,), patch, outcome[0], "ok" if applied else "failed")


def _edits(reply: str, path: str) -> list[tuple[str, str]]:
    blocks = list(_BLOCK.finditer(reply))
    ends = [*(block.start() for block in blocks[1:]), len(reply)]
    pairs = [
        pair
        for block, end in zip(blocks, ends, strict=False)
        if path in (block[1] or block[2])
        for pair in patches.marked_pairs(reply[block.end() : end])
    ]
    whole_file = f"\n{reply}".partition(f"\n{path}\n```")[2].partition("\n")[2].partition("\n```")[0]
    return pairs or [("", whole_file)]
