"""File patterns, for gates and triggers: git's wildcards and the shell's braces.

A bare name is found at any depth, and a folder covers all that is in it. Where a pattern can be read in two ways, it
covers both: `app/[id]` is a folder of that name as well as `app/i`. The libraries are slow to import, so snapshots hold
what these functions return, for the hooks.
"""

import contextlib
import itertools
import re
from functools import lru_cache

from hardwon.core.errors import InvalidInput

_MAX_ALTERNATIVES = 1000
_MAX_READINGS = 64
_PIECE = re.compile(
    r"""(?P<quoted> \[[*?\[]\] | \\[][{}*?!#,\ ] )
      | (?P<set> \[[^][/\\]+\] )
      | (?P<deep> (?<=[^/*])\*\*+ | \*\*+(?=[^/*]) )
      | (?P<plain> [][\\\s] )
      | .""",
    re.VERBOSE | re.DOTALL,
)


def check(glob: str) -> None:
    if "{" in glob and _expanded(glob) is None:
        raise InvalidInput(f"The braces in `{glob}` stand for over {_MAX_ALTERNATIVES:,} names. Use `*` or `?`.")


def alternatives(glob: str) -> list[str]:
    """The pattern as written, and what its braces stand for. Each also with its backslashes read as on Windows."""
    spellings = dict.fromkeys([glob, glob.replace("\\", "/")])
    return list(
        dict.fromkeys([*spellings, *(one for each in spellings if "{" in each for one in _expanded(each) or ())])
    )


@lru_cache(maxsize=4096)
def regex(alternative: str) -> str:
    """For `re` and RE2. It matches from the start of a path that has no leading slash."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    start = "/" if "/" in alternative.rstrip("/") else "/**/"
    pieces = _PIECE.finditer(alternative.removeprefix("./").strip("/") or ".")
    readings = itertools.islice(itertools.product(*map(_readings, pieces)), _MAX_READINGS)
    found = (GitIgnoreSpecPattern.pattern_to_regex(start + "".join(reading))[0] for reading in readings)
    return "|".join(re.sub(r"\(\?P<\w+>", "(?:", one) for one in found if one)  # a group's name may come only once


def _expanded(glob: str) -> list[str] | None:
    import bracex

    try:
        return bracex.expand(glob, keep_escapes=True, limit=_MAX_ALTERNATIVES)
    except bracex.ExpansionLimitException:
        return None


def _readings(piece: re.Match[str]) -> list[str]:
    """In git's syntax."""
    text = piece[0]
    match piece.lastgroup:
        case "quoted":
            return ["\\" + text[1]]
        case "plain":
            return ["\\" + text]
        case "deep":  # `src/**.py`, which git would not follow into folders
            return ["*", "*/**/*"]
        case "set":
            with contextlib.suppress(re.error):  # `[post-id]` is no range
                return ["\\" + text, re.compile(text).pattern]
            return ["\\" + text]
    return [text]
