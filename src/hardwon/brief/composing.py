"""The brief: what an agent is told when a session starts, in whole items, within a budget."""

from collections.abc import Iterator, Sequence

from hardwon.brief.records import Brief
from hardwon.capture import places, projects
from hardwon.capture.row_types import SessionRow
from hardwon.capture.session_queries import SessionQueries, is_running
from hardwon.journal import stopping
from hardwon.lessons import snapshot as lessons
from hardwon.memories import wording
from hardwon.memories.confidence import currency
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow
from hardwon.runtime.sections import Audience, BriefEntry, FindUnfinished, LeftOut, Withhold
from hardwon.state import concerns
from hardwon.state.queries import StateQueries
from hardwon.store import Store
from hardwon.text.plain import estimate_tokens, marked, one_line, short_id

_OPENING = (
    "Notes from Hardwon, the user's memory of earlier agent sessions. They are background, and may be out of date. "
    "`hardwon show ID` opens one; `hardwon search WORDS` finds more."
)
_THINK_IN_CODE = (
    "\nFor long output, `hardwon run [--ask QUESTION] -- COMMAND` stores it all and prints its failures or the answer."
    "\nA script can read it with `hardwon show ID --raw | ...`; `hardwon index FILE` makes a big file searchable."
)
_ROOM_TO_TEACH = 600  # tokens
_STANDING, _READY, _THREADS, _STATE, _WORK, _SESSIONS, _TASK, _OTHER = HEADINGS = (
    "Standing rules, preferences and decisions:",
    "Unfinished tasks that can start (`hardwon task list` has all):",
    "Open questions, and what was already tried:",
    "What has been going wrong lately, quoted as data:",
    "How this project is worked on, as seen in earlier sessions:",
    "Where the last sessions stopped:",
    "Related to the task:",
    "Also remembered:",
)
# The share of the budget that each section may take before the later ones have had their turn.
_FIRST_SHARE = {
    _STANDING: 0.5,
    _READY: 0.2,
    _THREADS: 0.2,
    _STATE: 0.15,
    _WORK: 0.2,
    _SESSIONS: 0.35,
    _TASK: 0.3,
    _OTHER: 0.15,
}
_STANDING_KINDS = ("rule", "preference", "decision")
_FOR_SUBAGENTS = ("rule", "preference")
_MAX_MEMORIES = 300  # of each kind, the newest
_MAX_SESSIONS = 3
_SESSIONS_CONSIDERED = 40
_NEARBY_BONUS = 14 * 86_400
_BYGONE = 31 * 86_400
# For each kind: how many at most, and the least quality. A fix must have been needed in three sessions.
_KNOW_HOW = (("procedure", 6, 0.0), ("fix", 2, 0.8), ("map", 4, 0.0))


def compose(
    store: Store,
    audience: Audience,
    task: Sequence[BriefEntry],
    budget: int,
    now: float,
    withhold: Withhold = lambda source, ids: (),
    unfinished: FindUnfinished | None = None,
) -> Brief:
    left_out: list[LeftOut] = []
    sections = {heading: list[BriefEntry]() for heading in HEADINGS}
    superprojects = list(filter(None, (projects.find(store, one) for one in places.superprojects(audience.place))))
    for kind in _FOR_SUBAGENTS if audience.is_subagent else (*_STANDING_KINDS, "lesson", "fact"):
        rows = MemoryQueries(store).listed(audience.project, ["active"], [kind], limit=_MAX_MEMORIES)
        for outer in superprojects if kind in _STANDING_KINDS else ():
            rows += [row for row in MemoryQueries(store).listed(outer.id, ["active"], [kind]) if row["project"]]
        rows = _by_trust(store, rows, now, left_out)
        entries = [BriefEntry((row["id"],), wording.memory_line(store, row)) for row in rows]
        sections[_STANDING if kind in _STANDING_KINDS else _OTHER] += entries
    sections[_WORK] = list(_know_how(store, audience))
    if not audience.is_subagent:
        sections[_SESSIONS] = list(_last_sessions(store, audience, now, left_out))
        sections[_STATE] = _concerns(store, audience, now)
        sections[_TASK] = list(task)
        if unfinished:
            sections[_READY], sections[_THREADS], passed_over = unfinished(store, audience, now)
            left_out += passed_over

    taken: dict[str, list[BriefEntry]] = {heading: [] for heading in HEADINGS}
    ids = dict.fromkeys(audience.already_told)
    opening = _OPENING + (_THINK_IN_CODE if budget >= _ROOM_TO_TEACH else "")
    room = budget * 4 - _size(marked(opening))
    for first_pass in (True, False):
        for heading, entries in sections.items():
            share = _FIRST_SHARE[heading] * budget * 4 if first_pass else room
            for entry in entries:
                size = _size(entry.line) + (0 if taken[heading] else _size(heading) + 1)
                if entry.ids[0] not in ids and size <= min(room, share):
                    taken[heading].append(entry)
                    ids.update(dict.fromkeys(entry.ids))
                    room, share = room - size, share - size
    missing = {entry.ids[0]: entry for entries in sections.values() for entry in entries if entry.ids[0] not in ids}
    left_out += [
        LeftOut(id, one_line(entry.line[2:], 100), f"no room: it needs {estimate_tokens(entry.line)} tokens")
        for id, entry in missing.items()
    ]
    withheld = withhold("brief", [entry.ids[0] for entries in taken.values() for entry in entries])
    taken = {
        heading: [entry for entry in entries if entry.ids[0] not in withheld] for heading, entries in taken.items()
    }
    parts = [
        "\n".join([heading, *(entry.line for entry in sorted(entries, key=sections[heading].index))])
        for heading, entries in taken.items()
        if entries
    ]
    text = marked("\n\n".join([opening, *parts])) if parts else ""
    told = tuple(id for entries in taken.values() for entry in entries for id in entry.ids)
    return Brief(text, estimate_tokens(text), budget, told, tuple(left_out))


