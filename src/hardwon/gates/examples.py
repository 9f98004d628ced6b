"""Turns a command that somebody wrote out as an example into patterns."""

import re
from dataclasses import replace

from hardwon.gates.pattern import CallPattern
from hardwon.shell import sql
from hardwon.shell.invocation import Invocation
from hardwon.shell.script import invocations

_PLACEHOLDER = re.compile(r"<[\w -]+>|(?<!\S)(?:\.\.\.|…)(?!\S)")
_SQL = re.compile(
    r"(?i:drop\s+(?:table|database|schema|index)\b|truncate\s+table\b|delete\s+from\b)|(?:DROP|TRUNCATE|FLUSHALL|FLUSHDB|ALTER)\b"
)
_CHAIN = re.compile(r"&&|\|\||;\s*\S|\n")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
# These are named only as the way to run what follows.
_ONLY_WRAP = {"sh", "bash", "python", "node", "php", "ruby", "npx", "env", "bunx"}


def patterns(example: str) -> list[CallPattern]:
    """Empty unless it is one command: a rule about `a && b` forbids neither `a` nor `b`."""
    example = _PLACEHOLDER.sub("", example).strip().removeprefix("$ ")
    if _SQL.match(example):
        return [CallPattern.of(call) for call in sql.statements(example)]
    line = [] if _CHAIN.search(_QUOTED.sub("", example)) else invocations(example)
    if not line or any(call.program == ">" for call in line):
        return []
    if example == "yarn":  # the program, though alone it means `yarn install`
        return [CallPattern(example)]
    if line[0].feeds:
        return [replace(CallPattern.of(line[0]), options=())]
    if statements := [call for call in line if call.program == sql.PROGRAM]:
        return [CallPattern.of(call) for call in statements]
    while len(line) > 1 and line[0].program in _ONLY_WRAP and wraps(line[0], line[1]):
        del line[0]
    return [CallPattern.of(call) for call in line if call.via == line[0].via]


def wraps(outer: Invocation, inner: Invocation) -> bool:
    return bool(outer.via) and inner.via[:-1] == outer.via
