"""The rules of each project's file, as they were last trusted."""

from typing import TypedDict

from hardwon.store.queries import Queries


class TeamRuleRow(TypedDict):
    memory: str
    entry: str
    trusted_at: float


class TeamRuleQueries(Queries):
    def trusted(self, project: str) -> list[TeamRuleRow]:
        return self.db.rows(
            """SELECT t.* FROM team_rules t JOIN memories m ON m.id = t.memory
               WHERE m.project = :project AND t.entry <> '' ORDER BY t.trusted_at, t.memory""",
            TeamRuleRow,
            project=project,
        )

    def save(self, memory: str, entry: str, at: float) -> None:
        self.db.insert(
            "team_rules",
            [{"memory": memory, "entry": entry, "trusted_at": at}],
            "ON CONFLICT (memory) DO UPDATE SET entry = excluded.entry, trusted_at = excluded.trusted_at",
        )
