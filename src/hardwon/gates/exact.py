"""The form of a gate that somebody spells out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack

from hardwon.capture.sanitise import safe_text
from hardwon.core import globs
from hardwon.core.errors import InvalidInput
from hardwon.core.redact import MASK
from hardwon.gates import checks, content, examples
from hardwon.gates.gate import Form
from hardwon.gates.pattern import ANY_FILE, CallPattern, tool_name
from hardwon.runtime.arguments import one_of

ACCESSES = ("edit", "delete", "read", "create", "modify")

CHECKS = {"tests": checks.TESTS, "lint": checks.LINT, "types": checks.TYPES, "build": checks.BUILD}

_BARE_STASH = CallPattern("git", ("stash", "push"))


class Parts(TypedDict, total=False):
    """The options of `gate add`. One text may stand for a list of one."""

    paths: Sequence[str]
    access: Sequence[str]
    tools: Sequence[str]
    branches: Sequence[str]
    adds: Sequence[str]
    message: Sequence[str]
    message_must: Sequence[str]
    branch_name: Sequence[str]
    branch_name_must: Sequence[str]
    unless: Sequence[str]
    except_commands: Sequence[str]
    except_paths: Sequence[str]
    except_branches: Sequence[str]
    except_tools: Sequence[str]
    except_text: Sequence[str]
    needs: Sequence[str]
    finish: bool
    ask: bool
    instead: str


REGEXES = ("adds", "message", "message_must", "branch_name", "branch_name_must", "except_text")
LISTS = [name for name, kind in Parts.__annotations__.items() if kind not in (bool, str)]
Lists = dict[str, list[str]]


def form(command: str | Sequence[str] = "", **parts: Unpack[Parts]) -> Form:
    """Of several commands, paths, tools or patterns, any one is a match."""
    if unknown := parts.keys() - Parts.__annotations__.keys():
        raise InvalidInput(f"A gate has no part `{min(unknown)}`. Choose from: {', '.join(Parts.__annotations__)}.")
    given = {name: _checked(name, parts.get(name)) for name in LISTS}
    commands = [one for text in _texts(command) if text for one in _command(text)]
    if any(text.split()[:2] == ["git", "stash"] for text in given["except_commands"]):
        # Alone it means `git stash push`, but whoever excepts one subcommand means all the others.
        commands = [replace(one, verbs=("stash",)) if one == _BARE_STASH else one for one in commands]
    finish, ask = bool(parts.get("finish")), bool(parts.get("ask"))
    written = _written(commands, given)
    _check_together(given, bool(commands), bool(written), finish, ask)
    if given["message"] or given["message_must"]:
        commands = []  # they only say whose message it is
    patterns = [replace(one, unless=tuple(_main_name(one, name) for name in given["unless"])) for one in commands]
    patterns += [*written, *_files(given, finish), *(CallPattern(tool=name) for name in given["tools"])]
    if not patterns:
        raise InvalidInput("A gate needs a command, a path, a tool, or text to look for.")
    exceptions = [
        *(one for text in given["except_commands"] for one in _command(text)),
        *(CallPattern(path=path) for path in given["except_paths"]),
        *(CallPattern(branches=(name,)) for name in given["except_branches"]),
        *(CallPattern(tool=name) for name in given["except_tools"]),
        *(CallPattern(text=regex) for regex in given["except_text"]),
    ]
    return Form(
        tuple(dict.fromkeys(replace(one, branches=tuple(given["branches"]) or one.branches) for one in patterns)),
        tuple(CHECKS.get(need) or _command(need)[0] for need in given["needs"]),
        safe_text(parts.get("instead") or "").strip(),
        ask=ask,
        exceptions=tuple(exceptions),
    )


def _texts(values: Any) -> list[str]:
    listed = [] if values is None else values if isinstance(values, list | tuple) else [values]
    if odd := [value for value in listed if not isinstance(value, str)]:
        raise InvalidInput(f"A part of a gate must be text, and {odd[0]!r} is not.")
    return [safe_text(value) for value in listed]


def _checked(name: str, values: Any) -> list[str]:
    texts = [text.replace(MASK, r"\S+") if name in REGEXES else text.strip() for text in _texts(values)]
    for text in texts:
        if name in REGEXES:
            content.check(text)
        elif not (tool_name(text).strip("_") if name.endswith("tools") else text.strip("/ ")):
            raise InvalidInput(f"{text!r} names nothing.")
        elif name.endswith("paths"):
            globs.check(text)
    return [one_of(name, text, ACCESSES) for text in texts] if name == "access" else texts


def _check_together(given: Lists, has_command: bool, has_wording: bool, finish: bool, ask: bool) -> None:
    """A part that could have no effect is refused, since its author counts on it."""
    has_files = bool(given["paths"] or given["adds"] or given["access"])
    has_message = given["message"] or given["message_must"]
    is_held = given["branches"] or given["except_branches"]
    faults = {
        "`unless` goes with a command. For a message, use `except`.": (
            given["unless"] and (has_message or not has_command)
        ),
        "Only a command or a path can wait for a check, or be held to a branch.": (
            given["tools"] and (given["needs"] or is_held)
        ),
        "`adds` looks at edits, and takes no `access`.": given["adds"] and given["access"],
        "An excepted text goes with added lines, a message or a branch's name.": (
            given["except_text"] and not (given["adds"] or has_wording)
        ),
        "An excepted tool goes with a tool.": given["except_tools"] and not given["tools"],
        "An excepted path goes with a command or with files.": (
            given["except_paths"] and not (has_command or has_files or finish)
        ),
        "`finish` takes `needs`, and paths if only changes to those call for the checks.": finish
        and (not given["needs"] or ask or has_command or has_wording or given["adds"] or given["access"]),
    }
    if fault := next((text for text, is_there in faults.items() if is_there), ""):
        raise InvalidInput(fault)


def _written(commands: list[CallPattern], given: Lists) -> list[CallPattern]:
    carriers = {"message": commands or [CallPattern("git", ("commit",))], "branch_name": [CallPattern("git")]}
    return [
        replace(one, part=part, text=regex, must=bool(suffix))
        for part, patterns in carriers.items()
        for suffix in ("", "_must")
        for regex in given[part + suffix]
        for one in patterns
    ]


def _files(given: Lists, finish: bool) -> list[CallPattern]:
    paths = given["paths"] or [ANY_FILE] * bool(finish or given["adds"] or given["access"])
    if finish:
        return [CallPattern(path=path, finish=True) for path in paths]
    if given["adds"]:
        return [CallPattern(path=path, part="lines", text=regex) for path in paths for regex in given["adds"]]
    return [CallPattern(path=path, access=tuple(given["access"]) or ("edit",)) for path in paths]


def _command(text: str) -> list[CallPattern]:
    found = examples.patterns(text)
    if not found or found[0].program.startswith("-"):
        raise InvalidInput(
            f"{text!r} is not one command. Give a program and its arguments, such as `git push --force`."
        )
    if found[0] == CallPattern(text.split()[0]) and len(text.split()) > 1:
        raise InvalidInput(
            f"{text!r} would stop every use of {found[0].program}: a gate cannot tell that option apart."
        )
    return found


def _main_name(pattern: CallPattern, name: str) -> str:
    """Of an option, however it was spelled. Anything else is a wrapper."""
    if not name.startswith("-"):
        return name
    return next(iter(_command(" ".join([pattern.program, *pattern.verbs, name]))[0].options), name)
