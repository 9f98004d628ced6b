"""Stores and exports that earlier versions wrote. Never change or remove one: `scripts/make_specimen.py` adds one."""

import gzip
import sqlite3
from contextlib import closing

import pytest

import hardwon
from hardwon.store import catalogue
from hardwon.upgrade import parts
from tests.support import specimen
from tests.support.actors import as_agent
from tests.support.outside import ROOT

SPECIMENS = sorted((ROOT / "tests" / "specimens").iterdir())

each_specimen = pytest.mark.parametrize("folder", SPECIMENS, ids=lambda folder: folder.name)


@pytest.fixture(autouse=True)
def their_person(home, monkeypatch):
    monkeypatch.setenv("HARDWON_PERSON", "dev@example.com")


def empty_tables(query, tables):
    return [table for table in tables if not query(f"SELECT COUNT(*) FROM {table}")]


def unpack_store(folder, home):
    (home / "hardwon").mkdir()
    (path := home / "hardwon" / "hardwon.db").write_bytes(gzip.decompress((folder / "hardwon.db.gz").read_bytes()))
    return path


def tables_then(path):
    with closing(sqlite3.connect(path)) as database:
        return {name for (name,) in database.execute("SELECT name FROM sqlite_master")} & set(catalogue.exported())


def test_there_is_one():
    assert SPECIMENS


@pytest.mark.sqlite
@each_specimen
def test_an_earlier_store_opens_and_answers(folder, home, tmp_path):
    tables = tables_then(unpack_store(folder, home))
    with hardwon.open() as memory:
        assert empty_tables(memory.store.value, tables) == []
        specimen.check(memory, specimen.clone(tmp_path / "clone"))


@each_specimen
def test_an_earlier_export_is_imported_and_answers(folder, memory, tmp_path):
    tables = tables_then(unpack_store(folder, tmp_path))
    assert memory.import_logs([folder / "export.jsonl.gz"]).sessions == 2
    assert empty_tables(memory.store.value, tables) == []
    specimen.check(memory, specimen.clone(tmp_path / "clone"))


def test_what_only_an_old_memorys_text_held_is_read_out_as_learning_would_write_it(memory, tmp_path):
    specimen.fill(memory, folder := specimen.clone(tmp_path / "clone"))
    mine = memory.remember("Refunds are paid on Fridays: always.", project=folder).id
    as_agent(memory).revise(mine, "Refunds are paid\non Mondays.")
    as_agent(memory).revise(mine, "It is outdated.", retire=True)
    memory.store.execute("UPDATE memories SET outgrown = 'cart.py is gone', file_gone = 1 WHERE id = :id", id=mine)
    select = "SELECT id, kind, parts, file_gone FROM memories ORDER BY id"
    written = memory.store.rows(select)
    assert {row["kind"] for row in written if row["parts"] != "[]"} == {"diary", "fix", "fact"}

    memory.store.execute("UPDATE memories SET parts = '[]', file_gone = 0")
    assert parts.step(memory.store, memory.config, parts.step(memory.store, memory.config, "")) is None
    assert memory.store.rows(select) == written
