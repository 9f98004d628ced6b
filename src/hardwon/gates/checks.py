"""Which checks have passed since the last edit, for gates such as "run the tests before committing"."""

from collections.abc import Collection, Iterable, Sequence

from hardwon.core.model import ToolCall
from hardwon.gates.location import CallLocation, File
from hardwon.gates.pattern import CallPattern
from hardwon.shell.invocation import Invocation

TESTS, LINT, TYPES, BUILD = (
    CallPattern(check=name) for name in ("the tests", "the linter", "the type check", "the build")
)

_KINDS = {TESTS: "test", LINT: "lint", TYPES: "typecheck", BUILD: "build"}
_LOGS = (".log", ".out")


def is_run(need: CallPattern, call: Invocation, site: CallLocation) -> bool:
    if need not in _KINDS:
        return need.matches(call, site)
    from hardwon.shell import purposes  # few gates need it, and every tool hook would pay for its patterns

    return any(one.kind == _KINDS[need] or (one.kind == "check" and one.basis != "part") for one in purposes.of(call))


def changed(call: Invocation, site: CallLocation) -> list[File]:
    files = (site.file(call.folder, path) for access, path in call.files if access != "read" and not call.elsewhere)
    return [file for file in files if file.relative and not file.relative.endswith(_LOGS)]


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
        if changed(one, site) and (ok or call.action == "shell"):
            standing.clear()
        ran = {str(need) for need in needs if is_run(need, one, site)}
        if not call.input.get("run_in_background"):
            standing = standing | ran if ok else standing - ran
    return standing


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
        if changed(one, site):
            standing.clear()
        if any(one is required for required in call.after):
            standing |= {str(need) for need in needs if is_run(need, one, site)}
    return all(str(need) in standing for need in needs)
