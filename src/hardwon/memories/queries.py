"""Memories and their evidence."""

import time
from collections.abc import Sequence

from hardwon.core.model import CURRENT_STATUSES, DIARY, WARNING_TAG
from hardwon.core.times import iso
from hardwon.memories.confidence import Confidence, assess
from hardwon.memories.feedback_queries import FeedbackQueries
from hardwon.memories.records import Evidence, Memory
from hardwon.memories.rows import DiaryRow, DraftMemoryRow, EvidenceRow, MemoryRow, QuoteRow
from hardwon.memories.trigger_queries import TriggerQueries
from hardwon.store.database import in_batches
from hardwon.store.queries import Queries, lines, prefix_range, scoped, visible

_VISIBLE = f"FROM memories WHERE {visible('memories')}"


class MemoryQueries(Queries):
    def save(self, row: MemoryRow, evidence: Sequence[QuoteRow]) -> None:
        """A memory keeps its first person and machine."""
        with self.db.transaction():
            self.db.insert(
                "memories",
                [row],
                """ON CONFLICT (id) DO UPDATE SET status = excluded.status, author = excluded.author,
                       tags = excluded.tags, files = excluded.files, quality = excluded.quality, text = excluded.text,
                       parts = excluded.parts, kind = excluded.kind, created_at = excluded.created_at,
                       updated_at = excluded.updated_at, superseded_by = excluded.superseded_by,
                       restored_at = CASE WHEN memories.status IN ('archived', 'superseded')
                           AND excluded.status IN ('candidate', 'active')
                           THEN memories.updated_at + 0.001 ELSE memories.restored_at END""",
            )
            self.add_evidence(row["id"], evidence)

    def take_over(self, id: str) -> None:
        """A copy of a teammate's becomes the user's own. A gate or a trigger that the user never saw stays behind."""
        if self.db.execute("DELETE FROM trusts WHERE memory = :id", id=id):  # it goes on blocking
            self.db.execute("UPDATE gates SET switch = 'firm' WHERE memory = :id", id=id)
        else:
            for table in ("gates", "triggers"):
                self.db.execute(f"DELETE FROM {table} WHERE memory = :id", id=id)
        update = "UPDATE memories SET received = '', person = :person, machine = :machine WHERE id = :id"
        self.db.execute(update, id=id, person=self.db.identity.person, machine=self.db.identity.machine)

    def add_evidence(self, memory: str, evidence: Sequence[QuoteRow]) -> None:
        self.db.insert("evidence", [{**item, "memory": memory} for item in evidence], "ON CONFLICT DO NOTHING")

    def signed(self, row: DraftMemoryRow, evidence: Sequence[QuoteRow]) -> MemoryRow:
        """Anyone's worker may learn from a session, so what is learned is signed as the session is."""
        select = "SELECT s.person, s.machine FROM events e JOIN sessions s ON s.id = e.session WHERE e.id = :id"
        first = min((item for item in evidence if item["event"]), key=lambda item: item["at"], default=None)
        found = self.db.tuples(select, id=first["event"]) if first and row["project"] else []
        person, machine = found[0] if found else (self.db.identity.person, self.db.identity.machine)
        return {
            **row,
            "person": person,
            "machine": machine,
            "outgrown": "",
            "file_gone": 0,
            "restored_at": 0.0,
            "received": "",
        }

    def learned(self, project: str, kind: str) -> list[MemoryRow]:
        select = "SELECT * FROM memories WHERE project = :project AND kind = :kind AND author = 'learned'"
        return self.db.rows(select, MemoryRow, project=project, kind=kind)

    def diary(self, project: str | None, sessions: Sequence[str] | None, limit: int) -> list[DiaryRow]:
        """The latest entry first."""
        return self.db.rows(
            """SELECT m.*, s.agent, s.native_id, s.branch FROM findings f
               JOIN memories m ON m.id = f.key JOIN sessions s ON s.id = f.session
               WHERE f.kind = 'diary' AND m.status = 'active' AND (:all OR s.project = :project)
                   AND (:any OR s.id IN (:sessions))
               ORDER BY m.updated_at DESC, m.id LIMIT :limit""",
            DiaryRow,
            any=sessions is None,
            sessions=sessions or (),
            limit=limit,
            **scoped(project),
        )

    def by_ids(self, ids: Sequence[str]) -> dict[str, MemoryRow]:
        return {row["id"]: row for row in self._rows_of(f"SELECT * {_VISIBLE} AND id IN (:ids)", MemoryRow, ids)}

    def with_earlier_wordings(self, ids: Sequence[str]) -> list[MemoryRow]:
        """These, and their person's memories that were replaced in the very act of writing them."""
        found = list(self.by_ids(ids).values())
        for row in found:
            earlier = self.db.rows(
                f"""SELECT * {_VISIBLE} AND superseded_by = :id AND person = :person
                    AND updated_at IN (SELECT at FROM evidence WHERE memory = :id AND event = '')""",
                MemoryRow,
                id=row["id"],
                person=row["person"],
            )
            found += [one for one in earlier if one not in found]
        return found

    def starting_with(self, prefix: str) -> list[MemoryRow]:
        return self.db.rows(
            f"SELECT * {_VISIBLE} AND id BETWEEN :low AND :high LIMIT 5", MemoryRow, **prefix_range(prefix)
        )

    def listed(
        self, project: str | None, statuses: Sequence[str], kinds: Sequence[str] = (), tag: str = "", limit: int = 2**31
    ) -> list[MemoryRow]:
        """The newest first. A project's memories include the global ones; None is every project."""
        return self.db.rows(
            f"""SELECT * {_VISIBLE} AND {"project IN (:project, '') AND" if project is not None else ""}
                    status IN (:statuses) AND ((:any_kind AND kind <> :diary) OR kind IN (:kinds))
                    AND (:any_tag OR replace(:newline || tags || :newline, :tag, '') <> :newline || tags || :newline)
                ORDER BY updated_at DESC, id LIMIT :limit""",
            MemoryRow,
            project=project,
            statuses=statuses,
            any_kind=not kinds,
            diary=DIARY,
            kinds=kinds,
            any_tag=not tag,
            tag=f"\n{tag}\n",
            newline="\n",
            limit=limit,
        )

    def tied_to_files(self) -> list[MemoryRow]:
        return self.db.rows(
            f"SELECT * {_VISIBLE} AND files <> '' AND status = 'active' ORDER BY outgrown <> '', updated_at DESC",
            MemoryRow,
        )

    def count(self, project: str | None, statuses: Sequence[str]) -> int:
        return int(
            self.db.value(
                f"""SELECT COUNT(*) {_VISIBLE}
                    AND (:all OR project IN (:project, '')) AND status IN (:statuses) AND kind <> :diary""",
                diary=DIARY,
                statuses=statuses,
                **scoped(project),
            )
        )

    def kinds(self) -> list[str]:
        return self.db.column("SELECT DISTINCT kind FROM memories")

    def advisory(self, project: str | None) -> list[MemoryRow]:
        """The current lessons that are mere advice: the trial may withhold them, and poor results may retire them."""
        rows = self.listed(project, CURRENT_STATUSES, ["lesson"])
        gated = FeedbackQueries(self.db).resting_on_thumbs_down()
        return [row for row in rows if WARNING_TAG not in lines(row["tags"]) and row["id"] not in gated]

    def confidences(self, rows: Sequence[MemoryRow], now: float) -> dict[str, Confidence]:
        marks = FeedbackQueries(self.db).on_memories([row["id"] for row in rows])
        return {row["id"]: assess(row, marks.get(row["id"], ()), now) for row in rows}

    def described(self, rows: Sequence[MemoryRow]) -> list[Memory]:
        evidence: dict[str, list[Evidence]] = {row["id"]: [] for row in rows}
        select = "SELECT * FROM evidence WHERE memory IN (:ids) ORDER BY at, event"
        for item in self._rows_of(select, EvidenceRow, evidence):
            evidence[item["memory"]].append(Evidence(item["session"] or None, item["quote"], item["event"] or None))
        trust, triggers = self.confidences(rows, time.time()), TriggerQueries(self.db).by_ids(list(evidence))
        return [
            Memory(
                id=row["id"],
                kind=row["kind"],
                text=row["text"],
                status=row["status"],
                scope="project" if row["project"] else "global",
                author=row["author"],
                tags=lines(row["tags"]),
                created_at=iso(row["created_at"]),
                updated_at=iso(row["updated_at"]),
                superseded_by=row["superseded_by"] or None,
                quality=row["quality"],
                confidence=round(trust[row["id"]].value, 2),
                maturity=trust[row["id"]].maturity,
                triggers=triggers[row["id"]]["triggers"] or None if row["id"] in triggers else None,
                evidence=tuple(evidence[row["id"]]),
                outgrown=row["outgrown"] or None,
                person=row["person"],
                machine=row["machine"],
                is_teammates=self.db.is_teammates(row),
                is_rated=trust[row["id"]].is_rated,
            )
            for row in rows
        ]

    def quoting(self, events: Sequence[str]) -> list[str]:
        select = "SELECT memory FROM evidence WHERE event IN (:ids)"
        return [id for batch in in_batches(events) for id in self.db.column(select, ids=batch)]

    def drop_evidence(self, events: Sequence[str]) -> list[str]:
        """Remove the quotes from these events. Returns the memories that are left with no evidence."""
        affected: set[str] = set()
        for batch in in_batches(events):
            affected.update(self.db.column("DELETE FROM evidence WHERE event IN (:ids) RETURNING memory", ids=batch))
        return [id for id in affected if not self.db.value("SELECT 1 FROM evidence WHERE memory = :id LIMIT 1", id=id)]

    def delete(self, ids: Sequence[str]) -> None:
        self.delete_rows("memories", "id", ids)
