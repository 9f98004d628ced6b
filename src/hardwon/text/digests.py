"""The words around a digest. They tell the agent how to get the rest, and tell us our own work in a log."""

import re

from hardwon.core.model import ToolCall

_ID = re.compile(r"^\[hardwon (?:digest|passages|index|reference) ([eo][0-9a-f]{15})\b", re.MULTILINE)
# How Claude Code, Codex, Gemini CLI, OpenCode and Pi say that they have cut an output.
_HOST_CUT = re.compile(
    r"\.\.\. \[\d+ (?:characters|lines) truncated\] \.\.\.|…\d+ (?:tokens|chars) truncated…"
    r"|\[\.\.\. omitted \d+ of \d+ lines|^Output too large|^\.\.\.(?:output|\d+ (?:lines|bytes)) truncated\.\.\."
    r"|^\[Showing (?:lines \d|last ).*Full output:",
    re.MULTILINE,
)
CUT_FLAG = "cut_by_host"  # among a call's arguments, where the text itself would not show it
EXPIRED_FLAG = "output_expired"  # likewise
EXPIRED_NOTE = (
    "Its output has expired: it was older than `output_days`, or the outputs had outgrown `output_megabytes`."
)
CUT_NOTE = "the host cut it before it was stored"
MOVED_NOTE = "the stored copy is masked, and its lines are numbered differently"


def header(id: str, lines: int, size: int, exit_code: int | None, note: str = "", kind: str = "digest") -> str:
    length = "1 line" if lines == 1 else f"{lines:,} lines"
    facts = ["" if exit_code is None else f"exit code {exit_code}", length, sized(size), note]
    return f"[hardwon {f'{kind} {id}'.strip()}: {', '.join(filter(None, facts))}]"


def footer(id: str) -> str:
    return f"[more: hardwon show {id} --lines A-B | --grep RE | --ask Q | --raw]"


def reference(id: str) -> str:
    return f"[hardwon reference {id}: `hardwon show {id}`]"


def ids_in(text: str) -> list[str]:
    return _ID.findall(text) if "[hardwon " in text else []


def body(digest: str) -> str:
    """Without our own words."""
    return "\n".join(digest.split("\n")[1:-1])


def was_cut(call: ToolCall) -> bool:
    hinted = any(word in call.output for word in ("truncated", "too large", "omitted", "Full output"))
    return CUT_FLAG in call.input or (hinted and call.action == "shell" and bool(_HOST_CUT.search(call.output)))


def sized(size: int) -> str:
    for unit, scale in (("GB", 2**30), ("MB", 2**20), ("KB", 2**10)):
        if size >= scale:
            return f"{size / scale:.{int(size < 10 * scale)}f} {unit}"
    return f"{size} bytes"
