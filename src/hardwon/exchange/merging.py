"""Merges an export's rows into the store, a batch at a time. The caller holds one transaction around all of it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from hardwon.capture import places, reindex
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.project_queries import Project, ProjectQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.claims.settling import settle
from hardwon.claims.unlearning import unlearn
from hardwon.core.errors import BadExport
from hardwon.core.model import DIARY, Json
from hardwon.exchange import codec, former_memories, projects, remasking, twins
from hardwon.exchange.admitting import Admission
from hardwon.exchange.deletions import Deletions
from hardwon.exchange.news import Exclusions
from hardwon.exchange.queries import ExchangeQueries
from hardwon.forgetting.traces import TraceQueries
from hardwon.index.queries import PassageQueries
from hardwon.memories.queries import MemoryQueries
from hardwon.retention.queries import RetentionQueries
from hardwon.store import Store, catalogue, versions
from hardwon.store.catalogue import Table, parts
from hardwon.store.database import AnyRow, UntypedRow
from hardwon.store.queries import lines
from hardwon.store.tombstones import TombstoneQueries
from hardwon.tasks import changes
from hardwon.tasks.queries import TaskQueries
from hardwon.text.digests import EXPIRED_FLAG

Change = tuple[Json | None, Json]  # a row as it was, if it was there, and as it is now

_BATCH = 100
_SOUGHT = ("revivals", "forgotten", "gates")  # when other tables' rows come in, though no description needs them


class Merge:
    """Unless the export is `trusted`, it only adds: nothing that is here is changed, and nothing global comes in.

    In a shared store, its deletions take teammates' work only if they are meant for `everyone`.
    """

    def __init__(
        self,
        store: Store,
        now: float,
        *,
        trusted: bool,
        everyone: bool,
        project: str | None,
        exclude: tuple[str, ...],
        schema: int | None = None,
    ) -> None:
        self._store, self._now, self._trusted, self._chosen, self._exclude = store, now, trusted, project, exclude
        self.deletions = Deletions(store, now, trusted=trusted, everyone=everyone)
        self.counts = Counter[str]()
        self._remasking = remasking.Remasking(store, exclude) if schema and schema <= remasking.LAST_SCHEMA else None
        self.excluded: set[str] = set()  # the projects and folders that were left out, in words
        self._exclusions, self._kept_out = Exclusions(store, exclude), set[str]()  # sessions, by both their ids
        self._admission = Admission(store, self.deletions, now, trusted=trusted)
        self.strangers, self.missing = self._admission.strangers, self._admission.missing
        self._before: dict[str, Json | None] = {}  # the memories that were written
        self._new_outputs: set[str] = set()
        self._changed_sessions, self._changed_projects = self._admission.changed_sessions, set[str]()

    def take(self, records: Iterable[tuple[int, Json]]) -> None:
        for table, rows in _batches(records):
            if table.name == "revivals":
                self.deletions.take_revivals(rows)
            elif table.name == "forgotten":
                self.deletions.take_tombstones(rows)
            elif table.name == "projects":
                for row in rows:
                    self._take_project(row)
            elif table.name == "output_chunks":  # an output's text never changes
                if self._trusted:  # a sync can bring a later version of its row first
                    self._new_outputs |= ExchangeQueries(self._store).without_text({row["output"] for row in rows})
                wanted = self._masked(table, [row for row in rows if row["output"] in self._new_outputs])
                ExchangeQueries(self._store).save(table, [codec.stored(table, row) for row in wanted])
            else:
                admitted = self._admission.admitted(table, self._without_excluded(table, rows))
                self._follow(table.name, self._written(table, self._masked(table, admitted)))
        self._finish()

    def changed_memories(self) -> int:
        """To be asked after learning, which undoes what an old export said of its own memories."""
        now = MemoryQueries(self._store).by_ids(list(self._before))
        return sum(row["kind"] != DIARY and _gist(row) != self._before[id] for id, row in now.items())

    def _masked(self, table: Table, rows: list[Json]) -> list[Json]:
        return self._remasking.masked(table, rows) if self._remasking else rows

    def _without_excluded(self, table: Table, rows: list[Json]) -> list[Json]:
        """One clone or folder of a project may be excluded. A task that the user wrote there is still theirs."""
        if table.name != "sessions":
            return [row for row in rows if row.get("author") == "user" or row.get("session") not in self._kept_out]
        for row in rows:
            if row["project"] in self._admission.projects and self._exclusions.has_session(row):
                self._kept_out.update({row["id"], row["native_id"]} - {""})
                self.excluded.add(f"the folder {row['folder'] or row['root']}")
        return [row for row in rows if row["id"] not in self._kept_out]

    def _take_project(self, row: Json) -> None:
        ours = ProjectQueries(self._store).by_key([one["key"] for one in row["project_keys"]]).values()
        place = projects.place_of(row)
        given = Project(row["id"], 0, row["name"], place.root, place.remote, row["is_repository"])
        if any(map(self._exclusions.has_project, set(ours) or [given])) or places.is_excluded(place, "", self._exclude):
            self.excluded.add(f"the project {row['name']}")
            return
        store, known, before = self._store, self._admission.projects, ProjectQueries(self._store).keys()
        project = projects.adopt(store, row, self._chosen, trusted=self._trusted)
        former = ProjectQueries(store).former_ids(project.id)
        known |= {theirs: project.id for theirs, ours in known.items() if ours in former} | {row["id"]: project.id}
        if former and before != ProjectQueries(store).keys():  # what was learned under either id is weighed together
            self._changed_sessions.update(ExchangeQueries(store).sessions_of(project.id))
            self._changed_projects.add(project.id)

    def _written(self, table: Table, rows: list[Json]) -> list[Change]:
        exchange, first = ExchangeQueries(self._store), table.key[0]
        found = exchange.with_parts(table, exchange.having(table.name, first, {row[first] for row in rows}))
        stored = {_key(table, row): row for row in found}
        written: list[Change] = []
        for row in rows:
            old = codec.plain(table, stored[key]) if (key := _key(table, row)) in stored else None
            if not old:
                written.append((None, row))
            elif self._may_change(table, old):
                # Saving it also makes the user's own of what had come as a copy, through their team.
                new = old if old == row else table.merge(old, row)
                if new != old or stored[key].get("received"):
                    written.append((old, new))
        exchange.save(table, [codec.stored(table, row) for _, row in written])
        for part in parts(table):
            exchange.delete_rows(part.name, part.within, [row["id"] for old, row in written if old])
            exchange.save(part, [one for _, row in written for one in row[part.name]])
        return written

    def _may_change(self, table: Table, old: Json) -> bool:
        return self._trusted or (table.name == "sessions" and old["person"] != self._store.person)

    def _follow(self, table: str, written: Sequence[Change]) -> None:
        """Keep the index true, and note what learning has to look at again."""
        store, rows, new = self._store, [row for _, row in written], [row for old, row in written if not old]
        if table == "sessions":
            self.counts["sessions"] += len(new)
            self._changed_sessions.update(row["id"] for row in rows)
            for old, row in written:
                if old and old["project"] != row["project"]:
                    self._move(old, row["project"])
        elif table == "events":
            reindex.items(store, [row["id"] for row in rows])
            self._changed_sessions.update(row["session"] for row in rows)
            self._count_events(written)
            self._restore([row["id"] for old, row in written if old and _has_expired(old) and not _has_expired(row)])
        elif table == "outputs":
            self._new_outputs.update(row["id"] for old, row in written if not old or old["expired"] > row["expired"])
            reindex.items(store, [row["id"] for old, row in written if old])
        elif table == "memories":
            self._before |= {row["id"]: old and _gist(old) for old, row in written}
            self._admission.new_memories.update(row["id"] for row in new)
        elif table in ("tasks", "threads", "feedback"):
            self.counts[table] += len(rows)
        elif table == "gates":
            self.counts[table] += sum(old["switch"] != row["switch"] for old, row in written if old)
        elif (described := catalogue.exported()[table]).kind or "project" in described.columns:
            self.counts["others"] += len(new)
        if table in ("memories", "tasks", "verdicts"):
            self._changed_projects.update(row.get("project", "") for row in rows)

    def _move(self, old: Json, project: str) -> None:
        store = self._store

        session, target = SessionQueries(store).get(old["id"]), ProjectQueries(store).get(project)
        assert session and target
        unlearn(store, session | {"project": old["project"]})
        PassageQueries(store).move_session(session["number"], target.number)
        self._changed_projects.add(old["project"])

    def _restore(self, calls: Sequence[str]) -> None:
        """These have their outputs back, so this store's retention has to judge them again."""
        self.counts["outputs"] += len(calls)
        if seqs := [row["seq"] for row in EventQueries(self._store).by_ids(calls).values()]:
            RetentionQueries(self._store).reach(min(RetentionQueries(self._store).reached(), min(seqs) - 1))

    def _count_events(self, written: Sequence[Change]) -> None:
        for old, row in written:
            self.counts["failed_tool_calls"] += _has_failed(row) and not (old and _has_failed(old))
            if not old:
                self.counts["prompts"] += row["kind"] == "prompt"
                self.counts["tool_calls"] += row["kind"] == "tool"
                self.counts["rejection_notes"] += bool(row["rejects"])
                self.counts["hidden_failures"] += row["hidden_failure"]

    def _finish(self) -> None:
        store = self._store
        self.counts["outputs"] += len(self._new_outputs)
        reindex.items(store, [*sorted(self._new_outputs), *self._before])
        self.deletions.apply()
        for project in TombstoneQueries(store).among(list(self._admission.projects.values())):
            TraceQueries(store).drop_project(project)  # unless there has been new work in it
        if self.deletions.are_due or "" in self._changed_projects:
            self._changed_projects.update(project.id for project in ProjectQueries(store).all())
        for project in sorted(self._changed_projects - {""}):
            if self._trusted:
                twins.fold_memories(store, project, self._now)
            break_cycles(store, project)
            # Settling would bring back what was replaced by a memory of a file that is still to be merged.
            if not ExchangeQueries(store).awaits_successor(project):
                settle(store, project)
            self._changed_sessions.update(ExchangeQueries(store).sessions_of(project)[-1:])
        ExchangeQueries(store).relearn(self._changed_sessions)


