"""Gates, their log, and the history that they are tried on."""

import time
from collections.abc import Sequence

from hardwon.gates.rows import BareGateLogRow, GateLogRow, GateRow, NewGateRow, PastCallRow
from hardwon.memories.rows import MemoryRow
from hardwon.store import Store
from hardwon.store.queries import Queries, made_here, own, visible
from hardwon.store.tombstones import TombstoneQueries

_SELECT = f"""
    SELECT g.*, m.project, m.kind, m.status, m.text, m.author AS owner, m.person, m.created_at,
           NOT {made_here("m")} AS is_teammates, COALESCE(t.proposal, '') AS proposal,
           t.memory IS NOT NULL OR (NOT {own("m")} AND EXISTS (
               SELECT 1 FROM team_rules r WHERE r.memory = m.id AND r.entry <> '')) AS trusted,
           (SELECT COUNT(*) FROM gate_log l WHERE l.gate = g.memory AND l.action = 'confirmed') AS confirmations,
           (SELECT COUNT(*) FROM gate_log l WHERE l.gate = g.memory AND l.action = 'overridden') AS overrides,
           (SELECT COUNT(*) FROM evidence v WHERE v.memory = g.memory AND v.event <> '') AS observed
    FROM gates g JOIN memories m ON m.id = g.memory AND {visible("m")}
        LEFT JOIN trusts t ON t.memory = g.memory AND {own("t")}"""
_CALLS = """
    FROM events e JOIN sessions s ON s.id = e.session
    WHERE (:project = '' OR s.project = :project) AND s.received = '' AND e.kind = 'tool' AND e.at <= :before"""


