"""A search of a folder reads a protected file in it only if it would print some of that file."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from itertools import islice

from hardwon.gates import content, globs
from hardwon.gates.calls import SEARCH_TOOL
from hardwon.gates.location import CallLocation
from hardwon.shell.invocation import Invocation
from hardwon.text import patterns

_MOST = 50  # folders to look in, and files to look at in one that is protected
_NARROWING = {"--include", "--exclude", "--exclude-dir", "--glob", "--iglob", "--type", "--type-not", "--file"}
_PRINTS_NO_LINES = {"-l", "-L", "-c", "--quiet", "--count", "--files", "--files-with-matches"}


def is_deep(call: Invocation) -> bool:
    is_recursive = call.program in ("rg", SEARCH_TOOL) or (call.program == "grep" and "--recursive" in call.options)
    return is_recursive and not call.options.keys() & (_NARROWING | _PRINTS_NO_LINES)


def reached(guarded: Sequence[str], folder: str, site: CallLocation) -> Iterator[str]:
    """The protected files in a folder. A bare name is sought two levels down, as for a package in a monorepo."""
    bare = {glob.rstrip("/") for glob in guarded if "/" not in glob.rstrip("/")}
    wild = [glob for glob in bare if not globs.is_literal(glob)]
    found = [path for glob in guarded if glob.rstrip("/") not in bare for path in globs.within(glob, folder, site)]
    for parent in [folder, *(one.path for one in _listed(folder) if one.is_dir())][:_MOST] if bare else ():
        found += (one.path for one in _listed(parent) if one.name in bare or any(fnmatch(one.name, x) for x in wild))
    for path in found:
        yield path
        yield from islice((f"{top}/{name}" for top, _, names in os.walk(path) for name in names), _MOST)


def _listed(folder: str) -> list[os.DirEntry[str]]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        return [one for one in islice(entries, 10 * _MOST) if one.name not in (".git", "node_modules")]
    return []


def shows(call: Invocation, file: str) -> bool:
    options, text = call.options, content.text_of(file)
    flags = "(?mi)" if "--ignore-case" in options else "(?m)"
    is_found = False
    for sought in options.get("--regexp", call.words[:1]):
        with contextlib.suppress(patterns.BadPattern):
            is_found |= bool(text) and (sought in text or patterns.has(flags + sought.replace("\\|", "|"), text))
    if not is_found or call.program == "grep":
        return is_found
    is_skipped = os.path.basename(file).startswith(".") and not options.keys() & {"--hidden", "-u"}
    return not is_skipped and bool(options.keys() & {"--no-ignore", "-u"} or not _is_ignored(file))


def _is_ignored(file: str) -> bool:
    import subprocess

    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        command = [
            "git",
            "-c",
            "core.fsmonitor=",
            "-C",
            os.path.dirname(file),
            "check-ignore",
            "-q",
            "--no-index",
            file,
        ]
        return subprocess.run(command, capture_output=True, timeout=1).returncode == 0
    return False
