"""A session cut down to what a model should read: one line for each event, with the id to quote it by."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hardwon.capture.event_queries import bare_call
from hardwon.capture.row_types import EventRow
from hardwon.capture.sanitise import is_own
from hardwon.text.plain import one_line

ARROW = " → "  # between a call and its error

_FENCE = re.compile(r"<(?=\s*/?\s*(?:session-data|already-known))", re.IGNORECASE)
_CALLS_AFTER_FAILURE = 3  # the cure, if there was one, is usually among them
_NARRATION = 130  # characters: a shorter reply in mid-turn is "now let me check..."
_CONTEXT = 2  # lines from before the unread part: "do B" means nothing alone


class DigestLine(NamedTuple):
    text: str
    rank: int  # the lowest is the last to be left out

    @property
    def size(self) -> int:
        return len(self.text.encode()) + 1


def lines(events: Sequence[EventRow], after: int = 0) -> list[DigestLine]:
    """Of the events stored after the one whose `seq` is `after`. Empty when none of them is worth reading."""
    found = list(_lines([event for event in events if event["kind"] == "tool" or not event["subagent"]]))
    unread = [index for index, (event, _) in enumerate(found) if event["seq"] > after]
    context = range(max(0, unread[0] - _CONTEXT), unread[0]) if unread else ()
    return [found[index][1] for index in (*context, *unread)]


def fitted(found: Sequence[DigestLine], size: int) -> list[DigestLine]:
    """The best that fit in `size` bytes, in their own order."""
    kept = []
    for index in sorted(range(len(found)), key=lambda index: found[index].rank):
        if found[index].size <= size:
            size -= found[index].size
            kept.append(index)
    return [found[index] for index in sorted(kept)]


def paged(found: Sequence[DigestLine], size: int) -> list[list[DigestLine]]:
    pages: list[list[DigestLine]] = [[]]
    for line in found:
        if pages[-1] and sum(other.size for other in pages[-1]) + line.size > size:
            pages.append([])
        pages[-1].append(line)
    return pages


def fenced(tag: str, texts: Iterable[str]) -> str:
    """Stored text cannot close its own fence."""
    return "\n".join([f"<{tag}>", *(_FENCE.sub("‹", text) for text in texts), f"</{tag}>"])


def _lines(events: Sequence[EventRow]) -> Iterator[tuple[EventRow, DigestLine]]:
    watched, reflecting, last = 0, False, ""
    for event, following in zip(events, [*events[1:], None], strict=False):
        kind, text, rank = event["kind"], event["text"], 3
        if kind in ("prompt", "request"):
            reflecting = False
            who = "task" if kind == "request" else "user, rejecting a call" if event["rejects"] else "user"
            words, rank = f"{who}: {one_line(text, 900 if kind == 'prompt' else 500)}", 0 if kind == "prompt" else 1
        elif kind == "tool" and is_own(bare_call(event)):
            reflecting = reflecting or "hardwon onboard" in text
            continue
        elif reflecting:  # an agent's account of other sessions must not come back as a second witness
            continue
        elif kind == "reply":
            closing = not following or following["kind"] in ("prompt", "request")
            if not (closing or (watched and len(text) > _NARRATION)):
                continue
            words, rank = f"agent: {one_line(text, 500 if closing else 250)}", 2
        elif event["status"] in ("failed", "rejected"):
            error = ARROW + one_line(event["error"], 200) if event["error"] else ""
            words, rank = f"{event['status']} {_call(event)}{error}", 1
            watched = _CALLS_AFTER_FAILURE if event["action"] == "shell" else watched
        elif event["action"] == "edit" or (watched and event["action"] == "shell"):
            words, rank, watched = _call(event), 2 if watched else 3, max(0, watched - 1)
        else:
            continue
        if words != last:
            yield event, DigestLine(f"[{event['id']}] {words}", rank)
        last = words


def _call(event: EventRow) -> str:
    name = {"shell": "command", "edit": "edit"}.get(event["action"]) or one_line(event["tool"], 40)
    return f"{name}: {one_line(event['text'], 200)}"
