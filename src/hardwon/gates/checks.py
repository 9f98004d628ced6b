"""Which checks have passed since the last edit, for gates such as "run the tests before committing"."""

import re
from collections.abc import Collection, Iterable, Sequence

from hardwon.core.model import ToolCall
from hardwon.gates.location import CallLocation, File
from hardwon.gates.pattern import CallPattern
from hardwon.shell.endings import is_unfinished
from hardwon.shell.invocation import Invocation

TESTS, LINT, TYPES, BUILD = (
    CallPattern(check=name) for name in ("the tests", "the linter", "the type check", "the build")
)

_KINDS = {TESTS: "test", LINT: "lint", TYPES: "typecheck", BUILD: "build"}
_LEFT_BY_RUNS = (".log", ".out", ".lcov", ".pyc", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache")
_DOCS = (".md", ".rst")
_END = 20_000
# What hosts say of a command that they did not see to its end.
# Behind a pipe, tests that `timeout` or a crash cut short show no failure either.
_SAYS_PASSED = r"""(?xim) \b(?:pass(?:ed|ing)?|ok|success(?:ful(?:ly)?)?|succeeded|(?:0|no)\ fail\w*)\b | [✓✔✅]
    | (?:^|\b(?:exit|rc|code|status)\w*\W{1,3})0\W*$"""


def is_run(need: CallPattern, call: Invocation, site: CallLocation) -> bool:
    if need not in _KINDS:
        return need.matches(call, site)
    from hardwon.shell import purposes  # few gates need it, and every tool hook would pay for its patterns

    return any(one.kind == _KINDS[need] or (one.kind == "check" and one.basis != "part") for one in purposes.of(call))


def changed(call: Invocation, site: CallLocation) -> list[File]:
    files = (site.file(call.folder, path) for access, path in call.files if access != "read" and not call.elsewhere)
    return [file for file in files if file.relative and not file.relative.endswith(_LEFT_BY_RUNS)]


def after(
    passed: Collection[str],
    needs: Iterable[CallPattern],
    call: ToolCall,
    line: Sequence[Invocation],
    site: CallLocation,
    ok: bool,
) -> set[str]:
    """What stands passed once a call has ended. `line` is what it ran, and `ok` whether it succeeded."""
    standing = set(passed)
    for one in line if call.status != "rejected" else ():
        if took_effect(call, ok):
            standing = _outlasting(standing, changed(one, site))
        ran = {str(need) for need in needs if is_run(need, one, site)}
        if ran and not (one.in_background or is_unfinished(call)):
            is_unproven = not _has_the_say(one, call, line) and not re.search(_SAYS_PASSED, call.output[-_END:])
            standing = standing | (ran - {str(TESTS)} if is_unproven else ran) if ok else standing - ran
    return standing


def _outlasting(passed: set[str], files: Sequence[File]) -> set[str]:
    """A changelog entry after the tests does not call for them again. A linter may well read it."""
    if not all(file.relative.endswith(_DOCS) for file in files):
        return set()
    return passed & {str(TESTS), str(TYPES), str(BUILD)} if files else passed


def took_effect(call: ToolCall, ok: bool) -> bool:
    """A command that fails may have got some of the way."""
    return ok or (call.action == "shell" and call.status != "rejected")


def _has_the_say(one: Invocation, call: ToolCall, line: Sequence[Invocation]) -> bool:
    """Whether the line's exit code is known, and would not be 0 had this part failed."""
    last = line[-1]
    is_last = not one.feeds and last.via[: len(one.via)] == one.via and last.after == one.after
    return call.status == "ok" and (is_last or any(one is required for required in last.after))


def are_met(
    needs: Iterable[CallPattern],
    passed: Collection[str],
    call: Invocation,
    line: Sequence[Invocation],
    site: CallLocation,
) -> bool:
    """Earlier in the same line, an edit undoes a pass, and a check counts if `call` runs only when it succeeds."""
    standing = set(passed)
    for one in line:
        if one is call:
            break
        standing = _outlasting(standing, changed(one, site))
        if any(one is required for required in call.after):
            standing |= {str(need) for need in needs if is_run(need, one, site)}
    return all(str(need) in standing for need in needs)
