"""Reads the journal."""

from hardwon.capture.session_queries import SessionQueries
from hardwon.core.errors import NotFound
from hardwon.core.times import iso
from hardwon.journal import account
from hardwon.journal.records import DiaryEntry
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import DiaryRow
from hardwon.runtime.action import Fresh, reads
from hardwon.runtime.arguments import count
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.text.plain import clean


@reads(Fresh.LEARNED)
def read_journal(
    runtime: Runtime, *, project: Folder = None, all_projects: bool = False, session: str | None = None, limit: int = 10
) -> list[DiaryEntry]:
    """The diary, the latest entry first. A `session` is found whichever project it is in."""
    scope, sessions = runtime.scope(project, all_projects or bool(session)), None
    if session and not (sessions := [row["id"] for row in SessionQueries(runtime.store).named(clean(session))]):
        raise NotFound(f"There is no session {session!r}. `hardwon sessions` lists them.")
    return [diary_entry(row) for row in MemoryQueries(runtime.store).diary(scope, sessions, count("limit", limit))]


def diary_entry(row: DiaryRow) -> DiaryEntry:
    told = account.stored(row)

    def under(*labels: str) -> tuple[str, ...]:
        return tuple(line.words for line in told if line.label in labels)

    return DiaryEntry(
        id=row["id"],
        session=row["native_id"],
        agent=row["agent"],
        branch=row["branch"],
        at=iso(row["updated_at"]),
        text=row["text"],
        goal="".join(under(account.ASKED))[1:-1],
        done=under(account.EDITED, account.OUTCOME),
        decisions=under(account.DECIDED),
        milestones=under(account.MILESTONE),
        errors=under(account.ERROR),
        left_open=under(account.OPEN, account.CUT_SHORT),
    )
