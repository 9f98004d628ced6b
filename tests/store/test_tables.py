"""A table is exported, merged, forgotten, moved and expired by its description alone."""

import io
import runpy
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from hardwon import wiring
from hardwon.capture import projects
from hardwon.core.errors import BadExport
from hardwon.core.loading import load
from hardwon.exchange import framing
from hardwon.store import catalogue, migrations, tombstones
from hardwon.store.catalogue import Table
from hardwon.upgrade import masking
from tests.support.commands import git, make_repository
from tests.support.laptops import rewritten, rows

ROOT = Path(__file__).parents[2]
READABLE = Path(catalogue.__file__).with_name("schema.sql")
BOOKMARKS = """CREATE TABLE bookmarks (
    id TEXT PRIMARY KEY, project TEXT NOT NULL, at DOUBLE PRECISION NOT NULL, url TEXT NOT NULL, note TEXT NOT NULL)"""
SECRET = "ghp_" + "Zk3vQ9xT1mB7cR2wL8nY4aD6fH0jS5pU3eGi"


def test_every_table_is_described_once(memory):
    described = [table.name for module in wiring.TABLES for table in load(module).TABLES]
    assert sorted(described) == sorted(catalogue.schema()), "describe it in its feature's tables.py"
    assert all(map(memory.store.has_table, described))


def test_an_exported_table_comes_after_those_that_it_needs():
    earlier = set()
    for name, table in catalogue.exported().items():
        assert set(table.needs.values()) <= earlier, name
        earlier.add(name)


def structure(script):
    with closing(sqlite3.connect(":memory:")) as scratch:
        scratch.executescript(script)
        return {
            name: "".join((sql or "").split()) for name, sql in scratch.execute("SELECT name, sql FROM sqlite_master")
        }


def test_the_readable_schema_is_what_the_migrations_make():
    page = runpy.run_path(ROOT / "scripts" / "readable_schema.py")["page"]()
    assert READABLE.read_text() == page, "run: python scripts/readable_schema.py > src/hardwon/store/schema.sql"
    readable, migrated = (";".join(migrations.statements({}, files)) for files in ([READABLE], migrations.MIGRATIONS))
    assert structure(readable) == structure(migrated)
    assert "ALTER" not in readable and READABLE not in migrations.MIGRATIONS


def test_tombstones_of_words_are_those_of_the_last_release():
    assert tombstones.of_words("evidence", ("m1", "e2", "s3"), "quote", "Use cents") == "wc7ab0134f7719715"


@pytest.fixture
def register(tmp_path, monkeypatch):
    """Adds what a feature would: a migration, a description and a line in the wiring."""
    caches = (catalogue.schema, catalogue._by_name)

    def add(sql=BOOKMARKS, **description):
        (file := tmp_path / "999_bookmarks.sql").write_text(sql)
        migrations.MIGRATIONS.append(file)
        catalogue.schema.cache_clear()
        feature = SimpleNamespace(TABLES=[Table("bookmarks", **description)])
        monkeypatch.setitem(sys.modules, "hardwon.bookmarks", feature)
        monkeypatch.setattr(wiring, "TABLES", [*wiring.TABLES, "bookmarks"])
        catalogue._by_name.cache_clear()

    released = list(migrations.MIGRATIONS)
    yield add
    migrations.MIGRATIONS[:] = released
    for cache in caches:
        cache.cache_clear()


@pytest.fixture
def a(register, laptop, request, database):
    """It is on each database in turn."""
    register(**getattr(request, "param", {}))
    return laptop("a", url=request.getfixturevalue("postgres_url") if database == "postgres" else "")


def mark(laptop, id, note, *, folder=None, at=None, url="https://example.com"):
    runtime, folder = laptop.memory, folder or laptop.folder
    row = {"id": id, "project": runtime.own_project(folder), "at": at or time.time(), "url": url, "note": note}
    runtime.store.execute("DELETE FROM bookmarks WHERE id = :id", id=id)
    runtime.store.insert("bookmarks", [row])
    projects.note_written(runtime.store, row["project"], runtime.place(folder), [id])


def notes(laptop, folder=None):
    project = folder and laptop.memory.project(folder)
    found = laptop.memory.store.rows("SELECT * FROM bookmarks ORDER BY id")
    return [row["note"] for row in found if not folder or row["project"] == project.id]


