"""What is kept of a session's setbacks: the struggles that were won, and how each kind of check last stood."""

from collections import Counter
from collections.abc import Sequence

from hardwon.capture.row_types import EventRow
from hardwon.core.model import Json
from hardwon.fixes.remedies import gets_round_a_safeguard
from hardwon.memories.wording import verbatim
from hardwon.state.efforts import CHECKS, Effort, Setback
from hardwon.state.loops import cause
from hardwon.state.notice import quoted
from hardwon.store.queries import lines
from hardwon.text import failures
from hardwon.text.plain import one_line

CHECKED = "checked"  # the kind of finding

_FILES = 3
_QUOTES = 10


def won(setbacks: Sequence[Setback]) -> dict[str, Json]:
    found = {}
    for setback in setbacks:
        if setback.is_struggle and (success := setback.success):
            last, command = setback.failures[-1].event, success.event["text"]
            # Only what came after the last failure can have ended it, and only that failure's error.
            edited = _edited([edit for edit in setback.edits if edit["at"] >= last["at"]])
            explained = (edited or command != last["text"]) and failures.nature(last["error"]) != "bare"
            found[success.event["id"]] = {
                "event": success.event["id"],
                "cause": cause(last["error"]) if explained and not gets_round_a_safeguard(command) else "",
                "told": f"{quoted(command)} then worked" + (f", after edits to {edited}." if edited else "."),
                "quotes": [edit["id"] for edit in setback.edits if edit["at"] >= last["at"]][:_QUOTES],
            }
    return found


def checked(calls: Sequence[Effort], setbacks: Sequence[Setback], branch: str) -> dict[str, Json]:
    """For each kind of check: when it last passed, and the failures since."""
    passes = {one.work: one.event["at"] for one in calls if one.work in CHECKS and one.event["status"] == "ok"}
    found: dict[str, Json] = {work: {"work": work, "branch": branch, "passed": at} for work, at in passes.items()}
    for setback in setbacks:
        work, last = setback.failures[-1].work, setback.failures[-1].event
        if work in CHECKS and not setback.success:
            found.setdefault(work, {"work": work, "branch": branch, "passed": 0})["failing"] = {
                "event": last["id"],
                "at": last["at"],
                "times": [one.event["at"] for one in setback.failures],
                "told": f"{quoted(last['text'])} last failed with {verbatim(one_line(last['error'], 120))}",
                "edited": _edited(setback.edits),
            }
    return found


def _edited(edits: Sequence[EventRow]) -> str:
    files = [file for file, _ in Counter(file for edit in edits for file in lines(edit["files"])).most_common()]
    return ", ".join(map(quoted, files[:_FILES])) + (f" and {len(files) - _FILES} more" if len(files) > _FILES else "")