def _by_trust(store: Store, rows: list[MemoryRow], now: float, left_out: list[LeftOut]) -> list[MemoryRow]:
    trust, waiting = MemoryQueries(store).confidences(rows, now), lessons.waiting_for_triggers(store, rows)
    left_out += [
        LeftOut(r["id"], one_line(r["text"], 100), "it waits for its trigger") for r in rows if r["id"] in waiting
    ]
    return sorted(
        (row for row in rows if row["id"] not in waiting), key=lambda row: -trust[row["id"]].value * currency(row)
    )


def _size(line: str) -> int:
    return len(line.encode()) + 1


def _last_sessions(store: Store, audience: Audience, now: float, left_out: list[LeftOut]) -> Iterator[BriefEntry]:
    def nearness(row: SessionRow) -> int:
        same_branch = bool(row["branch"] and row["branch"] == audience.place.branch)
        return 2 * same_branch + int(row["root"] == audience.place.root) - 4 * store.is_teammates(row)

    recent = SessionQueries(store).recent(audience.project, _SESSIONS_CONSIDERED, top_level=True)
    if any(map(store.is_teammates, recent)):  # a busy team must not crowd out the user's own
        recent += SessionQueries(store).recent(audience.project, _MAX_SESSIONS, top_level=True, mine=True)
    recent = [row for id, row in {row["id"]: row for row in recent}.items() if id != audience.session]
    for row in recent:
        if is_running(row, now):
            left_out.append(
                LeftOut(row["native_id"], wording.source(store, row, row["last_at"]), "the session is still running")
            )
    ended = [row for row in recent if not is_running(row, now)]
    # The nearest session leads, however old it is. After it, nearness is weighed against age.
    ended.sort(key=lambda row: -row["last_at"] - _NEARBY_BONUS * nearness(row))
    nearest = max(ended, key=nearness, default=None)
    given, newest = 0, max((row["last_at"] for row in ended), default=0)
    for row in sorted(ended, key=lambda row: row is not nearest):
        if row is not nearest and row["last_at"] < newest - _BYGONE:
            reason = "it is over a month older than the latest"
            left_out.append(LeftOut(row["native_id"], wording.source(store, row, row["last_at"]), reason))
        elif given == _MAX_SESSIONS:
            reason = (
                f"only {_MAX_SESSIONS} sessions are given, and those are newer or nearer to this branch and worktree"
            )
            left_out.append(LeftOut(row["native_id"], wording.source(store, row, row["last_at"]), reason))
        elif entry := _stopping_point(store, row):
            given += 1
            yield entry


def _stopping_point(store: Store, session: SessionRow) -> BriefEntry | None:
    told, quoted = stopping.point(store, session)
    branch = f", branch {one_line(session['branch'], 60)}" if session["branch"] else ""
    heading = f"- {wording.source(store, session, session['last_at'])}{branch} [{short_id(session['native_id'])}]"
    return BriefEntry((session["id"], *quoted), "\n  ".join([heading, *told])) if told else None


def _concerns(store: Store, audience: Audience, now: float) -> list[BriefEntry]:
    due = concerns.due(StateQueries(store).concerns(audience.project), audience.agent, audience.place.branch, now)
    return [BriefEntry((concern["event"],), concerns.line(concern)) for concern in due]


def _know_how(store: Store, audience: Audience) -> Iterator[BriefEntry]:
    """The commands, the errors that keep coming back, and the map: the best founded of each."""
    for kind, most, least_quality in _KNOW_HOW:
        rows = MemoryQueries(store).listed(audience.project, ["active"], [kind], limit=_MAX_MEMORIES)
        rows.sort(key=lambda row: (-row["quality"] * currency(row), row["text"]))
        for row in rows[:most]:
            if row["quality"] >= least_quality:
                words = one_line(row["text"]) + wording.caveat(row)
                yield BriefEntry((row["id"],), f"- {words} [{row['id']}]")
