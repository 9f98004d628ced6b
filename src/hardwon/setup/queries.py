"""The user's latest prompts and failed commands, across all projects."""

from typing import TypedDict

from hardwon.store.queries import Queries, made_here


class MomentInProject(TypedDict):
    id: str
    project: str
    session: str
    at: float
    seq: int
    text: str  # of a failed command, its error


class HistoryQueries(Queries):
    def prompts(self, limit: int) -> list[MomentInProject]:
        return self._latest("e.text", "e.kind = 'prompt' AND e.subagent = '' AND s.parent = ''", limit)

    def errors(self, limit: int) -> list[MomentInProject]:
        return self._latest("e.error", "e.status = 'failed' AND e.action = 'shell' AND e.error <> ''", limit)

    def _latest(self, text: str, condition: str, limit: int) -> list[MomentInProject]:
        """The newest first."""
        return self.db.rows(
            f"""SELECT e.id, s.project, e.session, e.at, e.seq, {text} AS text
                FROM events e JOIN sessions s ON s.id = e.session WHERE {condition} AND {made_here("s")}
                ORDER BY e.at DESC, e.seq DESC LIMIT :limit""",
            MomentInProject,
            limit=limit,
        )
