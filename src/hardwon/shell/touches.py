"""The files that a program's arguments say it will change, delete or read."""

import posixpath
import re
from collections.abc import Sequence

from hardwon.shell import inline
from hardwon.shell.invocation import Access, Invocation

_EVERY_OPERAND: dict[str, Access] = {
    **dict.fromkeys(["tee", "touch", "truncate", "sponge"], "edit"),
    **dict.fromkeys(["rm", "rmdir", "unlink", "shred", "trash", "rimraf"], "delete"),
    **dict.fromkeys(["cat", "head", "tail", "less", "more", "bat", "nl", "strings", "xxd", "base64"], "read"),
    **dict.fromkeys(["tac", "od", "hexdump", "cut", "sort", "diff", "cmp", "comm", "paste", "rev", "fold"], "read"),
    **dict.fromkeys(["uniq", "column", "pr", "expand", "iconv", "zcat", "batcat", "base32", "view"], "read"),
}
_SCRIPTED = ("sed", "perl", "grep", "rg", "awk", "jq", "yq")  # their first operand is not a file
_COPYING = ("cp", "mv", "scp", "rsync", "install", "ln")
_SAVING = ("curl", "wget", "sort")
PROGRAMS = (*_EVERY_OPERAND, *_SCRIPTED, *_COPYING, *_SAVING, "dd", "find", "git", "apply_patch", "patch")
ANY_PROGRAM = (*PROGRAMS, "source", ".", "tar", "zip", "rtk", *inline.INTERPRETERS)  # whose files are only partly known
_GIT_READERS = ("show", "cat-file", "diff", "blame", "grep", "log")
_GIT_SHOWS_NO_TEXT = {"--stat", "--name-only", "--name-status", "--numstat", "--shortstat", "--quiet", "-s", "-t", "-e"}
_DELETED = re.compile(r"^(?:\*\*\* Delete File: |--- a/(?=.+\n\+\+\+ /dev/null))(.+)", re.MULTILINE)
_PATCHED = re.compile(r"^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): |\+\+\+ b/)(.+)", re.MULTILINE)


def of(call: Invocation, stdin: str) -> list[tuple[Access, str]]:
    program, words, options = call.program, call.words, call.options
    if program in inline.INTERPRETERS:
        return list(inline.files_of(call, stdin))
    if program == "git" and words[:1] == ("mv",):
        program, words = "mv", words[1:]
    if program == "git" and words and words[0] in _GIT_READERS:
        return [("read", path) for path in _shown_by_git(call)]
    if program in ("source", ".", "tar", "zip"):
        return [("read", word) for word in (words[:1] if program in ("source", ".") else _packed(call))]
    if program == "curl" and (sent := _sent(call)):
        kept: list[tuple[Access, str]] = [("edit", path) for path in options.get("--output", ()) if path != "-"]
        return [*kept, *(("read", path) for path in sent)]
    if program in _SAVING and (saved := [path for path in options.get("--output", ()) if path != "-"]):
        return [("edit", path) for path in saved]
    if program == "jq" and any(name.startswith(("--arg", "--slurpfile", "--rawfile")) for name in options):
        return []  # these take two values, so its filter cannot be told from a file
    if program in _EVERY_OPERAND:
        return [(_EVERY_OPERAND[program], word) for word in words]
    if program in _SCRIPTED:
        files = words if options.keys() & {"--expression", "--regexp", "--file"} else words[1:]
        in_place = "--in-place" in options or "inplace" in options.get("--include", ())
        return [("edit" if in_place else "read", word) for word in files]
    if program in _COPYING and len(words) + ("--target-directory" in options) > 1:
        *sources, target = [*words, *options.get("--target-directory", [])]
        inside = [posixpath.join(target, posixpath.basename(source)) for source in sources]
        taken: Access = "delete" if program == "mv" else "read"
        return [*(("edit", path) for path in (target, *inside)), *((taken, source) for source in sources)]
    if program == "dd":
        return [("edit" if word[0] == "o" else "read", word[3:]) for word in words if word[:3] in ("of=", "if=")]
    if program == "find" and "-delete" in options:
        return [("delete", word) for word in words[:1]]
    if program == "git" and words[:1] == ("rm",) and "--cached" not in options:
        return [("delete", word) for word in words[1:]]
    if program in ("apply_patch", "patch") or (program, words[:1]) in (("git", ("apply",)), ("git", ("am",))):
        patch = "\n".join([stdin, *words])
        paths = _PATCHED.findall(patch) or (words[:1] if program == "patch" else [])
        changed: dict[Access, Sequence[str]] = {"edit": paths, "delete": _DELETED.findall(patch)}
        return [(how, path.strip()) for how, some in changed.items() for path in some if "--check" not in options]
    return []


def _shown_by_git(call: Invocation) -> list[str]:
    """A revision among them is taken for a file too, which harms nothing."""
    verb, *operands = call.words
    if call.options.keys() & _GIT_SHOWS_NO_TEXT - {"-e" * (verb == "grep")}:
        return []
    if verb == "log" and not call.options.keys() & {"-p", "--patch"}:
        return []
    named = operands[1:] if verb == "grep" else operands
    return [word.rpartition(":")[2] for word in named if not word.startswith((":!", ":^", ":("))]


def _packed(call: Invocation) -> Sequence[str]:
    packs = call.program == "zip" or call.options.keys() & {"-c", "--create", "-czvf", "-cvzf"}
    skips = call.options.keys() & {"--exclude", "-x"}
    return call.words[1:] if (packs or "".join(call.words[:1]).startswith("c")) and not skips else ()


def _sent(call: Invocation) -> list[str]:
    given = [*call.options.get("--data", ()), *call.options.get("--form", ())]
    files = (found[1] for value in given if (found := re.match(r"(?:\w+=)?@([^;]+)", value)))
    return [*files, *call.options.get("--upload-file", ())]
