"""The form of a gate that somebody spells out."""

from collections.abc import Sequence
from dataclasses import replace

from hardwon.core import globs
from hardwon.core.errors import InvalidInput
from hardwon.gates import checks, examples
from hardwon.gates.gate import Form
from hardwon.gates.pattern import CallPattern, tool_name

ACCESSES = ("edit", "delete", "read")

CHECKS = {"tests": checks.TESTS, "lint": checks.LINT, "types": checks.TYPES, "build": checks.BUILD}


def form(
    command: str,
    *,
    branches: Sequence[str],
    unless: Sequence[str],
    paths: Sequence[str],
    access: Sequence[str],
    tools: Sequence[str],
    needs: Sequence[str],
    instead: str,
) -> Form:
    if not (command or paths or tools):
        raise InvalidInput("A gate needs a command, a path or a tool.")
    if empty := [name for name in (*branches, *unless, *paths) if not name.strip("/ ")] + [
        name for name in tools if not tool_name(name).strip("_")
    ]:
        raise InvalidInput(f"{empty[0]!r} names nothing.")
    for path in paths:
        globs.check(path)
    patterns = _command(command) if command else []
    if (branches or unless) and not patterns:
        raise InvalidInput("A branch or an exception goes with a command.")
    if branches and any(pattern.program != "git" for pattern in patterns):
        raise InvalidInput("Only a git command can be held to a branch.")
    if needs and tools:
        raise InvalidInput("Only a command or a path can wait for a check.")
    patterns = [
        replace(one, branches=tuple(branches) or one.branches, unless=tuple(_main_name(one, name) for name in unless))
        for one in patterns
    ]
    patterns += [CallPattern(path=path, access=tuple(access) or ("edit",)) for path in paths]
    patterns += [CallPattern(tool=name) for name in tools]
    return Form(tuple(patterns), tuple(CHECKS.get(need) or _command(need)[0] for need in needs), instead)


def _command(text: str) -> list[CallPattern]:
    found = examples.patterns(text)
    if not found or found[0].program.startswith("-"):
        raise InvalidInput(
            f"{text!r} is not one command. Give a program and its arguments, such as `git push --force`."
        )
    return found


def _main_name(pattern: CallPattern, name: str) -> str:
    """Of an option, however it was spelled. Anything else is a wrapper."""
    if not name.startswith("-"):
        return name
    return next(iter(_command(" ".join([pattern.program, *pattern.verbs, name]))[0].options), name)
