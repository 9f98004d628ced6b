"""What an agent needs to carry on after its context is compacted, composed from its session's events."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from hardwon.capture.event_queries import EventQueries, position
from hardwon.capture.row_types import EventRow
from hardwon.journal.errors import Errors
from hardwon.memories import wording
from hardwon.outputs import command_lines, digest
from hardwon.outputs.compaction_queries import CompactionQueries
from hardwon.outputs.queries import OutputQueries
from hardwon.runtime.sections import BriefEntry
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.text.plain import marked, one_line
from hardwon.text.prompts import is_substantial

TOKENS = 1400

_OPENING = (
    "Hardwon's checkpoint of this session, from its record of events, as background data. `hardwon show ID` opens an "
    "id. For the rest: `search` with scope=session, or `hardwon timeline --ago N | --file PATH | --last-error`."
)
_CORRECTS = re.compile(
    r"(?i)^(?:no|nope|wait|stop|wrong)\b"
    r"|\b(?:don'?t|do not|never|always|instead|actually|rather|must|not|only|revert|undo)\b"
)
_BOOKKEEPING = re.compile(r"(?:cd \S+ *(?:&&|;)\s*)?(?:git|gh) ")  # never run twice alike
_COMMANDS_READ = 300  # the latest
_IN_HAND = 2  # commands. An earlier failure that is no check has been given up
_OUTPUTS = 8


class _Section(NamedTuple):
    heading: str
    share: float  # of the budget, before the later sections have had their turn
    entries: list[BriefEntry]  # the most needed first


def compose(
    store: Store,
    session: str,
    until: float,
    budget: int,
    note: str = "",
    *,
    opening: str = _OPENING,
    more: Mapping[str, list[str]] | None = None,
) -> tuple[str, list[str]]:
    """The text, which is empty if nothing has happened, and the ids that it tells of. `more` has lines by heading."""
    events = [row for row in EventQueries(store).of_session(session) if row["at"] <= until]
    asked = [row for row in events if row["kind"] in ("prompt", "request") and not row["subagent"]]
    goal = next((row for row in asked if is_substantial(row["text"])), asked[0] if asked else None)
    ran = [row for row in events if row["action"] == "shell" and row["status"] != "rejected"][-_COMMANDS_READ:]
    runs = _runs(ran)
    errors = Errors(is_strict=True)
    for row in ran:
        errors.add(row)
    unmended = errors.unmended([row["id"] for row in runs[:_IN_HAND]])
    failing = [row for row in reversed(ran) if row["id"] in unmended]
    worked = [row for row in runs if row["status"] != "failed" and not _BOOKKEEPING.match(row["text"])]
    worked.sort(key=lambda row: not command_lines.checks(row["text"]))
    sections = [
        _Section("Note:", 0.1, [BriefEntry((), f"- {one_line(note, 400)}")] if note else []),
        _Section("The goal, as first asked:", 0.15, [_said(goal, 600)] if goal else []),
        _Section("What the user said since:", 0.33, _corrections([row for row in asked if row is not goal])),
        *(_Section(name, 0.15, [BriefEntry((), line) for line in own]) for name, own in (more or {}).items()),
        _Section("Still failing at its last run:", 0.15, [_failed(store, row) for row in failing[:4]]),
        _Section("Files changed:", 0.12, list(_files(events))),
        _Section("Commands that worked:", 0.12, [_ran(row) for row in worked[:10]]),
        _Section("Stored outputs:", 0.1, _outputs(store, session, events, until)),
    ]
    return _fitted(opening, sections, budget, {row["id"]: index for index, row in enumerate(asked)})


def _runs(ran: list[EventRow]) -> list[EventRow]:
    """The last run of each command that does more than look around, the latest first."""
    last = {command_lines.essence(row["text"]): row for row in ran}
    return sorted((row for essence, row in last.items() if essence), key=position, reverse=True)


def _fitted(opening: str, sections: list[_Section], budget: int, order: dict[str, int]) -> tuple[str, list[str]]:
    taken: dict[str, list[BriefEntry]] = {section.heading: [] for section in sections}
    room = budget * 4 - len(marked(opening)) - sum(len(one.heading) + 20 for one in sections if one.entries)
    for first_pass in (True, False):
        for heading, share, entries in sections:
            allowed = share * budget * 4 if first_pass else room
            for entry in entries:
                size = len(entry.line.encode()) + 1
                if entry not in taken[heading] and size <= room and (size <= allowed or not taken[heading]):
                    taken[heading].append(entry)
                    room, allowed = room - size, allowed - size
    parts = []
    for heading, _, entries in sections:
        # A later correction overrides an earlier one, so they are told in the order of their saying.
        told = sorted(taken[heading], key=lambda entry: order.get("".join(entry.ids[:1]), 0))
        more = [f"- and {len(entries) - len(told)} more"] if len(told) < len(entries) else []
        parts += [heading, *(entry.line for entry in told), *more] if told else []
    ids = [id for entries in taken.values() for entry in entries for id in entry.ids]
    return marked("\n".join([opening, *parts])) if parts else "", list(dict.fromkeys(ids))


def _said(row: EventRow, limit: int) -> BriefEntry:
    whose = "(not typed by the user) " if row["kind"] == "request" else ""
    return BriefEntry((row["id"],), f"- {whose}{wording.quoted(row['text'], limit)} [{row['id']}]")


def _corrections(asked: list[EventRow]) -> list[BriefEntry]:
    """The latest request, then corrections, then the rest, each the newest first."""

    def corrects(row: EventRow) -> bool:
        return row["kind"] == "prompt" and bool(row["rejects"] or _CORRECTS.search(row["text"][:1000]))

    worth = [row for row in reversed(asked) if corrects(row) or is_substantial(row["text"])]
    worth[1:] = sorted(worth[1:], key=lambda row: not corrects(row))
    return [_said(row, 320 if corrects(row) or row is worth[0] else 140) for row in worth]


def _failed(store: Store, row: EventRow) -> BriefEntry:
    call = EventQueries(store).call(row)
    gist = dict.fromkeys(digest.gist(call.output if call else "") or [row["error"]])
    said = ", ".join(wording.quoted(line, 200) for line in gist)
    return BriefEntry((row["id"],), f"- `{one_line(row['text'], 140)}`: {said} [{row['id']}]")


def _ran(row: EventRow) -> BriefEntry:
    return BriefEntry((row["id"],), f"- `{one_line(row['text'], 140)}`")


def _files(events: list[EventRow]) -> Iterator[BriefEntry]:
    edits = [row for row in events if row["action"] == "edit" and row["status"] not in ("failed", "rejected")]
    for file, id in {file: row["id"] for row in reversed(edits) for file in lines(row["files"])}.items():
        yield BriefEntry((id,), f"- {one_line(file, 160)}")


def _outputs(store: Store, session: str, events: list[EventRow], until: float) -> list[BriefEntry]:
    shortened = CompactionQueries(store).shortened_in(session)
    apart = [row for row in OutputQueries(store).of_session(session) if row["at"] <= until and row["digest"]]
    large = EventQueries(store).with_long_output(session) - {row["event"] for row in apart}
    rows = [
        row for row in events if row["id"] in shortened or (row["id"] in large and command_lines.essence(row["text"]))
    ]
    latest = sorted(rows + apart, key=lambda row: -row["at"])[:_OUTPUTS]
    return [BriefEntry((row["id"],), f"- {row['id']}: `{one_line(row['text'], 70)}`") for row in latest]
