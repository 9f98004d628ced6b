"""One run of one program, in the same form however it was spelled."""

import posixpath
import re
import shlex
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Access = Literal["edit", "delete", "read"]

UNKNOWN = "$"  # a word that holds this is only known once the shell has expanded it
OUTPUT = "$_"  # of a substitution, where only running could tell it
EVERY_BRANCH = "*"
_QUOTING = re.compile(r"\\\n|['\"\\]")


class Change(NamedTuple):
    """Text that goes into a file."""

    path: str
    added: str
    removed: str = ""
    is_whole: bool = False  # it replaces all that the file held


@dataclass(slots=True)
class Invocation:
    program: str  # without its folder or version: `/usr/bin/pip3` is `pip`
    arguments: tuple[str, ...] = ()  # as written, unquoted
    words: tuple[str, ...] = ()  # subcommands under their main names, then operands
    verbs: int = 0  # how many of `words` are known to be subcommands
    options: dict[str, list[str]] = field(default_factory=dict)  # each under its main name, with its values
    loose: dict[int, str] = field(default_factory=dict)  # words that may be the value of the unknown option before them
    folder: str = "."  # from where the line starts, unless absolute or under `~`
    branch: str = ""  # for git: the one that it changes. Empty for whichever is checked out in `folder`
    via: tuple[str, ...] = ()  # the wrappers that run it, then its own name as written
    feeds: str = ""  # the program that its output is piped to
    after: tuple["Invocation", ...] = ()  # what must have succeeded for it to run
    files: tuple[tuple[Access, str], ...] = ()  # from `folder`
    elsewhere: bool = False  # in a container, or on another machine
    path: str = ""  # the program as written
    in_background: bool = False
    stdin: str = ""  # where the line spells it out
    changes: tuple[Change, ...] = ()  # to those of `files` whose new text the line spells out

    @property
    def text(self) -> str:
        return shlex.join([self.via[-1] if self.via else self.program, *self.arguments])

    @property
    def is_rehearsal(self) -> bool:
        """It only says what it would do, or how it is used."""
        dry = self.options.get("--dry-run")
        return (
            (dry is not None and not {"none", "false"} & set(dry))
            or "--help" in self.options
            or (self.program == "aws" and self.words[-1:] == ("help",))
            or ("--version" in self.options and not self.words)
        )


def unquoted(script: str) -> str:
    return _QUOTING.sub("", script)


def joined(folder: str, path: str) -> str:
    return posixpath.normpath(path if path.startswith(("/", "~", UNKNOWN)) else f"{folder}/{path}")
