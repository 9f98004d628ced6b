"""Tells an agent, once, that it is going round in a loop."""

from hardwon.agents.base import Advice
from hardwon.core.model import ToolCall
from hardwon.fixes.snapshot import fix_for_output
from hardwon.runtime.hook_context import HookContext
from hardwon.state import loops, notice, trail
from hardwon.text import failures


def advise(hook: HookContext) -> Advice:
    hook_call, home, advice = hook.call, hook.config.home, Advice()
    for event in hook_call.events:
        call, error, beat = event.call, None, None
        if event.kind == "prompt":
            beat = loops.Beat(loops.ASKED, event.at)
        elif call and (call.action in ("shell", "edit") or call.status == "failed"):
            error = failures.error_line(call.output) if failures.has_failed(call) else None
            beat = loops.beat(call, notice.subject_of(call, hook_call.session, hook.place), error, event.at)
        loop = loops.detect(trail.extend(home, hook_call.session.key, hook_call.subagent, beat)) if beat else None
        if loop and call and loop.id not in hook.told and hook.budget() > 0:
            advice = _tell(hook, loop, call, error or "")
    return advice


def _tell(hook: HookContext, loop: loops.Loop, call: ToolCall, error: str) -> Advice:
    home, session = hook.config.home, hook.call.session
    subjects = {beat.subject for beat in (*loop.passed, *loop.beats)}
    names = {name: said for name, said in notice.names(home, session).items() if name in subjects}
    ids = [loop.id, *(id for said in names.values() for id in said.ids)]
    words = notice.describe(loop, call, error, {name: said.text for name, said in names.items()})
    # Where a fix is known, the fixes adviser has already said what worked.
    unfixed = error and not fix_for_output(home, hook.place, call.output)[1]
    earlier = notice.precedent(home, hook.place, session.key, error) if unfixed else None
    # An edit's error is the tool's own, and the same for every file, so the way out of another file's says nothing.
    if earlier and (call.action != "edit" or any(file.rpartition("/")[2] in earlier.text for file in call.files)):
        ids, words = [*ids, *earlier.ids], f"{words}\n{earlier.text}"
    text, _ = hook.tell("loop", error or call.subject, notice.HEADING, [(ids, words)])
    return Advice(text, "Hardwon told the agent that it may be in a loop." if text else "")
