"""What the brief says of the last sessions."""

from hardwon.capture.row_types import SessionRow
from hardwon.capture.session_queries import SessionQueries, is_running
from hardwon.journal import stopping
from hardwon.memories import wording
from hardwon.runtime.sections import Audience, BriefEntry, LeftOut, Offer, Section
from hardwon.store import Store
from hardwon.text.plain import one_line, short_id

_MAX_SESSIONS = 3
_SESSIONS_CONSIDERED = 40
_NEARBY_BONUS = 14 * 86_400
_BYGONE = 31 * 86_400


def _last_sessions(store: Store, audience: Audience, now: float) -> Offer:
    def nearness(row: SessionRow) -> int:
        same_branch = bool(row["branch"] and row["branch"] == audience.place.branch)
        return 2 * same_branch + int(row["root"] == audience.place.root) - 4 * store.is_teammates(row)

    entries, left_out = list[BriefEntry](), list[LeftOut]()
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
    newest = max((row["last_at"] for row in ended), default=0)
    for row in sorted(ended, key=lambda row: row is not nearest):
        if row is not nearest and row["last_at"] < newest - _BYGONE:
            reason = "it is over a month older than the latest"
            left_out.append(LeftOut(row["native_id"], wording.source(store, row, row["last_at"]), reason))
        elif len(entries) == _MAX_SESSIONS:
            reason = (
                f"only {_MAX_SESSIONS} sessions are given, and those are newer or nearer to this branch and worktree"
            )
            left_out.append(LeftOut(row["native_id"], wording.source(store, row, row["last_at"]), reason))
        elif entry := _stopping_point(store, row):
            entries.append(entry)
    return Offer(entries, left_out)


def _stopping_point(store: Store, session: SessionRow) -> BriefEntry | None:
    told, quoted = stopping.point(store, session)
    branch = f", branch {one_line(session['branch'], 60)}" if session["branch"] else ""
    heading = f"- {wording.source(store, session, session['last_at'])}{branch} [{short_id(session['native_id'])}]"
    return BriefEntry((session["id"], *quoted), "\n  ".join([heading, *told])) if told else None


LAST_SESSIONS = Section("Where the last sessions stopped:", 0.35, _last_sessions)
