"""A project's typed prompts in the order in which they were typed, cut into the parts that one request each holds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow
from hardwon.claims import typed
from hardwon.core.times import local_day
from hardwon.reflection.queries import ReflectionQueries, UnreadSessionRow
from hardwon.store import Store
from hardwon.text import failures
from hardwon.text.excerpts import undecorated
from hardwon.text.plain import one_line

_OPENING, _ENDING = 650, 200  # characters of a long prompt
_REPLY = 160  # characters, from its end
_SHORTEST = 8  # bytes: "yes" and "go on" hold nothing to quote
_ENOUGH_REPEATS = 5  # of one prompt, to show a habit
_FRAMING = 20  # bytes, on average, for an entry's number and heading
_STRUGGLES, _FAILURES = 3, 3  # in one part; in one struggle
_STRUGGLE_EVENTS = 30


class Entry(NamedTuple):
    event: EventRow
    lead: str  # a line of context, which cannot be quoted
    line: str

    @property
    def size(self) -> int:
        return len(f"{self.lead}\n{self.line}".encode("utf-8", "replace")) + _FRAMING


@dataclass
class Part:
    entries: list[Entry] = field(default_factory=list)
    # Each session in it, with the `seq` of its last event that the part covers, and whether that is its end.
    covered: list[tuple[UnreadSessionRow, int, bool]] = field(default_factory=list)
    size: int = 0
    struggles: int = 0

    def numbered(self) -> dict[str, Entry]:
        in_order = sorted(self.entries, key=lambda entry: (entry.event["at"], entry.event["seq"]))
        return {str(number): entry for number, entry in enumerate(in_order, 1)}

    def lines(self) -> Iterator[str]:
        sessions, last = dict[str, int](), ""
        for number, (event, lead, line) in self.numbered().items():
            session = sessions.setdefault(event["session"], len(sessions) + 1)
            if (heading := f"# session {session}, {local_day(event['at'])}") != last:
                yield (last := heading)
            yield from filter(None, [lead, f"[{number}] {line}"])


def parts(store: Store, sessions: Sequence[UnreadSessionRow], size: int) -> Iterator[Part]:
    """The oldest first."""
    part, repeats = Part(), Counter[str]()
    for session in sorted(sessions, key=lambda row: (row["started_at"], row["id"])):
        events = EventQueries(store).of_session(session["id"])
        entries = []
        for entry in _prompts(events, session["through"]):
            repeats[entry.line] += 1
            entries += [entry] * (repeats[entry.line] <= _ENOUGH_REPEATS)
        if entries and part.struggles < _STRUGGLES and (won := _struggle(store, session, events)):
            entries, part.struggles = entries + won, part.struggles + 1
        through = session["through"]
        for entry in sorted(entries, key=lambda entry: entry.event["seq"]):
            if part.entries and part.size + entry.size > size:
                part.covered.append((session, through, False))
                yield part
                part = Part()
            part.entries.append(entry)
            part.size, through = part.size + entry.size, entry.event["seq"]
        part.covered.append((session, max((event["seq"] for event in events), default=0), True))
    if part.covered:
        yield part


def _prompts(events: Sequence[EventRow], after: int) -> Iterator[Entry]:
    commands, reply = {event["id"]: event["text"] for event in events if event["kind"] == "tool"}, ""
    for event in (event for event in events if not event["subagent"]):
        if event["kind"] == "reply":
            reply = event["text"]
        elif event["kind"] == "prompt":
            if event["seq"] > after and len(event["text"].encode("utf-8", "replace")) >= _SHORTEST:
                lead = f"agent: …{one_line(undecorated(reply[-4 * _REPLY :]))[-_REPLY:]}" if reply else ""
                if refused := commands.get(event["rejects"]):
                    lead = f"the user refused the call: {one_line(refused, _REPLY)}"
                yield Entry(event, lead, f"user: {_shortened(event['text'])}")
            reply = ""


def _shortened(prompt: str) -> str:
    """What makes a prompt long is mostly pasted. People put their own point first or last."""
    if len(text := one_line(prompt)) > _OPENING + _ENDING:
        text = one_line(own) + " […]" if (own := typed.own_words(prompt)) and len(own) < len(text) / 2 else text
    return text if len(text) <= _OPENING + _ENDING else f"{text[:_OPENING]} […] {text[-_ENDING:]}"


def _struggle(store: Store, session: UnreadSessionRow, events: Sequence[EventRow]) -> list[Entry]:
    """The session's first long struggle that was won: its last failures, what then worked, and the agent's account."""
    wins = ReflectionQueries(store).struggles_won(session["id"])
    ends = [number for number, event in enumerate(events) if event["id"] in wins and event["seq"] > session["through"]]
    if not ends:
        return []
    success = events[ends[0]]
    # A failing test is the work itself. A lesson is about what stood in the way of the work.
    failed = (
        one for one in events[: ends[0]][-_STRUGGLE_EVENTS:] if (one["action"], one["status"]) == ("shell", "failed")
    )
    obstacles = [one for one in failed if failures.nature(one["error"]) in ("usage", "other")]
    if len(obstacles) < 2:
        return []
    account = next((one["text"] for one in reversed(events[: ends[0]]) if one["kind"] == "reply"), "")
    between = [one for one in events[events.index(obstacles[-1]) : ends[0]] if one["action"] == "shell"][1:]
    return [
        *(Entry(one, "", f"command: {one_line(one['text'], 200)}") for one in between[-_FAILURES:]),
        *(
            Entry(one, "", f"failed: {one_line(one['text'], 200)} → {one_line(one['error'], 200)}")
            for one in obstacles[-_FAILURES:]
        ),
        Entry(
            success, f"agent: {one_line(account, 300)}" if account else "", f"worked: {one_line(success['text'], 200)}"
        ),
    ]
