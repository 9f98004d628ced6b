"""Which files a gate's path names. `core/globs.py` says what a pattern means."""

import os
import re
from functools import lru_cache

from hardwon.capture import places
from hardwon.core import globs
from hardwon.gates.location import CallLocation, File

Compiled = dict[str, str]  # each alternative of a pattern, with its regular expression


def compiled(glob: str) -> Compiled:
    return {one: globs.regex(one) for one in globs.alternatives(glob)}


def covers(pattern: Compiled, file: File) -> bool:
    return any(name and _regex(pattern[glob]).match(name) for glob in pattern for name in _names(file, glob))


def within(glob: str, folder: str, site: CallLocation) -> list[str]:
    """What an alternative names in a folder, on the disk. A bare name counts only at the top of the worktree here.

    Else `rm -r node_modules` would be stopped for a `data/` that some package holds.
    """
    whole = site.absolute(site.root, glob)
    return site.on_disk(".", whole) if whole.startswith(folder.rstrip("/") + "/") else []


def is_literal(text: str) -> bool:
    return not set(text) & set("*?[]\\")


def key(glob: str) -> str:
    """A part that every path which an alternative matches has: a name, an extension, or else nothing."""
    names = [name for name in glob.lower().split("/") if name not in ("", ".", "~")]
    if literal := [name for name in names if is_literal(name)]:
        return literal[-1]
    extension = os.path.splitext(names[-1])[1] if names else ""
    return extension if is_literal(extension) else ""


def keys(path: str) -> set[str]:
    names = path.lower().split("/")
    return {"", *names, *("." + name.rpartition(".")[2] for name in names if "." in name)}


def _names(file: File, glob: str) -> list[str]:
    """The file's path from each place where the pattern may start."""
    top = glob.partition("/")[0]
    if (user := os.path.expanduser(top)) != top:
        user = user.replace(os.sep, "/").rstrip("/")
        is_inside = _regex(re.escape(user) + "(?:/|$)").match(file.absolute)
        return [top + file.absolute[len(user) :]] if is_inside else []
    is_absolute = glob.startswith("/") or places.is_windows(glob)
    return [file.relative, file.absolute.removeprefix("/")] if is_absolute else [file.relative]


@lru_cache(maxsize=4096)
def _regex(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.DOTALL | (re.IGNORECASE if places.IGNORES_CASE else 0))
