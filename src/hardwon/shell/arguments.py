"""Sorts a program's arguments into subcommands, options and operands, each under its main name."""

import re
from collections.abc import Sequence

from hardwon.shell import programs
from hardwon.shell.invocation import Invocation, joined
from hardwon.shell.programs import Option

_COMMON = {name: Option((main,), False) for name, main in (("--help", "--help"), ("--dry-run", "--dry-run"))}
_QUIET = {name: Option(("--quiet",), False) for name in ("-q", "--quiet")}
_FOLDER_OPTIONS = {"git": "-C", "make": "--directory", "terraform": "-chdir"}
_LONGEST_GUESSED_BUNDLE = 4  # to an unknown program, `-rf` is two options and `-force` is one
_NO_VERB = re.compile(r"^\d|=|\.(?:ini|cfg|conf|toml|ya?ml|json|env)$")  # so it is the value of the option before it


def read(argv: Sequence[str], folder: str = ".") -> Invocation:
    reader = _Reader(programs.name_of(argv[0]))
    rest = list(reversed(argv[1:]))
    while rest:
        word = rest.pop()
        if word == "--":
            reader.options["--"] = []
            reader.operands += reversed(rest)
            break
        if word.startswith("-") and len(word) > 1:
            reader.option(word, rest)
        else:
            reader.positional(word)
    program, *verbs = reader.command
    for path in reader.options.pop(_FOLDER_OPTIONS.get(program, ""), ()):
        folder = joined(folder, path)
    loose = {len(verbs) + index: name for index, name in reader.loose.items()}
    words = (*verbs, *reader.operands)
    return Invocation(program, tuple(argv[1:]), words, len(verbs), reader.options, loose, folder, path=argv[0])


class _Reader:
    def __init__(self, name: str) -> None:
        self.command = name.split(" ") if name in programs.OPTIONS else [name]
        self.operands: list[str] = []
        self.options: dict[str, list[str]] = {}
        self.loose: dict[int, str] = {}
        self._unknown = ""  # the option just read, if it may take a value

    def positional(self, word: str) -> None:
        unknown, self._unknown = self._unknown, ""
        if not self.operands and self._wants_verb():
            if unknown and _NO_VERB.search(word):
                self.options[unknown].append(word)
            elif not (self.command == ["cargo"] and word.startswith("+")):  # which names a toolchain
                self._verb(word)
            return
        if unknown:
            self.loose[len(self.operands)] = unknown
        self.operands.append(word)

    def option(self, word: str, rest: list[str]) -> None:
        self._unknown = ""
        name, equals, value = word.partition("=")
        if self.command[0] == "terraform" and name not in _COMMON:  # it takes one dash or two
            name = "-" + name.lstrip("-")
        known = self._known(name)
        is_bundle = not (known or name.startswith("--") or self.command[0] in programs.ONE_DASH)
        if is_bundle and len(name) > 2 and (self.command[0] in programs.OPTIONS or _is_short(name)):
            self._bundle(word[1:], rest)
        elif known:
            self._record(known, [value] if equals else [rest.pop()] if known.takes_value and rest else [])
        else:
            self.options.setdefault(name, []).extend([value] if equals else [])
            self._unknown = "" if equals else name

    def _bundle(self, letters: str, rest: list[str]) -> None:
        for index, letter in enumerate(letters):
            known, tail = self._known("-" + letter) or Option(("-" + letter,), False), letters[index + 1 :]
            if known.takes_value:
                self._record(known, [tail.removeprefix("=")] if tail else [rest.pop()] if rest else [])
                return
            self._record(known, [])
            if known.names == ("--in-place",):  # what follows is the backup's suffix
                return

    def _record(self, option: Option, values: list[str]) -> None:
        for name in option.names:
            self.options.setdefault(name, [])
        self.options[option.names[0]] += values

    def _known(self, name: str) -> Option | None:
        for length in range(len(self.command), 0, -1):
            command = " ".join(self.command[:length])
            if command in programs.OPTIONS and (found := programs.options_of(command).get(name)):
                return found
            if self.command[0] in programs.OWN_OPTIONS:
                break
        if name == "-h" and self.command[0] == "git":
            return _COMMON["--help"]
        return _COMMON.get(name) or _QUIET.get(name)

    def _wants_verb(self) -> bool:
        wanted = programs.VERBS.get(" ".join(self.command[:2])) or programs.VERBS.get(self.command[0], 0)
        return len(self.command) <= wanted

    def _verb(self, word: str) -> None:
        if self.command[0] == "kubectl" and len(self.command) == 2 and "/" in word:  # pod/web-1
            word, _, name = word.partition("/")
            self.operands.append(name)
        spelled = " ".join([*self.command, word])
        if spelled in programs.MAIN_NAMES:
            self.command = programs.MAIN_NAMES[spelled].split()
        elif len(self.command) == 1 and word not in programs.BUILT_IN.get(self.command[0], (word,)):
            self.command += ["run", word]
        else:
            self.command.append(word)


def _is_short(name: str) -> bool:
    return len(name) <= _LONGEST_GUESSED_BUNDLE and name[1:].isalpha()