class GateQueries(Queries):
    def get(self, memory: str) -> GateRow | None:
        return self.db.row(f"{_SELECT} WHERE g.memory = :id", GateRow, id=memory)

    def active(self, project: str | None = None) -> list[GateRow]:
        """Those of active memories, the oldest first. A project's include the global ones."""
        return self.db.rows(
            f"{_SELECT} WHERE m.status = 'active' AND (:all OR m.project IN (:project, '')) ORDER BY g.since, g.memory",
            GateRow,
            all=project is None,
            project=project or "",
        )

    def listed(self) -> list[GateRow]:
        return self.db.rows(_SELECT, GateRow)

    def unreplayed(self) -> list[GateRow]:
        return self.db.rows(f"{_SELECT} WHERE g.replayed < 0", GateRow)

    def uncompiled(self, kinds: Sequence[str], version: int) -> list[MemoryRow]:
        """Active memories whose words this version of the compiler has not read."""
        return self.db.rows(
            f"""SELECT m.* FROM memories m LEFT JOIN gates g ON g.memory = m.id
               WHERE m.status = 'active' AND m.kind IN (:kinds) AND {visible("m")}
                   AND (g.memory IS NULL OR (g.source = 'words' AND (g.words <> m.text OR g.version <> :version)))""",
            MemoryRow,
            kinds=kinds,
            version=version,
        )

    def save(self, row: NewGateRow) -> None:
        """What people have ruled about a gate outlasts a new form. Words that are read anew are announced anew."""
        self.db.insert(
            "gates",
            [{"switch": "", "replayed": -1, "ordinary": 0, "announced": 0, **row}],
            """ON CONFLICT (memory) DO UPDATE SET source = excluded.source, form = excluded.form,
                   words = excluded.words, version = excluded.version, replayed = excluded.replayed,
                   formed_at = excluded.since,
                   announced = CASE WHEN excluded.source IN ('words', 'translated') AND gates.form <> excluded.form
                       THEN 0 ELSE gates.announced END""",
        )

    def set_switch(self, memory: str, switch: str) -> None:
        update = "UPDATE gates SET switch = :switch, switched_at = :now WHERE memory = :id"
        self.db.execute(update, switch=switch, now=time.time(), id=memory)

    def was_made_firm(self, memory: str) -> bool:
        return bool(self.db.value("SELECT 1 FROM gate_log WHERE gate = :id AND action = 'made firm'", id=memory))

    def trust(self, memory: str) -> None:
        row = {"memory": memory, "person": self.db.identity.person, "proposal": ""}
        self.distrust(memory)
        self.db.insert("trusts", [row])
        self.mark_announced([memory])

    def distrust(self, memory: str) -> None:
        self.db.execute(f"DELETE FROM trusts WHERE memory = :id AND {own('trusts')}", id=memory)

    def propose(self, memory: str, proposal: str) -> None:
        self.db.execute("UPDATE trusts SET proposal = :proposal WHERE memory = :id", id=memory, proposal=proposal)

    def set_replayed(self, memory: str, replayed: int, ordinary: int) -> None:
        self.db.execute(
            "UPDATE gates SET replayed = :replayed, ordinary = :ordinary WHERE memory = :id",
            replayed=replayed,
            ordinary=ordinary,
            id=memory,
        )

    def mark_announced(self, memories: Sequence[str]) -> None:
        self.db.execute_many("UPDATE gates SET announced = 1 WHERE memory = :id", [{"id": id} for id in memories])

    def grounds(self) -> list[tuple[str, ...]]:
        """(gate, event, session, the agent's id for it): to forget these can take the gate's memory with them."""
        return self.db.tuples(
            """SELECT v.memory, v.event, e.session, v.session FROM evidence v
               JOIN gates g ON g.memory = v.memory JOIN events e ON e.id = v.event ORDER BY v.memory, v.event"""
        )

    def statements(self, memory: str) -> dict[str, float]:
        """For each session in which a memory was stated: when it last was."""
        return dict(
            self.db.tuples(
                """SELECT e.session, MAX(e.at) FROM evidence v JOIN events e ON e.id = v.event
                   WHERE v.memory = :id GROUP BY e.session""",
                id=memory,
            )
        )

    def count_calls(self, project: str, before: float) -> int:
        return int(self.db.value(f"SELECT COUNT(*) {_CALLS}", project=project, before=before))

    def calls(self, project: str, before: float, limit: int) -> list[PastCallRow]:
        """The latest calls of a project, or of all for '', the oldest first."""
        return self.db.rows(
            f"""SELECT e.id, e.session, e.at, e.tool, e.action, e.status, e.exit_code, e.hidden_failure,
                       e.error, e.files, e.text, s.project,
                       s.folder, s.root, s.branch, CASE WHEN e.action <> 'read' THEN e.detail END AS detail,
                       (SELECT COUNT(*) FROM feedback f WHERE f.event = e.id AND f.verdict = 'down') AS objections
                {_CALLS} ORDER BY e.at DESC, e.seq DESC LIMIT :limit""",
            PastCallRow,
            project=project,
            before=before,
            limit=limit,
        )[::-1]

    def rejected_elsewhere(self, project: str, session: str) -> list[str]:
        """The calls that a person refused, with a reason, in the project's other sessions."""
        return self.db.column(
            """SELECT e.rejects FROM events e JOIN sessions s ON s.id = e.session
               WHERE s.project = :project AND s.received = '' AND e.session <> :session AND e.rejects <> ''""",
            project=project,
            session=session,
        )

    def is_taken(self, prompt: str) -> bool:
        return bool(self.db.value("SELECT 1 FROM typed_thumbs WHERE prompt = :id", id=prompt))

    def mark_taken(self, prompt: str) -> None:
        self.db.insert("typed_thumbs", [{"prompt": prompt}], "ON CONFLICT DO NOTHING")

    def log(self, entry: BareGateLogRow) -> None:
        """A hook's entry may arrive after its gate has been forgotten."""
        if not entry["gate"] or self.db.value("SELECT 1 FROM gates WHERE memory = :id", id=entry["gate"]):
            self.db.insert("gate_log", [entry], "ON CONFLICT DO NOTHING")

    def entries(self, project: str | None, gate: str, limit: int) -> list[GateLogRow]:
        """The newest first."""
        return self.db.rows(
            f"""SELECT l.*, m.text FROM gate_log l LEFT JOIN memories m ON m.id = l.gate
               WHERE (:all OR l.project IN (:project, '')) AND (:gate = '' OR l.gate = :gate)
                   AND (m.id IS NULL OR {visible("m")})
               ORDER BY l.at DESC, l.id LIMIT :limit""",
            GateLogRow,
            all=project is None,
            project=project or "",
            gate=gate,
            limit=limit,
        )

    def drop_overrides(self, memory: str) -> None:
        delete = "DELETE FROM gate_log WHERE gate = :id AND action = 'overridden' RETURNING id"
        TombstoneQueries(self.db).add(self.db.column(delete, id=memory), time.time())


def trust_rule(store: Store, memory: str) -> None:
    GateQueries(store).trust(memory)
