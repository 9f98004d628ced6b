"""What is kept of a session's setbacks: the struggles that were won, and how each kind of check last stood."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypedDict

from hardwon.capture.event_queries import EventQueries, position
from hardwon.capture.row_types import EventRow
from hardwon.core.model import Json
from hardwon.fixes.remedies import gets_round_a_safeguard
from hardwon.state.efforts import CHECKS, NAVIGATION
from hardwon.state.loops import cause
from hardwon.state.notice import quoted
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.text import failures
from hardwon.text.plain import one_line, verbatim

CHECKED = "checked"  # the kind of finding

_FILES = 3
_QUOTES = 10
_STRUGGLE = 2  # failures
_NO_MATCH = re.compile(r"(?i)not found in|(?:failed to|not) find|not match")


class Setback(TypedDict):
    """A piece of work that failed, until it worked."""

    work: str
    capability: str
    first: EventRow  # of its failures
    last: EventRow
    times: list[float]


def won(store: Store, setback: Setback, success: EventRow) -> dict[str, Json]:
    """Nothing, if it was no struggle."""
    if not _is_struggle(setback, success):
        return {}
    last, command = setback["last"], success["text"]
    # Only what came after the last failure can have ended it, and only that failure's error.
    since = max(position(setback["first"]), (last["at"], 0))
    edits = _edits(EventQueries(store).between(last["session"], since, position(success)))
    edited = _edited(edits)
    explained = (edited or command != last["text"]) and failures.nature(last["error"]) != "bare"
    finding = {
        "event": success["id"],
        "cause": cause(last["error"]) if explained and not gets_round_a_safeguard(command) else "",
        "told": f"{quoted(command)} then worked" + (f", after edits to {edited}." if edited else "."),
        "quotes": [edit["id"] for edit in edits][:_QUOTES],
    }
    return {success["id"]: finding}


def checked(store: Store, passes: Mapping[str, float], unended: Sequence[Setback], branch: str) -> dict[str, Json]:
    """For each kind of check: when it last passed, and the failures since."""
    found: dict[str, Json] = {work: {"work": work, "branch": branch, "passed": at} for work, at in passes.items()}
    for setback in unended:
        if (work := setback["work"]) in CHECKS:
            last = setback["last"]
            found.setdefault(work, {"work": work, "branch": branch, "passed": 0})["failing"] = {
                "event": last["id"],
                "at": last["at"],
                "times": setback["times"],
                "told": f"{quoted(last['text'])} last failed with {verbatim(one_line(last['error'], 120))}",
                "edited": _edited(_edits(EventQueries(store).between(last["session"], position(setback["first"])))),
            }
    return found


def _is_struggle(setback: Setback, success: EventRow) -> bool:
    """A failed read or edit is mostly mended by looking again, which teaches nothing."""
    first = setback["first"]
    if len(setback["times"]) < _STRUGGLE:
        return False
    if first["action"] == "edit":
        return success["action"] == "shell" and bool(_NO_MATCH.search(first["error"]))
    return first["action"] == "shell" and setback["capability"] != NAVIGATION


def _edits(events: Sequence[EventRow]) -> list[EventRow]:
    return [event for event in events if event["action"] == "edit" and event["status"] == "ok"]


def _edited(edits: Sequence[EventRow]) -> str:
    files = [file for file, _ in Counter(file for edit in edits for file in lines(edit["files"])).most_common()]
    return ", ".join(map(quoted, files[:_FILES])) + (f" and {len(files) - _FILES} more" if len(files) > _FILES else "")
