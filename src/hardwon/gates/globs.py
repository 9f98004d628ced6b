"""File patterns, as in .gitignore: a bare name is found at any depth, and a folder covers all that is in it."""

import os
import re
from functools import lru_cache

from hardwon.capture import places
from hardwon.gates.location import CallLocation, File

_WILD = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_PIECE = re.compile(r"\[([*?\[])\]|(\*\*/|\*\*|\*|\?)|(.)", re.DOTALL)  # `[*]` is a literal star


def covers(glob: str, file: File) -> bool:
    glob = os.path.expanduser(glob).replace(os.sep, "/") if glob.startswith("~") else glob
    if (glob.startswith("/") or places.is_windows(glob)) and _compiled(glob).match(file.absolute.removeprefix("/")):
        return True
    return bool(file.relative and _compiled(glob).match(file.relative))


def within(glob: str, folder: str, site: CallLocation) -> list[str]:
    """What a pattern names in a folder, on the disk. A bare name counts only at the top of the worktree here.

    Else `rm -r node_modules` would be stopped for a `data/` that some package holds.
    """
    whole = site.absolute(site.root, glob)
    return site.on_disk(".", whole) if whole.startswith(folder.rstrip("/") + "/") else []


def is_literal(text: str) -> bool:
    return not set(text) & set("*?[")


def key(glob: str) -> str:
    """A part that every matching path has: a name, an extension, or else nothing."""
    names = [name for name in glob.lower().split("/") if name not in ("", ".", "~")]
    if literal := [name for name in names if is_literal(name)]:
        return literal[-1]
    extension = os.path.splitext(names[-1])[1] if names else ""
    return extension if is_literal(extension) else ""


def keys(path: str) -> set[str]:
    names = path.lower().split("/")
    return {"", *names, *("." + name.rpartition(".")[2] for name in names if "." in name)}


@lru_cache(maxsize=4096)
def _compiled(glob: str) -> re.Pattern[str]:
    anywhere = "" if "/" in glob.rstrip("/") else "(?:.*/)?"
    pieces = _PIECE.findall(glob.removeprefix("./").strip("/"))
    body = "".join(_WILD[wild] if wild else re.escape(escaped or plain) for escaped, wild, plain in pieces)
    return re.compile(f"{anywhere}{body}(?:/|$)", re.DOTALL | (re.IGNORECASE if places.IGNORES_CASE else 0))
