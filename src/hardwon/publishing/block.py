"""Hardwon's part of a Markdown file. It has the marks of our own text, so nothing in it is stored or learned."""

import os
import re
from pathlib import Path

from hardwon.core.errors import InvalidInput
from hardwon.core.files import write_atomically
from hardwon.core.model import digest
from hardwon.text.plain import CLOSE_MARK, OPEN_MARK

OPENING = f"<!-- {OPEN_MARK} Written by `hardwon export`."
_CLOSING = f"<!-- {CLOSE_MARK} -->"
_BLOCK = re.compile(rf"{re.escape(OPENING)}[^\r\n]*?Check: (\w+) -->(.*?){re.escape(_CLOSING)}", re.DOTALL)


def wrapped(body: str, before: str = "") -> str:
    """The check also covers the text `before` it, where that is ours too."""
    return f"{OPENING} Add your own text outside it. Check: {_check(before + body)} -->\n\n{body}\n\n{_CLOSING}"


def bodies(text: str) -> list[str]:
    return [found[2] for found in _BLOCK.finditer(text)] if OPENING in text else []


def is_all_ours(text: str) -> bool:
    found = _BLOCK.search(text)
    return bool(found and found[1] == _check(text[: found.start()] + found[2] + text[found.end() :]))


def span(text: str, path: Path) -> tuple[int, int] | None:
    """Where the block is, provided that replacing it would lose nobody's words."""
    if OPENING not in text and _CLOSING not in text:
        return None
    if not (found := _BLOCK.search(text)) or text.count(OPENING) > 1 or text.count(_CLOSING) > 1:
        raise InvalidInput(f"{path} has part of Hardwon's block, or two. Delete them with their marks, and try again.")
    if not is_all_ours(found[0]):
        raise InvalidInput(
            f"Someone has edited Hardwon's block in {path}. Move their text out of it, delete the block, and try again."
        )
    return found.span()


def save(path: Path, data: bytes) -> None:
    """A link stays a link, and a new file is as readable as the rest of the repository."""
    target = Path(os.path.realpath(path))
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.touch()
    status = target.stat()
    if target.read_bytes() == data:
        return
    if not status.st_mode & 0o200:
        raise InvalidInput(f"{path} is read-only. Make it writable and try again.")
    if status.st_nlink > 1:  # replacing it would part it from its other names
        target.write_bytes(data)
    else:
        write_atomically(target, data)
        target.chmod(status.st_mode)


def _check(text: str) -> str:
    """Of the words alone, since formatters and git change the layout."""
    return digest(re.sub(r"[\W_]", "", text), size=4)
