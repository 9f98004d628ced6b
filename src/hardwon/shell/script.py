"""Follows a command line as the shell would, and lists what it would run. A mention is not an execution."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest

from tree_sitter import Node

from hardwon.shell import arguments, changes, git, grammar, sql, touches, wrappers
from hardwon.shell.grammar import ParsedCommand, text_of
from hardwon.shell.invocation import OUTPUT, UNKNOWN, Access, Change, Invocation, joined
from hardwon.shell.words import Expander

_MAX_DEPTH = 12  # scripts within scripts
_MAX_REPEATS = 500  # of loop bodies and functions, in all
_MAX_AFTER = 20
_KEYWORDS = {"then", "do", "else", "elif", "if", "while", "until", "{", "!"}  # left over where the grammar gave up
_BACKTICKS = re.compile(r"(?<!\\)`([^`]+)`")


def invocations(script: str) -> list[Invocation]:
    """In order. A wrapper is listed, and then what it runs. It never raises: what cannot be read is left out."""
    line = _Line()
    with contextlib.suppress(RecursionError):
        _Shell(line).run_script(script)
    return line.found


@dataclass(slots=True)
class _Line:
    found: list[Invocation] = field(default_factory=list)
    checked_out: dict[str, str] = field(default_factory=dict)
    repeats: int = 0
    substituted: list[Invocation] = field(default_factory=list)  # what ran in the latest step to have substitutions


@dataclass(slots=True)
class _Shell:
    line: _Line
    folder: str = "."
    earlier_folder: str = UNKNOWN
    variables: dict[str, str] = field(default_factory=lambda: {"HOME": "~", "PWD": "."})
    functions: dict[str, Node] = field(default_factory=dict)
    settings: frozenset[str] = frozenset()  # "errexit" and "pipefail"
    via: tuple[str, ...] = ()
    after: tuple[Invocation, ...] = ()
    elsewhere: bool = False
    depth: int = 0

    def run_script(self, script: str) -> None:
        if script and self.depth < _MAX_DEPTH:
            self._run([grammar.parse(script)])

    def _child(self) -> "_Shell":
        return replace(self, variables=dict(self.variables), functions=dict(self.functions), depth=self.depth + 1)

    def _run(self, nodes: list[Node]) -> str:
        """Returns what the last step prints, where the line itself spells that out."""
        found, given, printed = self.line.found, self.after, ""
        pipeline: list[Invocation] = []
        last: list[Invocation] = []
        for step in grammar.steps(nodes):
            if step.joint == "&&" or (step.joint == ";" and "errexit" in self.settings):
                self.after = (*self.after, *(pipeline if "pipefail" in self.settings else last))[-_MAX_AFTER:]
            elif step.joint != "|":
                self.after = given
            start = len(found)
            printed = self._step(step, printed if step.joint == "|" else "")
            if step.joint == "|" and len(found) > start:
                to_shell = found[-1].program in wrappers.SHELLS or found[-1].program in ("source", ".")
                for call in pipeline if to_shell else last:
                    call.feeds = "sh" if to_shell else found[-1].program
            for call in found[start:] if step.in_background else ():
                call.in_background = True
            last = [] if step.negated else found[start:]
            pipeline = [*pipeline, *last] if step.joint == "|" else last
        self.after = given
        return printed

    def _step(self, step: ParsedCommand, stdin: str) -> str:
        expander = Expander(self.variables, lambda node: self._child()._run(node.children))
        argv, first = [], len(self.line.found)
        for word in step.words:
            if word.type in ("variable_assignment", "subshell"):
                self._child()._compound(word)  # a prefix does not outlast its command
            else:
                argv += expander.fields(word)
        files: list[tuple[Access, str]] = []
        for redirect in step.redirects:
            stdin = self._redirect(redirect, expander, files) or stdin
        inside = self._child()._run(step.node.children) if step.node and step.node.type == "subshell" else ""
        if step.node and step.node.type != "subshell":
            self._compound(step.node)
        self.line.substituted = self.line.found[first:] or self.line.substituted
        while argv and argv[0] in _KEYWORDS:
            del argv[0]
        printed = inside or _printed(argv, stdin)
        if argv or files:
            start = len(self.line.found)
            appends = any(part.type in (">>", "&>>") for redirect in step.redirects for part in redirect.children)
            text = printed if any(re.match(r"[1&]?>", text_of(redirect)) for redirect in step.redirects) else ""
            text = text or stdin * (argv[:1] == ["cat"] and "-" in argv)
            written = (Change(path, text, is_whole=not appends) for access, path in files if access == "edit")
            if files:  # the shell opens these, in its own folder and even for a dry run
                opened = Invocation(">", folder=self.folder, files=tuple(files), elsewhere=self.elsewhere)
                self.line.found.append(replace(opened, changes=tuple(written), after=self.after))
            self._invoke(argv or [":"], stdin)
            if any(text_of(word) in git.WITHOUT_HOOKS for word in step.words):
                git.skip_hooks(self.line.found[start:])
        return "" if any(access == "edit" for access, _ in files) else printed

    def _redirect(self, node: Node, expander: Expander, files: list[tuple[Access, str]]) -> str:
        """Returns the text that it gives as input."""
        parts = {child.type: child for child in node.children}
        if node.type == "herestring_redirect":
            return expander.value(node.children[-1])
        if body := parts.get("heredoc_body"):
            if "heredoc_start" not in parts or set(text_of(parts["heredoc_start"])) & set("'\"\\"):
                return text_of(body)
            for script in _BACKTICKS.findall(text_of(body)):  # the grammar overlooks these
                self._child().run_script(script)
            return expander.value(body)
        if target := node.child_by_field_name("destination"):
            path = expander.value(target)
            if target.type == "process_substitution":
                return path if "<" in parts else ""
            if not (path.startswith("/dev/") or (parts.keys() & {">&", "<&"} and path.isdigit())):
                files.append(("read" if "<" in parts else "edit", path))
        return ""

    def _compound(self, node: Node) -> None:
        expander = Expander(self.variables, lambda inside: self._child()._run(inside.children))
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if node.type == "subshell":
            self._child()._run(node.children)
        elif node.type == "variable_assignment" and name:
            value = node.child_by_field_name("value")
            self.variables[text_of(name)] = expander.value(value) if value else ""
        elif node.type == "function_definition" and name and body:
            self.functions[text_of(name)] = body
        elif node.type == "for_statement" and body and (variable := node.child_by_field_name("variable")):
            values = [value for word in node.children_by_field_name("value") for value in expander.fields(word)]
            for number, item in enumerate(values or [UNKNOWN]):
                if not number or self._may_repeat():
                    self.variables[text_of(variable)] = item
                    self._run([body])
        else:
            self._run(node.children)

    def _may_repeat(self) -> bool:
        self.line.repeats += 1
        return self.line.repeats < _MAX_REPEATS

    def _invoke(self, argv: Sequence[str], stdin: str) -> None:
        call = arguments.read(argv, self.folder)
        call.via = (*self.via, argv[0].rpartition("/")[2])
        call.after, call.elsewhere = self.after, self.elsewhere
        call.files = tuple(touches.of(call, stdin))
        call.stdin, call.changes = stdin, tuple(changes.of(call, stdin))
        if call.program == "terraform" and call.words[:1] == ("apply",) and "-destroy" in call.options:
            call.words = ("destroy", *call.words[1:])
        elif call.program == "yarn" and not call.words:
            call.words, call.verbs = ("install",) * (not call.is_rehearsal), int(not call.is_rehearsal)
        self.line.found += git.resolved(call, self.line.checked_out) if call.program == "git" else [call]
        if call.program in sql.CLIENTS:
            self.line.found += sql.of_client(call, stdin)
        if argv[0] == OUTPUT and {*wrappers.SHELLS, "eval", "source", "."}.intersection(self.via[-1:]):
            for source in self.line.substituted:  # `sh -c "$(curl ...)"` is `curl ... | sh`
                source.feeds = "sh"
        self._follow(call)
        if (body := self.functions.get(argv[0])) and self.depth < _MAX_DEPTH and self._may_repeat():
            child = self._child()
            child.variables |= {str(number): word for number, word in enumerate(argv)} | {"@": " ".join(argv[1:])}
            child._run([body])
        elif (inner := wrappers.inner(call, stdin)) and self.depth < _MAX_DEPTH:
            child = self._child()
            child.via, child.folder, child.functions = call.via, joined(self.folder, inner.folder), {}
            child.elsewhere |= inner.elsewhere
            if inner.argv:
                child._invoke(inner.argv, stdin)
            child.run_script(inner.script)

    def _follow(self, call: Invocation) -> None:
        """What a command changes for those after it."""
        if call.program in ("cd", "pushd", "popd"):
            target = "-" if call.program == "popd" else call.words[0] if call.words else "~"
            moved = self.earlier_folder if target == "-" else joined(self.folder, target)
            self.earlier_folder, self.folder = self.folder, moved
        elif call.program == "set":
            self.settings |= {"errexit", "pipefail"} & {*call.words, "errexit" if "-e" in call.options else ""}


def _formatted(template: str, values: Sequence[str]) -> str:
    """As `printf` does: the template is used again until no value is left."""
    first, *pieces = re.split("%[sdb]", template)
    rounds = (
        values[start : start + len(pieces)] for start in range(0, len(values) or 1, len(pieces) or len(values) + 1)
    )
    return "".join(
        first + "".join(map("".join, zip_longest(some, pieces, fillvalue=""))) for some in islice(rounds, 100)
    )


def _printed(argv: Sequence[str], stdin: str) -> str:
    if argv[:1] == ["echo"]:
        text = " ".join(word for word in argv[1:] if word not in ("-n", "-e"))
        return text.replace("\\n", "\n") if "-e" in argv else text
    if argv[:1] == ["printf"] and len(argv) > 1:
        return _formatted(argv[1].replace("\\n", "\n"), argv[2:])
    if argv[:1] == ["which"] or argv[:2] == ["command", "-v"]:
        return argv[-1]
    if argv[:1] == ["find"]:
        return wrappers.found_by(argv[1:])
    return stdin if list(argv) in (["cat"], ["cat", "-"]) else ""
