"""What a gate looks for: a command by its structure, a file, a tool, or the text that one of them writes."""

import os
import posixpath
import re
from dataclasses import dataclass, fields, replace
from fnmatch import fnmatchcase

from hardwon.core.model import Json
from hardwon.core.redact import MASK
from hardwon.gates.location import CallLocation
from hardwon.shell import programs, sql
from hardwon.shell.invocation import EVERY_BRANCH, UNKNOWN, Invocation

TAKES_PATHS = {"rm", "rmdir", "shred"}  # their operands are compared as files, wherever they are named from
ANY_FILE = "*"  # of the worktree
COMMENT, BY_GIT = r"^\s*(//|#|/?\*)", "^(Merge|Revert|fixup!|squash!) "
EMOJI = r"[\x{1F000}-\x{1FAFF}\x{FE0F}\x{2614}-\x{26FF}✅✨❌❎❓-❗❤➕-➗⭐⏰⏳]"  # not ✓, ★ or →
_IN_WORDS = {COMMENT: "that is a comment", BY_GIT: "that git wrote", EMOJI: "that has an emoji"}
_DOING = {
    "edit": "changing",
    "delete": "deleting",
    "read": "reading",
    "create": "creating",
    "modify": "changing existing",
}


@dataclass(frozen=True, slots=True)
class CallPattern:
    """A call matches if it has all that is named here. It may have more. Operands, values and branches are globs."""

    program: str = ""
    verbs: tuple[str, ...] = ()
    options: tuple[str, ...] = ()  # `--name` or `--name=value`
    operands: tuple[str, ...] = ()
    branches: tuple[str, ...] = ()  # any of them
    unless: tuple[str, ...] = ()  # options, or wrappers, that make it acceptable
    feeds: str = ""
    alone: bool = False  # with no operands at all
    path: str = ""
    access: tuple[str, ...] = ()  # what must not be done to `path`
    tool: str = ""
    check: str = ""  # among a gate's needs: a kind of run, such as "the tests", by whatever program
    part: str = ""  # where `text` is sought: the "lines" added to `path`, the "message" or the new "branch_name"
    text: str = ""  # a regular expression
    must: bool = False  # it is a match when `text` is missing
    finish: bool = False  # no call, but the end of a turn in which `path` was changed

    @classmethod
    def of(cls, call: Invocation) -> "CallPattern":
        """All that an example spells out."""
        options = [f"{name}={call.words[index]}" for index, name in call.loose.items()]
        for name, values in call.options.items():
            if values or name not in call.loose.values():
                options += [f"{name}={value}" for value in values] or [name]
        words = [word for index, word in enumerate(call.words) if index not in call.loose]
        verbs = call.verbs or int(bool(words) and _has_subcommands(call.program) and words[0].isidentifier())
        operands = words[verbs:]
        if call.program in TAKES_PATHS:
            operands = [posixpath.normpath(_whole(word)) for word in operands]
        elif (call.program, *words[:2]) == ("git", "push", "origin"):
            operands = []  # the usual remote stands for any
        branches = (call.branch,) if call.branch not in ("", EVERY_BRANCH, UNKNOWN) else ()
        return cls(call.program, tuple(words[:verbs]), tuple(options), tuple(operands), branches, feeds=call.feeds)

    @classmethod
    def from_json(cls, data: Json) -> "CallPattern":
        parts: Json = {name: tuple(part) if isinstance(part, list) else part for name, part in data.items()}
        return cls(**parts)

    def to_json(self) -> Json:
        return {one.name: value for one in fields(self) if (value := getattr(self, one.name))}

    def matches(self, call: Invocation, site: CallLocation) -> bool:
        if call.program != self.program or call.elsewhere or self.feeds not in ("", call.feeds):
            return False
        if call.is_rehearsal and not {"--dry-run", "--help", "--version"} & set(self.options):
            return False
        if (operands := self._after_verbs(call)) is None or (self.alone and operands):
            return False
        return (
            all(_has_option(call, option) for option in self.options)
            and not any(name in call.via or _has_option(call, name) for name in self.unless)
            and all(self._has_operand(call, operands, wanted, site) for wanted in self.operands)
            and (not self.branches or self.is_on(site.branch(call)))
        )

    def is_on(self, branch: str) -> bool:
        return branch == EVERY_BRANCH or any(fnmatchcase(branch, glob) for glob in self.branches)

    def matches_tool(self, name: str) -> bool:
        """Each host joins a server's name to its tool's in its own way, and Cursor leaves the server out."""
        ours, theirs = tool_name(self.tool), tool_name(name)
        if name.startswith("MCP:") and ours.endswith("_" + theirs):
            return True
        return fnmatchcase(theirs, ours) or ("mcp" in name.lower() and fnmatchcase(theirs, "*_" + ours))

    def __str__(self) -> str:
        on = f" on {' or '.join(self.branches)}" * bool(self.branches)
        files = "any file" if self.path == ANY_FILE else f"`{self.path}`"
        wording = f"that {'does not match' if self.must else 'matches'} `{self.text}`"
        wording = wording if self.must else _IN_WORDS.get(self.text, wording)
        if self.finish:
            return f"finishing after a change to {files}{on}"
        if self.part == "lines":
            return f"adding a line {wording} to {files}{on}"
        if self.part == "message":
            return f"{replace(self, part='', text='')} with a message {wording}"
        if self.part:
            return f"a new branch with a name {wording}"
        if self.path:
            return f"{' or '.join(_DOING[access] for access in self.access) or 'in'} {files}{on}"
        if not (self.program or self.check or self.tool):  # among a gate's exceptions
            return on.lstrip() or f"text {wording}"
        if self.check:
            return self.check
        if self.tool:
            return f"the tool `{self.tool}`"
        words = [*self.verbs, *(option for option in self.options if option != "--"), *self.operands]
        if self.program == sql.PROGRAM:
            return f"the SQL `{' '.join(words).upper()}`" + " without WHERE" * bool(self.unless)
        exceptions = (f"with `{name}`" if name.startswith("-") else f"as `{name} ...`" for name in self.unless)
        return "".join(
            [
                f"`{' '.join([self.program, *words, *['-- FILE'] * ('--' in self.options and not self.operands)])}`",
                " with no arguments" * self.alone,
                f" piped to `{self.feeds}`" * bool(self.feeds),
                on,
                f", except {' or '.join(exceptions)}" * bool(self.unless),
            ]
        )

    def _after_verbs(self, call: Invocation) -> list[str] | None:
        wanted, rest = list(self.verbs), []
        for index, word in enumerate(call.words):
            if wanted and fnmatchcase(word, wanted[0]):
                del wanted[0]
            elif wanted and index not in call.loose:
                return None
            else:
                rest.append(word)
        return None if wanted else rest

    def _has_operand(self, call: Invocation, operands: list[str], wanted: str, site: CallLocation) -> bool:
        if self.program not in TAKES_PATHS:
            names = (name for word in operands for name in programs.operand_names(self.program, word))
            return any(fnmatchcase(name, wanted.removeprefix("./").replace(MASK, "*")) for name in names)
        wanted = os.path.expanduser(wanted)
        files = (site.file(call.folder, _whole(word)) for word in operands)
        return any(fnmatchcase(name, wanted) for file in files for name in (file.absolute, file.relative))


def tool_name(name: str) -> str:
    return re.sub(r"[^a-z0-9*]+", "_", name.lower()).removeprefix("mcp_")


def _has_subcommands(program: str) -> bool:
    """By convention, for a program of which nothing is known."""
    return program not in programs.OPTIONS and program not in TAKES_PATHS


def _whole(path: str) -> str:
    """To empty a folder is as good as to delete it."""
    return path.removesuffix("*") or "." if path == "*" or path.endswith("/*") else path


def _has_option(call: Invocation, option: str) -> bool:
    name, equals, wanted = option.partition("=")
    if name not in call.options or not equals:
        return name in call.options
    # Where the option is unknown, `--force wipe` may be a flag and an operand, in either order.
    guessed = () if call.options[name] or call.verbs == len(call.words) else enumerate(call.words)
    values = [*call.options[name], *(word for index, word in guessed if call.loose.get(index, name) == name)]
    return any(fnmatchcase(value, wanted.replace(MASK, "*")) for value in values)  # a secret may have been anything
