"""A search of a folder reads a protected file in it only if it would print some of that file."""

import contextlib
import os

from hardwon.gates import content
from hardwon.gates.calls import SEARCH_TOOL
from hardwon.shell.invocation import Invocation

_NARROWING = {"--include", "--exclude", "--exclude-dir", "--glob", "--iglob", "--type", "--type-not", "--file"}
_PRINTS_NO_LINES = {"-l", "-L", "-c", "--quiet", "--count", "--files", "--files-with-matches"}


def is_deep(call: Invocation) -> bool:
    is_recursive = call.program in ("rg", SEARCH_TOOL) or (call.program == "grep" and "--recursive" in call.options)
    return is_recursive and not call.options.keys() & (_NARROWING | _PRINTS_NO_LINES)


def shows(call: Invocation, file: str) -> bool:
    import re2

    options, text = call.options, content.text_of(file)
    flags = "(?mi)" if "--ignore-case" in options else "(?m)"
    is_found = False
    for sought in options.get("--regexp", call.words[:1]):
        with contextlib.suppress(re2.error):
            is_found |= bool(text) and (sought in text or content.has(flags + sought.replace("\\|", "|"), text))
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
