"""What it takes to tell which projects are one."""

from hardwon.store.database import Row
from hardwon.store.queries import Queries


class RegroupingQueries(Queries):
    def sessions(self, project: str | None = None) -> list[Row]:
        """Not the copies of teammates', whose folders are on other machines."""
        return self.db.rows(
            f"""SELECT id, number, project, root FROM sessions WHERE received = ''
                {"AND project = :project" if project is not None else ""}""",
            project=project,
        )

    def workplaces(self) -> list[tuple[str, str, str, int]]:
        """Project, worktree and branch, with the number of sessions."""
        return self.db.tuples(
            "SELECT project, root, branch, COUNT(*) FROM sessions WHERE received = '' GROUP BY project, root, branch"
        )

    def git_commands(self, project: str, sessions: int) -> list[Row]:
        """Of its latest sessions, in order, with the commands that may have changed the folder."""
        return self.db.rows(
            """SELECT e.id, e.session, e.subagent, e.text, e.tool, e.action, e.status, e.exit_code, e.files,
                      s.folder, s.root
               FROM (SELECT id, folder, root FROM sessions WHERE project = :project AND received = ''
                     ORDER BY last_at DESC LIMIT :limit) s
               JOIN events e ON e.session = s.id
               WHERE e.action = 'shell' AND (e.text LIKE '%git %' OR e.text LIKE '%cd %') ORDER BY e.at, e.seq""",
            project=project,
            limit=sessions,
        )
