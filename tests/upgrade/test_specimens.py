"""Stores and exports that earlier versions wrote. Never change or remove one: `scripts/make_specimen.py` adds one."""

import gzip
import json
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
    # Whether a command or a fix is worth a line of the brief is in no text, and comes with the relearning.
    select = "SELECT id, kind, parts, file_gone FROM memories WHERE kind <> 'procedure' ORDER BY id"
    written = memory.store.rows(select)
    for row in (row for row in written if row["kind"] == "fix"):
        row["parts"] = json.dumps(json.loads(row["parts"])[:2])
    assert {row["kind"] for row in written if row["parts"] != "[]"} == {"diary", "fix", "fact"}

    memory.store.execute("UPDATE memories SET parts = '[]', file_gone = 0")
    assert parts.step(memory.store, memory.config, parts.step(memory.store, memory.config, "")) is None
    assert memory.store.rows(select) == written


@pytest.mark.sqlite
def test_what_the_grammar_inferred_is_kept_for_review_unless_it_is_unmistakable(home, tmp_path):
    doubtful = "Keep in mind the cart total"
    with closing(sqlite3.connect(unpack_store(SPECIMENS[0], home))) as database, database:
        for table, key in (("memories", "id"), ("standings", "memory"), ("evidence", "memory")):
            database.execute(
                f"""CREATE TEMP TABLE copy AS SELECT * FROM {table}
                    WHERE {key} = (SELECT MIN(id) FROM memories WHERE text LIKE '%pnpm%' AND kind <> 'diary')"""
            )
            database.execute(f"UPDATE copy SET {key} = 'mffffffffffff'")
            if column := {"memories": "text", "evidence": "quote"}.get(table):
                database.execute(f"UPDATE copy SET {column} = ?", [doubtful])
            database.execute(f"INSERT INTO {table} SELECT * FROM copy")
            database.execute("DROP TABLE copy")
    with hardwon.open() as memory:
        assert memory.store.value("SELECT status FROM memories WHERE text = :text", text=doubtful) == "candidate"
        folder = specimen.clone(tmp_path / "clone")
        waiting = {one.text: one.status for one in memory.review(project=folder)}
        assert (waiting[doubtful], waiting["Use pnpm instead of npm"]) == ("candidate", "active")
        assert doubtful not in memory.context(project=folder).text
