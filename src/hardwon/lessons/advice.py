"""The lessons whose triggers match a prompt, a call or an error."""

from typing import TYPE_CHECKING

from hardwon.agents.base import Advice
from hardwon.capture import places
from hardwon.capture.sanitise import is_own
from hardwon.core.model import ToolCall
from hardwon.lessons import snapshot
from hardwon.runtime import snapshots
from hardwon.runtime.hook_context import HookContext
from hardwon.text.failures import has_failed
from hardwon.text.plain import clean

if TYPE_CHECKING:
    from hardwon.memories.triggers import Matcher

_HEADING = "Remembered for situations like this one, as background data:"
_COMPETING = 12  # more than any budget holds


def advise(hook: HookContext) -> Advice:
    if hook.budget() <= 0 or not (known := snapshot.SNAPSHOT.read(hook.config.home)).by_id:
        return Advice()
    call = next((event.call for event in hook.call.events if event.call), hook.call.pending)
    query = call.subject if call else hook.asked
    if not (ids := (_on_call(hook, known.matcher, call) if call else known.matcher.in_text(query)) - hook.told):
        return Advice()
    owners = ("", snapshots.project_at(hook.config.home, hook.place))
    due = [known.by_id[id] for id in sorted(ids) if known.by_id[id].project in owners]
    if not (order := snapshot.sampled(due, snapshot.session_source(hook.call.session.key))):
        return Advice()
    lines = [((lesson.id,), lesson.line) for lesson in order[:_COMPETING]]
    text, told = hook.tell("lesson", query, _HEADING, lines, ["trigger"])
    return Advice(text, f"Hardwon recalled {len(told)} {'lesson' if len(told) == 1 else 'lessons'}." if told else "")


def _on_call(hook: HookContext, matcher: "Matcher", call: ToolCall) -> set[str]:
    if is_own(call):
        return set()
    files = (places.relative(clean(f), places.normal(hook.call.session.folder), hook.place.root) for f in call.files)
    found = matcher.in_call(call.tool, call.action, call.subject, files)
    if call.output and (call.status == "failed" or call.action == "shell"):
        in_output = matcher.in_text(call.output) - hook.told
        found |= in_output if in_output and has_failed(call) else set()
    return found
