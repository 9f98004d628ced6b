"""Finds the runs of `hardwon` in a command line, however they are spelled."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardwon.shell.invocation import UNKNOWN, Invocation, unquoted

_OUR_NAME = re.compile(r"(?i)hardwon(?:\.exe|@[^/]*|\})?$")  # also in `$HARDWON`, or a path that lost its backslashes
_LOOP = re.compile(r"[;&\n][ \t]*done\b")
_REPEATERS = {"xargs", "watch", "find", "fd"}
_EXPANDED = re.compile(r"^~|^(?=\S*+$)\S*[*?{\[]")
_PLAIN = re.compile(r"[\w-]+")


class OwnCommand(NamedTuple):
    arguments: tuple[str, ...]  # as they were read
    certain: tuple[str | None, ...]  # the same, with None for words that only the running shell knows
    repeats: bool  # it may run more than once


def names_us(script: str) -> bool:
    """A quick test that spares most lines the grammar, which takes a while to load."""
    return "hardwon" in unquoted(script).lower()


def own_commands(script: str) -> list[OwnCommand]:
    if not names_us(script):
        return []
    from hardwon.shell.script import invocations

    # Variables and escapes are read only roughly: `$PWD` as `.`, and a Windows path without its backslashes.
    is_rough = any(sign in script for sign in (UNKNOWN, "`", "\\"))
    loops, found = bool(_LOOP.search(script)), []
    for arguments, is_fed in _runs(invocations(script)):
        certain = [
            None if _EXPANDED.search(word) or (is_rough and not _PLAIN.fullmatch(word)) else word for word in arguments
        ]
        found.append(OwnCommand(arguments, (*certain, *[None] * is_fed), is_fed or loops))
    return found


def _runs(line: Sequence[Invocation]) -> Iterator[tuple[tuple[str, ...], bool]]:
    """The arguments of each, and whether another program may add to them."""
    for call, following in zip(line, [*line[1:], None], strict=False):
        if call.program == "hardwon" or (call.via and _OUR_NAME.search(call.via[-1])):
            yield call.arguments, not _REPEATERS.isdisjoint(call.via)
        elif not (following and following.via[:-1] == call.via):  # it may be a wrapper that we do not know
            for number, word in enumerate(call.arguments[:-1], 1):
                if _OUR_NAME.search(word) and _PLAIN.fullmatch(call.arguments[number]):
                    rest = call.arguments[number:]
                    yield rest[: rest.index(":::")] if ":::" in rest else rest, True  # `parallel` has its input there
