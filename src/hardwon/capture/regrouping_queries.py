"""What it takes to tell which projects are one."""

from typing import TypedDict

from hardwon.capture.row_types import CallRow
from hardwon.store.queries import Queries


class PlacedSessionRow(TypedDict):
    id: str
    number: int
    project: str
    root: str


class GitCommandRow(CallRow):
    session: str
    subagent: str
    folder: str
    root: str


class RegroupingQueries(Queries):
    def sessions(self, project: str | None = None) -> list[PlacedSessionRow]:
        """Not the copies of teammates', whose folders are on other machines."""
        return self.db.rows(
            f"""SELECT id, number, project, root FROM sessions WHERE received = ''
                {"AND project = :project" if project is not None else ""}""",
            PlacedSessionRow,
            project=project,
        )

    def workplaces(self) -> list[tuple[str, str, str, int]]:
        """Project, worktree and branch, with the number of sessions."""
        return self.db.tuples(
            "SELECT project, root, branch, COUNT(*) FROM sessions WHERE received = '' GROUP BY project, root, branch"
        )

    def git_commands(self, project: str, sessions: int) -> list[GitCommandRow]:
        """Of its latest sessions, in order, with the commands that may have changed the folder."""
        return self.db.rows(
            """SELECT e.id, e.session, e.subagent, e.text, e.tool, e.action, e.status, e.exit_code, e.files,
                      s.folder, s.root
               FROM (SELECT id, folder, root FROM sessions WHERE project = :project AND received = ''
                     ORDER BY last_at DESC LIMIT :limit) s
               JOIN events e ON e.session = s.id
               WHERE e.action = 'shell' AND (e.text LIKE '%git %' OR e.text LIKE '%cd %') ORDER BY e.at, e.seq""",
            GitCommandRow,
            project=project,
            limit=sessions,
        )
