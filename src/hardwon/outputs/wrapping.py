"""For those who ask for it: test and build commands are rewritten to go through `hardwon run`."""

import shlex
import sys
from pathlib import Path

from hardwon.agents.base import Advice
from hardwon.runtime.hook_context import HookContext


def advise(hook: HookContext) -> Advice:
    pending = hook.call.pending
    if hook.config.wrap_commands != "on" or not pending or pending.action != "shell":
        return Advice()
    # By its whole path: a command that would have worked must not fail for want of `hardwon` on the agent's PATH.
    program = Path(sys.executable).with_name("hardwon")
    if not program.is_file() or pending.input.get("run_in_background") or pending.input.get("is_background"):
        return Advice()
    from hardwon.outputs import unasked

    return Advice(command=unasked.wrapped(pending.subject, shlex.quote(str(program))) or "")
