"""An agent's tools, described as data. Its hooks and its log read their calls through the same description."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from hardwon.agents import calls
from hardwon.agents.fields import embedded, string
from hardwon.core.model import Action, Status, ToolCall
from hardwon.text.plain import OPEN_MARK, without_marked

_FOOTER_CHARACTERS = 2000


def actions(*, shell: str, read: str, edit: str, search: str) -> dict[str, Action]:
    """Each argument lists the host's names for that kind of tool."""
    kinds: dict[Action, str] = {"shell": shell, "read": read, "edit": edit, "search": search}
    return {name: action for action, names in kinds.items() for name in names.split()}


class Toolbox(NamedTuple):
    """The patterns are compiled when first needed, which before a call is never."""

    actions: Mapping[str, Action]
    refusal: str  # how the error begins when a call was not allowed to run. Ours is known by its mark
    footer: str  # where the client's own lines after a command's output begin. Its group is the exit code
    header: str = ""  # its lines before that output
    running: str = ""  # for a host that gives only failures a footer: how a command that has not ended is reported
    mcp: str = ""  # what joins a server's name to its tool's, where nothing else marks an MCP tool

    def call(self, name: str, given: object, output: str = "", status: Status = "unknown") -> ToolCall:
        """`given` is an object, a string of JSON or a bare patch."""
        action, exit_code = self.actions.get(name, "other"), None
        arguments = embedded(given) or ({"input": given} if string(given) else {})
        is_refused = status == "failed" and (output.startswith(OPEN_MARK) or re.match(self.refusal, output))
        output = without_marked(output).rstrip()  # our notes follow the client's lines
        if action == "shell" and status != "unknown":
            output, status, exit_code = self._ended(output, status)
        if arguments.get("mode") == "async" or arguments.get("detach") or arguments.get("fireAndForget"):
            arguments = {**arguments, "run_in_background": True}
        status = "rejected" if is_refused and exit_code is None else status
        name = f"mcp__{name}" if self.mcp and self.mcp in name else name  # as gates know such a tool
        return calls.tool_call(name, action, arguments, output, status, exit_code)

    def _ended(self, result: str, status: Status) -> tuple[str, Status, int | None]:
        if self.running and status == "ok":
            return (result, "unknown", None) if re.match(self.running, result) else (result, "ok", 0)
        start = header.end() if (header := re.match(self.header, result)) else 0
        footers = list(re.compile(self.footer).finditer(result, max(start, len(result) - _FOOTER_CHARACTERS)))
        if not footers:
            return result[start:], "unknown" if status == "ok" else status, None
        exit_code = int(footers[-1][1])
        return result[start : footers[-1].start()].rstrip(), "failed" if exit_code else status, exit_code
