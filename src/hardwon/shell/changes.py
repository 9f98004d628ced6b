"""The text that a command or a patch puts into files, as far as the call itself spells it out."""

import re
from collections.abc import Iterator, Sequence

from hardwon.shell.invocation import Change, Invocation

_HEADER = re.compile(r"(?:\*\*\* (Add File|Update File|Move to): |\+\+\+ )([^\t]+)")
_SUBSTITUTION = re.compile(r"(?<![a-zA-Z])s([^\w\s\\])((?:\\.|(?!\1)[^\\])*+)\1((?:\\.|(?!\1)[^\\])*+)\1", re.DOTALL)
_INSERTION = re.compile(r"\s*+(?:(?:\d++|\$|/(?:\\.|[^\\/])*+/),?){0,2}\s*+[aic]\\?\s*+(.+)", re.DOTALL)


def of(call: Invocation, stdin: str) -> Iterator[Change]:
    edited = [path for access, path in call.files if access == "edit"]
    if not edited:
        return
    if call.program in ("tee", "sponge"):
        yield from (Change(path, stdin, is_whole="--append" not in call.options) for path in edited)
    elif call.program in ("sed", "perl"):
        for script in call.options.get("--expression") or [word for word in call.words if word][:1]:  # BSD: `-i ''`
            yield from (Change(path, _plain(new), _plain(old)) for old, new in _replacements(script) for path in edited)
    elif call.program in ("apply_patch", "patch", "git"):
        for change in of_patch("\n".join([stdin, *call.words])):
            path = change.path if change.path in edited else change.path.removeprefix("b/")
            yield change._replace(path=path if path in edited else edited[0])


def of_patch(patch: str, *, is_whole: bool = False, only: Sequence[str] = ()) -> Iterator[Change]:
    """A unified diff, a `*** Begin Patch` envelope, or a `ToolCall.patch` with its files as `only`."""
    files: list[tuple[str, bool, list[str]]] = []
    lines = patch.split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        header = _HEADER.match(line)  # which an added line can look like
        if header and not (only and files and not any(file.endswith(header[2]) for file in only)):
            files.append((header[2].strip(), is_whole or header[1] == "Add File", []))
        elif files and not (line.startswith("--- ") and following.startswith("+++ ")):
            files[-1][2].append(line)
    for path, whole, body in files:
        added, removed = ("\n".join(line[1:] for line in body if line.startswith(sign)) for sign in "+-")
        yield Change(path, added, removed, whole)


def _replacements(script: str) -> list[tuple[str, str]]:
    if inserted := _INSERTION.fullmatch(script):
        return [("", inserted[1])]
    return [(old, new) for _, old, new in _SUBSTITUTION.findall(script)]


def _plain(text: str) -> str:
    return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), text, flags=re.DOTALL)
