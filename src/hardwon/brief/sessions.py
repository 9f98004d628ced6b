"""What the brief says of other sessions: those that are under way, and where the last ones stopped."""

from hardwon.capture.row_types import SessionRow
from hardwon.capture.session_queries import SessionQueries, is_running
from hardwon.core.figures import minute
from hardwon.core.times import iso
from hardwon.journal.stopping import Stop, stops
from hardwon.memories import wording
from hardwon.recall.muted import muted_ids
from hardwon.runtime.sections import Audience, BriefEntry, LeftOut, Offer, Section
from hardwon.store import Store
from hardwon.tasks import board
from hardwon.text.plain import one_line, short_id

_MAX_SESSIONS = 3
_MAX_ITEMS = 4
_SESSIONS_CONSIDERED = 40
_SESSIONS_READ = 8  # that did real work
_NEARBY_BONUS = 14 * 86_400
_FRESH, _SAME_DAY = 3600, 12 * 3600
_BYGONE = 31 * 86_400


def _under_way(store: Store, audience: Audience, now: float) -> Offer:
    """A session that meets a rate limit says nothing of it, so it looks the same as one that is at work."""
    offer = Offer([], [])
    for stop in _recent(store, audience, now):
        if not is_running(stop.session, now) or stop.is_trivial:
            continue
        if len(offer.entries) == _MAX_SESSIONS:
            offer.left_out.append(_left_out(store, stop, "other running sessions were active later"))
            continue
        row = stop.session
        state = "still running, or just cut off, mid-turn" if stop.progress["mid_turn"] else "still open, between turns"
        label = f"{state}, last active at {minute(iso(row['last_at']))[-5:]}"
        offer.entries.append(_entry(store, audience, stop, label))
    return offer


def _last_sessions(store: Store, audience: Audience, now: float) -> Offer:
    """The next task is unknown, so only unfinished work earns room. Recall brings the rest when a prompt asks."""

    def nearness(stop: Stop) -> int:
        row = stop.session
        same_branch = bool(row["branch"] and row["branch"] == audience.place.branch)
        return 2 * same_branch + int(row["root"] == audience.place.root) - 4 * store.is_teammates(row)

    offer, read = Offer([], []), 0
    ended = [one for one in _recent(store, audience, now) if not is_running(one.session, now)]
    # A question that was answered is over by the next day, and must not take the place of the work before it.
    real = [one for one in ended if not one.is_trivial]
    if not (real := [one for one in real if one.has_loose_ends or one.session["last_at"] > now - _SAME_DAY] or real):
        return offer
    # The nearest session leads, however old it is. After it, nearness is weighed against age.
    latest, nearest = real[0], max(real, key=nearness)
    ended.sort(key=lambda one: (one is not nearest, -one.session["last_at"] - _NEARBY_BONUS * nearness(one)))
    for stop in ended:
        row, is_fresh, reason = stop.session, stop.session["last_at"] > now - _FRESH, ""
        if stop is latest or (stop is nearest and (is_fresh or not stop.is_settled)):
            pass
        elif row["last_at"] < latest.session["last_at"] - _BYGONE:
            reason = "it is over a month older than the latest"
        elif len(offer.entries) >= _MAX_SESSIONS or read >= _SESSIONS_READ:
            reason = "other sessions are newer, or nearer to this branch and worktree"
        elif stop.is_trivial:
            reason = "it did no work"
        elif not (is_fresh and stop.is_cut_off) and len({row["branch"], audience.place.branch} - {""}) == 2:
            reason = "it was on another branch"
        else:
            read += 1
            reason = "its work was finished" if stop.is_settled or not stop.has_loose_ends else ""
        if reason:
            offer.left_out.append(_left_out(store, stop, reason))
        elif stop.is_settled and not is_fresh:
            heading = _heading(store, audience, stop, "finished")
            # Its turns do not count as told, since recall has more of them to give. A muted one holds the line back.
            ids = (row["id"], *muted_ids(store).intersection(stop.quoted))
            offer.entries.append(BriefEntry(ids, f"{heading} {stop.summary}"))
        else:
            offer.entries.append(_entry(store, audience, stop, "cut off mid-turn" if stop.is_cut_off else ""))
    return Offer(offer.entries[:_MAX_SESSIONS], offer.left_out)


def _recent(store: Store, audience: Audience, now: float) -> list[Stop]:
    """The latest first. The asker's own session is not told of, but what it got to pass counts."""
    rows = SessionQueries(store).recent(audience.project, _SESSIONS_CONSIDERED, top_level=True)
    if any(map(store.is_teammates, rows)):  # a busy team must not crowd out the user's own
        rows += SessionQueries(store).recent(audience.project, _MAX_SESSIONS, top_level=True, mine=True)
    found = stops(store, list({row["id"]: row for row in rows}.values()))
    left = board.left_by_sessions(store, audience.project, now)
    for stop in found:
        stop.todos = left.get(stop.session["id"], {})
    return [one for one in found if one.session["id"] != audience.session]


def _entry(store: Store, audience: Audience, stop: Stop, label: str) -> BriefEntry:
    heading, todos = _heading(store, audience, stop, label), list(stop.todos)[:_MAX_ITEMS]
    titles = "; ".join(one_line(stop.todos[id], 80) for id in todos)
    more = f"; and {len(stop.todos) - _MAX_ITEMS} more" if len(stop.todos) > _MAX_ITEMS else ""
    lines = [heading, *stop.lines, *([f"Still to do: {titles}{more}"] if todos else [])]
    return BriefEntry((stop.session["id"], *stop.quoted, *todos), "\n  ".join(lines))


def _heading(store: Store, audience: Audience, stop: Stop, label: str) -> str:
    row = stop.session
    facts = [_source(store, row), row["branch"] and f"branch {one_line(row['branch'], 60)}"]
    if audience.place.repository and row["root"] and not store.is_teammates(row):
        is_here = row["root"] == audience.place.root
        facts.append((label and "in this worktree") if is_here else f"in {one_line(row['root'], 120)}")
    return f"- {', '.join(filter(None, [*facts, label]))} [{short_id(row['native_id'])}]"


def _left_out(store: Store, stop: Stop, reason: str) -> LeftOut:
    return LeftOut(stop.session["native_id"], _source(store, stop.session), reason)


def _source(store: Store, row: SessionRow) -> str:
    return wording.source(store, row, row["last_at"])


UNDER_WAY = Section(
    "Other sessions that have not ended. Their work is theirs, unless the user hands it to you:", 0.3, _under_way
)
LAST_SESSIONS = Section("Where the last sessions stopped:", 0.35, _last_sessions)