def _batches(records: Iterable[tuple[int, Json]]) -> Iterator[tuple[Table, list[Json]]]:
    """Only the tables that others need have a fixed place: releases differ in the order of the rest."""
    order, batch = list(catalogue.exported().values()), list[Json]()
    needed = {*_SOUGHT, *(name for table in order for name in table.needs.values())}
    current = furthest = order[0]
    for number, record in records:
        if not former_memories.without_grammar(record):
            continue
        try:
            table, row = codec.checked(record)
        except ValueError as error:
            raise BadExport(f"line {number}: {error}.") from error
        furthest = furthest if table is current else max(furthest, table, key=order.index)
        if table.name in needed and table is not furthest:
            raise BadExport(f"line {number}: rows of {table.name} must come before those of {furthest.name}.")
        if batch and (table is not current or len(batch) == _BATCH):
            yield current, batch
            batch = []
        current = table
        batch.append(row)
    if batch:
        yield current, batch


def break_cycles(store: Store, project: str) -> None:
    """Each side made one task wait for the other. The earlier change gives way."""
    while loop := changes.cycle(TaskQueries(store).listed(project)):
        row, needed = min(pairwise(loop), key=lambda pair: (pair[0]["updated_at"], pair[0]["id"]))
        rest = "\n".join(id for id in lines(row["depends_on"]) if id != needed["id"])
        TaskQueries(store).save(row | {"depends_on": rest, "updated_at": row["updated_at"] + versions.A_MOMENT})


def _gist(memory: AnyRow) -> Json:
    """What a person would call a change."""
    return {name: memory[name] for name in ("text", "status", "author", "tags")}


def _key(table: Table, row: UntypedRow) -> tuple[object, ...]:
    return tuple(row[name] for name in table.key)


def _has_expired(event: Json) -> bool:
    return bool(event["detail"]) and EXPIRED_FLAG in event["detail"]["input"]


def _has_failed(event: Json) -> bool:
    return event["status"] in ("failed", "rejected")
