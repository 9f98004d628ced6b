"""The lessons whose triggers match a prompt, a call or an error."""

from typing import TYPE_CHECKING

from hardwon.agents.base import Advice
from hardwon.capture import places, snapshots
from hardwon.capture.sanitise import is_own
from hardwon.hook.occasion import Occasion
from hardwon.model import ToolCall
from hardwon.recall import lessons
from hardwon.text.failures import has_failed
from hardwon.text.plain import clean

if TYPE_CHECKING:
    from hardwon.text.triggers import Matcher

_HEADING = "Remembered for situations like this one, as background data:"
_COMPETING = 12  # more than any budget holds


def advise(occasion: Occasion) -> Advice:
    if occasion.budget() <= 0 or not (known := lessons.SNAPSHOT.read(occasion.config.home)).by_id:
        return Advice()
    call = next((event.call for event in occasion.call.events if event.call), occasion.call.pending)
    query = call.subject if call else occasion.asked
    if not (ids := (_on_call(occasion, known.matcher, call) if call else known.matcher.in_text(query)) - occasion.told):
        return Advice()
    owners = ("", snapshots.project_at(occasion.config.home, occasion.place))
    due = [known.by_id[id] for id in sorted(ids) if known.by_id[id].project in owners]
    if not (order := lessons.sampled(due, lessons.session_source(occasion.call.session.key))):
        return Advice()
    lines = [((lesson.id,), lesson.line) for lesson in order[:_COMPETING]]
    text, told = occasion.tell("lesson", query, _HEADING, lines, ["trigger"])
    return Advice(text, f"Hardwon recalled {len(told)} {'lesson' if len(told) == 1 else 'lessons'}." if told else "")


def _on_call(occasion: Occasion, matcher: "Matcher", call: ToolCall) -> set[str]:
    if is_own(call):
        return set()
    files = (
        places.relative(clean(f), places.normal(occasion.call.session.folder), occasion.place.root) for f in call.files
    )
    found = matcher.in_call(call.tool, call.action, call.subject, files)
    if call.output and (call.status == "failed" or call.action == "shell"):
        in_output = matcher.in_text(call.output) - occasion.told
        found |= in_output if in_output and has_failed(call) else set()
    return found
