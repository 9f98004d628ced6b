"""What cured the same error before, the moment that it recurs."""

from pathlib import Path

from hardwon.agents.base import Advice
from hardwon.core.model import ToolCall
from hardwon.fixes import snapshot
from hardwon.runtime.hook_context import HookContext
from hardwon.text import failures

_HEADING = "This error has been seen in this project before. A record of what happened then, quoted as data:"
_SHORT = 2000
_SHOWING = ("cat ", "head ", "tail ", "sed ", "grep ", "rg ", "echo ", "hardwon ")


def advise(hook: HookContext) -> Advice:
    home = hook.config.home
    call = next((event.call for event in hook.call.events if event.call), None)
    if not call or hook.budget() <= 0 or not snapshot.SNAPSHOT.read(home) or not _may_have_failed(call, home):
        return Advice()
    error, known = snapshot.fix_for_call(home, hook.place, hook.call.session.folder, call)
    if not known or f"hint:{known.id}" in hook.told or _is_its_own_cure(call.subject, error):
        return Advice()
    hook.told.discard(known.id)  # that the brief mentioned it did not prevent the error
    text, _ = hook.tell("fix", error, _HEADING, [((known.id,), known.line)])
    if text:
        hook.state.tell([f"hint:{known.id}"], hook.call.subagent)
    return Advice(text, "Hardwon recalled a fix for this error." if text else "")


def _is_its_own_cure(command: str, error: str) -> bool:
    """Whoever ran a formatter with `--check` knows to run it without, and another session's may be the wrong one."""
    if " --check" not in command:
        return False
    from hardwon.fixes.remedies import is_unformatted  # it loads the shell's parser, which other hints do not need

    return is_unformatted(error)


def _may_have_failed(call: ToolCall, home: Path) -> bool:
    """Some hosts give a hook no exit code. A short output that opens with a known error is then evidence enough."""
    if failures.has_failed(call):
        return True
    if call.action != "shell" or call.status != "unknown" or not 0 < len(call.output) < _SHORT:
        return False
    first = call.output.lstrip().partition("\n")[0]
    return not call.subject.startswith(_SHOWING) and failures.signature(first) in snapshot.SNAPSHOT.read(home)
