"""What a call writes, for the gates that look at it: added lines, a message, or a new branch's name."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from hardwon.core.errors import InvalidInput
from hardwon.gates.location import CallLocation
from hardwon.shell import changes, touches
from hardwon.shell.invocation import OUTPUT, UNKNOWN, Change, Invocation
from hardwon.text import patterns

_MAX_BYTES = 2**22
_MESSAGE_OPTIONS = ("--title", "--message", "--body", "--notes", "--trailer")
_MESSAGE_FILES = ("--file", "--body-file", "--notes-file")
_NAMES_NO_NEW_BRANCH = {"--delete", "--list", "--all", "--remotes", "--contains", "--merged", "--no-merged"}
_NAMES_NO_NEW_BRANCH |= {"--set-upstream-to", "--unset-upstream", "--edit-description", "--points-at", "--no-contains"}
_UNEXPANDED = re.compile(r"^\$|\$_|\$\{")


def check(regex: str) -> None:
    try:
        is_everywhere = patterns.has(regex, "") and patterns.has(regex, "\x01")
    except patterns.BadPattern as error:
        raise InvalidInput(
            f"`{regex}` is not a usable pattern ({error}). Put a backslash before `(`, `[` and the like to mean the "
            "character itself. The syntax is RE2's: no look-around or back-references."
        ) from error
    if is_everywhere:
        raise InvalidInput(f"The pattern `{regex}` matches any text.")


def found_among(regexes: Sequence[str], text: str) -> Iterator[str]:
    """Those that a line of the text may match."""
    return (regexes[place] for place in patterns.found_among(regexes, text.replace("\r\n", "\n"), "m"))


def added_line(regex: str, made: Sequence[Change], file: str, is_spared: Callable[[str], bool]) -> str | None:
    """A line that matches, if the changes leave `file` with more such lines. To move or reword one adds none."""

    def matching(text: str) -> list[str]:
        return [line.strip() for line in text.splitlines() if patterns.has(regex, line) and not is_spared(line)]

    if not (new := matching("\n".join(change.added for change in made))):
        return None
    was_replaced = any(change.is_whole for change in made)
    old = matching(text_of(file) if was_replaced else "\n".join(change.removed for change in made))
    return next((line for line in new if line not in old), new[0]) if len(new) > len(old) else None


def message(call: Invocation, line: Sequence[Invocation], site: CallLocation) -> str:
    """Of a commit, a tag or a pull request. Empty where the call gives none."""
    parts = [value for name in _MESSAGE_OPTIONS for value in call.options.get(name, ())]
    if call.options.keys() & {"--fixup", "--squash"} or (parts and parts == call.options.get("--trailer")):
        parts = [OUTPUT, *parts] if parts else []  # git supplies the subject
    for name in (value for option in _MESSAGE_FILES for value in call.options.get(option, ())):
        parts.append(call.stdin if name in ("-", "/dev/stdin") else _text_at(name, call, line, site))
    return "\n\n".join(parts).strip()


def with_sources(call: Invocation, line: Sequence[Invocation], site: CallLocation) -> Invocation:
    """With what its words leave unsaid: the folder that it searches, or the text of a patch or a draft from outside."""
    searches = "--recursive" in call.options if call.program == "grep" else call.program == "rg"
    if searches and not call.files and not any(one.feeds == "rg" == call.program for one in line):
        return replace(call, files=(("read", "."),))
    if call.program in ("cp", "mv") and len(call.words) == 2 and not site.file(call.folder, call.words[0]).relative:
        text = _text_at(call.words[0], call, line, site)
        return replace(call, changes=tuple(Change(path, text, is_whole=True) for _, path in call.files[:2]))
    applies = call.program == "patch" or (call.program, *call.words[:1]) in (("git", "apply"), ("git", "am"))
    if not applies or call.changes:
        return call
    opened = (path for one in line if one.program == ">" for access, path in one.files if access == "read")
    names = [*call.words[1:], *call.options.get("--input", ()), *opened]
    patch = "\n".join(_text_at(name, call, line, site) for name in names)
    call = replace(call, files=tuple(touches.of(call, patch)))
    return replace(call, changes=tuple(changes.of(call, patch)))


def _text_at(name: str, call: Invocation, line: Sequence[Invocation], site: CallLocation) -> str:
    """The line may write the file before it uses it."""
    file = site.absolute(call.folder, name)
    written = [made.added for one in line for made in one.changes if site.absolute(one.folder, made.path) == file]
    return "\n".join(written) if written else text_of(site.readable(file))


def new_branch(call: Invocation) -> str:
    verb, *operands = call.words or ("",)
    if verb != "branch":
        return "".join(call.options.get("--create", ())[:1])
    if not operands or call.options.keys() & _NAMES_NO_NEW_BRANCH:
        return ""
    if call.options.keys() & {"--move", "--copy"}:
        return operands[-1]
    return "" if "--force" in call.options else operands[0]  # that resets one which is there


def is_known(text: str, *, is_name: bool) -> bool:
    """What only running could tell may yet turn out as a rule demands."""
    return UNKNOWN not in text if is_name else not _UNEXPANDED.search(text)


def text_of(file: str) -> str:
    with contextlib.suppress(OSError, ValueError):
        if os.path.isfile(file):  # a pipe would never end
            with open(file, encoding="utf-8-sig", errors="replace") as opened:
                return opened.read(_MAX_BYTES)
    return ""
