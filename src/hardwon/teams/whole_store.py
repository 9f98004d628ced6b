"""A database that holds people's whole stores: what of one person's lies there, and how they take it home."""

import time
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import replace

from hardwon.capture.project_queries import FORMER_ID, ProjectQueries
from hardwon.core.config import Config
from hardwon.core.files import locked
from hardwon.core.home import Home
from hardwon.core.model import MEMORY_KINDS, Json
from hardwon.exchange import writing
from hardwon.exchange.merging import Merge
from hardwon.exchange.queries import ExchangeQueries
from hardwon.forgetting import selection
from hardwon.gates.queries import GateQueries
from hardwon.notes.queries import NoteQueries
from hardwon.store import Store
from hardwon.store.opening import open_store
from hardwon.store.postgres_server import TEAM_TABLE
from hardwon.store.upgrade import UpgradeQueries
from hardwon.teams import copies

GLOBAL = "global memories and notes"

_SIGNED = ("sessions", "memories", "outputs", "note_files")
_LOGS = ("recalls", "compactions", "llm_calls", "trusts")


def has_others(database: Store) -> bool:
    return database.shared and (database.has_table(TEAM_TABLE) or bool(_projects(database, mine=False)))


def exposed(database: Store) -> list[str]:
    """The names of the projects in which it holds this person's work."""
    if not (mine := _projects(database, mine=True)):
        return []
    names = [name for id, name in database.tuples("SELECT id, name FROM projects ORDER BY name") if id in mine]
    return names + [GLOBAL] * ("" in mine)


def bring_home(store: Store, config: Config, url: str, joining: Collection[str] = ()) -> list[str]:
    """Copy the person's work into `store`, and teammates' in the same projects and in those of the remotes `joining`.

    It changes nothing there. Returns the remotes of the projects that the person and teammates both work in.
    """
    with _opened(config, url) as old:
        mine, theirs, projects = _projects(old, mine=True), _projects(old, mine=False), ProjectQueries(old).all()
        wanted = [
            one.id for one in projects if one.remote in joining or one.id in mine or (mine and one.id not in theirs)
        ]
        with locked(Home(config.home).learning_lock), old.snapshot(), store.transaction():
            before = {table: _people(store, table) for table in ("sessions", "memories")}
            records = _records(old, ["", *wanted], _settled(store, old, before), has_forgotten=bool(mine))
            merge = Merge(store, time.time(), trusted=True, everyone=False, project=None, exclude=())
            merge.take(enumerate(records))
            _mark_teammates(store, before, _trusted(old))
            UpgradeQueries(store).note(("", "") if UpgradeQueries(old).due() else UpgradeQueries(store).due())
        merge.deletions.clear_leftovers(config.home)
        # A teammate who has moved already may have nothing left in the old tables.
        moved = old.column("SELECT DISTINCT remote FROM team_items WHERE person <> :viewer")
        return [
            one.remote
            for one in projects
            if one.remote and one.id in mine and (one.id in theirs or one.remote in moved)
        ]


def withdraw(store: Store, config: Config, url: str) -> None:
    """Delete the person's work there, once it is all in `store`."""
    bring_home(store, config, url)
    with _opened(config, url) as old, old.transaction():
        mine = _projects(old, mine=True)
        NoteQueries(old).delete_files(old.column("SELECT id FROM note_files WHERE person = :viewer"))
        for table in _LOGS:
            old.execute(f"DELETE FROM {table} WHERE person = :viewer")
        # A teammate's gate stays as they trusted it, so the rule is theirs from now on.
        old.execute(
            """UPDATE memories SET person = (SELECT MIN(t.person) FROM trusts t WHERE t.memory = memories.id),
                   machine = ''
               WHERE person = :viewer AND status = 'active' AND id IN (SELECT memory FROM trusts)"""
        )
        for project in ProjectQueries(old).all():
            if project.id in mine:
                copies.erase(old, None, selection.of_project(old, project, everyone=False))
        rest = selection.Selection()
        select = "SELECT id FROM memories WHERE person = :viewer AND (project = '' OR status <> 'active')"
        rest.ids["memory"].update(old.column(select))
        copies.erase(old, None, rest)
        # What was learned from several people's words stays, and is the others' from now on.
        old.execute("UPDATE memories SET person = '', machine = '' WHERE person = :viewer")


def _opened(config: Config, url: str) -> closing[Store]:
    return closing(open_store(replace(config, database_url=url, own_database="off")))


def _projects(database: Store, *, mine: bool) -> set[str]:
    """The ids of those in which this person, or else anyone else, has something. '' stands for what is global."""
    if not database.has_table("hardwon_schema"):
        return set()
    whose = "person = :person" if mine else "person NOT IN (:person, '')"
    select = " UNION ".join(f"SELECT project FROM {table} WHERE {whose}" for table in _SIGNED)
    return set(database.column(select, person=database.identity.person))


def _settled(store: Store, old: Store, here: dict[str, dict[str, str]]) -> set[str]:
    """The ids of what `store` has, and is a teammate's on either side.

    Merging those would make a copy the person's own, or let a teammate's row change the person's rule.
    """
    found = set[str]()
    for table, ids in here.items():
        found.update(id for id, person in _people(old, table).items() if id in ids and person not in (store.person, ""))
        found.update(store.column(f"SELECT id FROM {table} WHERE received NOT IN (:person, '')", person=store.person))
    return found


def _records(old: Store, projects: list[str], settled: set[str], *, has_forgotten: bool) -> Iterator[Json]:
    """The team's tombstones say nothing of a newcomer's own store."""
    for table, row in writing.rows(old, projects):
        if not settled.isdisjoint(row.get(name) for name in ("id", "memory", "gate")):
            continue
        if table == "projects" and row["remote"]:  # a teammate's folder may be a private project's on this machine
            row["project_keys"] = [one for one in row["project_keys"] if one["key"].startswith(("remote:", FORMER_ID))]
        is_tombstone = table in ("forgotten", "revivals")
        if (has_forgotten or not is_tombstone) and not (table == "outputs" and old.is_teammates(row)):
            yield {"table": table, "row": row}


def _people(store: Store, table: str) -> dict[str, str]:
    """By id. What a store draws from tool calls is its own, whoever made them."""
    if table == "sessions":
        return dict(store.tuples("SELECT id, person FROM sessions"))
    return dict(store.tuples("SELECT id, person FROM memories WHERE kind IN (:kinds)", kinds=MEMORY_KINDS))


def _trusted(old: Store) -> set[str]:
    return {row["memory"] for row in GateQueries(old).listed() if row["trusted"]}


def _mark_teammates(store: Store, before: dict[str, dict[str, str]], trusted: set[str]) -> None:
    for table, known in before.items():
        for id, person in _people(store, table).items():
            if id not in known and person not in (store.person, ""):
                ExchangeQueries(store).mark_received(table, id, person)
                if id in trusted:
                    GateQueries(store).trust(id)
    # Each person's own store now learns from their words.
    store.execute("DELETE FROM standings WHERE memory IN (SELECT id FROM memories WHERE received <> '')")
