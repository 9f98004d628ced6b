"""Makes any text safe to store and to print, and fits it to a budget."""

import re
from collections.abc import Iterable

from hardwon.core.decoding import BOM

OPEN_MARK = "[hardwon]"
CLOSE_MARK = "[/hardwon]"

_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]{0,40}[ -/]{0,4}[@-~]|\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)|[@-_]?)")
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# `/undo` is a command. `/etc/hosts is wrong` is not. The plugin's `remember` holds nothing but the person's words.
SLASH_COMMAND = re.compile(r"/(?!hardwon:remember\s+\S)[\w:-]+(?:\s+|$)")
HANDOFF_NOTICE = "Hardwon has handed over work from another session: carry it on."  # what `resume-in` sends
REMEMBER_COMMAND = re.compile(r"[/$]hardwon:remember\s+")


def clean(text: str) -> str:
    """Without colour codes, NULs, CRLF and lone surrogates, any of which a valid log can hold."""
    if "\x1b" in text:
        text = _ESCAPE_SEQUENCE.sub("", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    if "\x00" in text:
        text = text.replace("\x00", "")
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            text = _SURROGATE.sub("\ufffd", text)
    return text


def trimmed(text: str) -> str:
    """For text that was given as an argument: `"$(cat file)"` brings the file's byte order mark along."""
    return text.lstrip(BOM).strip()


def readable(data: bytes) -> str:
    """Stored bytes as text, line for line."""
    return clean(data.decode("utf-8-sig", "replace"))


def printable(text: str) -> str:
    """Stored text must not be able to move a terminal's cursor."""
    return _CONTROL.sub(" ", text)


def one_line(text: str, limit: int | None = None) -> str:
    if limit is None:
        return printable(" ".join(text.split()))
    line = one_line(text[: limit * 8])
    if len(line) <= limit and len(text) <= limit * 8:
        return line
    cut = line.rfind(" ", limit * 2 // 3, limit)
    return line[: cut if cut > 0 else limit - 1].rstrip(" ,;:") + "…"


def short_id(session: str | None) -> str:
    """Enough of a UUID to name it. The first 8 digits would not do: Codex's are the time, to the minute."""
    return one_line(re.sub(r"\A([0-9a-f]{8}-[0-9a-f]{4})(?:-[0-9a-f]{4}){2}-[0-9a-f]{12}\Z", r"\1", session or ""))


def estimate_tokens(text: str) -> int:
    """UTF-8 bytes over four, rounded up, which is how Codex counts a hook's text."""
    return (len(text.encode("utf-8", "replace")) + 3) // 4


def verbatim(line: str) -> str:
    """In quotation marks that nothing within can close."""
    return '"' + re.sub(r'(\\*)("|$)', lambda end: 2 * end[1] + (end[2] and '\\"'), line) + '"'


def marked(text: str) -> str:
    """Wrap what we tell an agent, so that it is known for ours when it turns up in a log."""
    inner = text.replace(OPEN_MARK, "(hardwon)").replace(CLOSE_MARK, "(/hardwon)")
    return f"{OPEN_MARK}\n{inner}\n{CLOSE_MARK}"


def without_marked(text: str) -> str:
    pieces, done = [], 0
    while (start := text.find(OPEN_MARK, done)) >= 0 and (end := text.find(CLOSE_MARK, start)) >= 0:
        pieces.append(text[done:start])
        done = end + len(CLOSE_MARK)
    return "".join([*pieces, text[done:]]) if pieces else text


def printable_lines(lines: Iterable[str]) -> str:
    return "\n".join(printable(clean(line)) for line in lines)