def test_it_is_exported_and_the_later_version_wins(a, b, tmp_path):
    mark(a, "b1", "The first wording, which is longer", at=100)
    mark(a, "b2", "Of another project", folder=make_repository(tmp_path / "other"))
    b.take(a.export(project=a.folder))
    assert notes(b) == notes(b, b.folder) == ["The first wording, which is longer"]
    mark(b, "b1", "Reworded", at=200)
    b.sync(a)
    assert notes(a) == notes(b) == ["Reworded", "Of another project"]
    with pytest.raises(BadExport, match="`at` of bookmarks is not valid"):
        b.take(rewritten(a.export(), lambda table, row: row | {"at": "soon"} if table == "bookmarks" else row))


def test_it_is_forgotten_by_pattern_on_every_machine(a, b):
    mark(a, "b1", "The pelican runbook")
    mark(a, "b2", "Fine", url="https://example.com/Pelican")
    mark(a, "b3", "The heron runbook")
    b.take(old := a.export())
    a.memory.forget_matching("pelican")
    assert notes(a) == ["The heron runbook"]
    a.take(old)
    b.take(a)
    assert notes(a) == notes(b) == ["The heron runbook"]


def test_it_is_forgotten_with_its_project_whatever_its_words(a, b, tmp_path):
    mark(a, "b1", "Goes")
    mark(a, "b2", "", url="")
    mark(a, "b3", "Stays", folder=make_repository(tmp_path / "other"))
    b.take(old := a.export())
    mark(b, "b1", "Reworded elsewhere", url="https://example.org")
    assert a.memory.forget_project(a.folder).counts["project"] == 1
    a.take(old)
    b.sync(a)
    assert notes(a) == notes(b) == ["Stays"]
    assert [one.name for one in b.memory.projects()] == ["other"]


def test_it_moves_when_projects_merge_and_split(a, tmp_path):
    mark(a, "b1", "Of the shop")
    mark(a, "b2", "Of the other", folder=(other := make_repository(tmp_path / "other")))
    a.memory.merge_projects(other, a.folder)
    assert notes(a, a.folder) == ["Of the shop", "Of the other"]
    a.memory.split_project(other)
    assert (notes(a, a.folder), notes(a, other)) == (["Of the shop"], ["Of the other"])


def test_it_goes_with_the_clone_in_which_it_was_written(a, tmp_path):
    one, two = (make_repository(tmp_path / name, "https://git.example/kits/starter.git") for name in ("one", "two"))
    mark(a, "b1", "First", folder=one)
    mark(a, "b2", "Second", folder=two)
    git(two, "remote", "set-url", "origin", "https://git.example/cars/garage.git")
    assert (notes(a, two), notes(a, one)) == (["Second"], ["First"])


def test_it_is_masked_again_in_an_upgrade(a):
    mark(a, "b1", f"Log in with {SECRET}")
    runtime, place = a.memory, ""
    while place is not None:
        place = masking.step(runtime.store, runtime.config, place)
    assert notes(a)[0].startswith("Log in with") and SECRET not in notes(a)[0]


@pytest.mark.parametrize(("a", "left"), [({}, ["Old", "New"]), ({"expires": True}, ["New"])], indirect=["a"])
def test_it_expires_only_if_it_says_so(a, left):
    mark(a, "b1", "Old", at=time.time() - 400 * 86_400)
    mark(a, "b2", "New")
    a.memory.expire()
    assert notes(a) == left


@pytest.mark.parametrize(
    ("sql", "description", "message"),
    [
        (BOOKMARKS, {"words": ("notes",)}, "has no column notes"),
        ("CREATE TABLE bookmarks (project TEXT, url TEXT, PRIMARY KEY (project, url))", {}, "must be `id`"),
        ("CREATE TABLE bookmarks (url TEXT)", {}, "needs a primary key"),
        ("CREATE TABLE bookmark (id TEXT PRIMARY KEY)", {}, "No migration makes"),
    ],
)
def test_a_description_that_does_not_fit_its_table_is_refused(register, sql, description, message):
    with pytest.raises(ValueError, match=message):
        register(sql, **description)


def test_rows_that_come_before_those_that_they_need_are_refused(a, b):
    a.remember("Prices are whole cents")
    writer = framing.ExportWriter(stream := io.BytesIO(), {})
    for table, row in reversed(rows(a.export())):
        writer.add(table, row)
    writer.end()
    with pytest.raises(BadExport, match="rows of projects must come before those of memories"):
        b.take(stream.getvalue())
