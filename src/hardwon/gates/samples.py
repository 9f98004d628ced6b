"""Made-up calls: to show what a gate stops, and to test a form before anybody relies on it."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from hardwon.core.model import Place, ToolCall
from hardwon.gates import checks
from hardwon.gates.calls import line_of
from hardwon.gates.gate import CompiledGate, Form
from hardwon.gates.location import CallLocation
from hardwon.gates.pattern import CallPattern
from hardwon.gates.rulebook import Rulebook
from hardwon.shell import sql

_ROOT = "/project"
# For a regular expression that is more than its own letters.
_TEXTS = (
    *("wip", "✨ Add a cart", "Co-Authored-By: Claude", "a — b – c ", "let a: any", "enum A {", "var a", "debugger"),
    *("unsafe {", "a.unwrap()", "<p style={a}>", "export default a", "from a import *", "except:", "Add a cart. " * 20),
)


@dataclass(frozen=True, slots=True)
class Sample:
    """One of `run`, `write`, `edit`, `read`, `tool` and `finish` is given."""

    run: str = ""
    write: str = ""  # a new file
    edit: str = ""  # one that is there
    text: str = ""  # what either gains
    read: str = ""
    tool: str = ""
    finish: bool = False  # the end of a turn that changed `edited`
    edited: str = "src/app.ts"
    after: tuple[str, ...] = ()  # commands that have passed since the last edit
    branch: str = "feature"

    @property
    def call(self) -> ToolCall:
        if path := self.write or self.edit or self.edited * self.finish:
            patch = "\n".join([f"+++ {path}", *("+" + line for line in self.text.splitlines())])
            return ToolCall("Edit", "edit", files=(path,), patch=patch)
        if self.read:
            return ToolCall("Read", "read", files=(self.read,))
        return ToolCall(self.tool) if self.tool else ToolCall("Bash", "shell", self.run, status="ok")

    def __str__(self) -> str:
        path, added = self.write or self.edit, self.text.strip()
        doings = {
            f"`{self.run}`": self.run,
            f"adding `{added}` to {path}" if added else f"{'creating' if self.write else 'editing'} {path}": path,
            f"reading {self.read}": self.read,
            f"calling {self.tool}": self.tool,
            f"finishing after an edit to {self.edited}": self.finish,
        }
        doing = next((words for words, is_it in doings.items() if is_it), "nothing")
        return doing + f" on {self.branch}" * (self.branch != "feature") + "".join(f", after `{a}`" for a in self.after)


def meets(form: Form, sample: Sample) -> bool:
    # There is no disk to tell a new file from an old one.
    alias = {"create" if sample.write else "modify": "edit"}
    patterns = (replace(one, access=tuple(alias.get(name, name) for name in one.access)) for one in form.patterns)
    book = Rulebook.of([CompiledGate("sample", "", replace(form, patterns=tuple(patterns)))])
    site, passed = CallLocation(Place(_ROOT, branch=sample.branch), _ROOT, lambda place: "", live=False), set[str]()
    for call in (Sample(command).call for command in sample.after):
        passed = checks.after(passed, form.needs, call, line_of(call), site, True)
    if sample.finish:
        return bool(book.called_for(line_of(sample.call), site)) and not passed >= set(map(str, form.needs))
    return bool(book.hits(sample.call, site, passed))


def example(form: Form, rule: str) -> str | None:
    """A call that the form has been seen to meet."""
    tries = chain(*map(_tries, form.patterns), map(Sample, re.findall("`([^`]+)`", rule)))
    return next((str(one) for one in tries if meets(form, one)), None)


def _tries(pattern: CallPattern) -> Iterator[Sample]:
    branch = _filled(pattern.branches[0]) if pattern.branches else "feature"
    letters = re.sub(r"\(\^\|\[\^.*?\]\)|\(\?i[:)]|\(\$\|.*|\\b|\\(?=\W)|(?<!\\)[()^$]", "", pattern.text)
    texts = [letters.rpartition("+")[2].join(("import ", "")), *_TEXTS] if "(import|" in pattern.text else _TEXTS
    texts = [letters, *texts][pattern.must or bool(re.search(r"[|*?{\\]", letters)) :] if pattern.part else [""]
    if pattern.path:
        path = _filled(pattern.path.lstrip("/") + "*" * pattern.path.endswith("/"))
        for file in (path, f"{path}/example"):
            yield from (Sample(edit=file, text=text, branch=branch) for text in texts)
            yield from (Sample(write=file), Sample(read=file), Sample(f"rm {file}"), Sample(finish=True, edited=file))
    elif pattern.tool:
        yield Sample(tool=_filled(pattern.tool))
    else:
        words = [pattern.program, *pattern.verbs, *pattern.options, *pattern.operands]
        line = " ".join(map(_filled, words)) + f" | {pattern.feeds}" * bool(pattern.feeds)
        if pattern.program == sql.PROGRAM:
            yield Sample(f"psql -c '{line.partition(' ')[2].upper()}{' example' * (not pattern.operands)}'")
        elif pattern.part == "branch_name":
            yield from (Sample(f"git switch -c {shlex.quote(text)}") for text in texts)
        elif pattern.part:
            option = "-m" if pattern.program == "git" else "--body"
            yield from (Sample(f"{line} {option} {shlex.quote(text)}", branch=branch) for text in texts)
        elif pattern.verbs == ("push",) and pattern.branches:
            yield Sample(f"{line} origin {branch}")
        yield Sample(line, branch=branch)


def _filled(glob: str) -> str:
    glob = re.sub(r"\{([^,}]*)[^}]*\}", r"\1", glob.replace("**/", ""))
    return re.sub(r"(?:\[!.*?\])?\*+", "example", glob)
