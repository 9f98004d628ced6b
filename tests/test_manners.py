"""Ways in which a memory tool can get in its user's way, that belong to no one part."""

import re
import sqlite3
from contextlib import closing

import pytest

import hardwon as package
from hardwon.core.config import find_home
from tests.support.commands import hardwon
from tests.support.embeddings import EmbeddingsServer, openai_error
from tests.support.stories import Live, Story

LONG = "".join(f"test_{number} PASSED\n" for number in range(3000))


def test_a_whole_session_writes_nothing_into_the_repository_and_gives_no_orders(project):
    def files():
        return {path: path.stat().st_mtime_ns for path in project.rglob("*") if path.is_file()}

    before = files()
    hardwon("setup", "--agent", "claude-code", "--agent", "aider", "--yes")
    hardwon("remember", "Invoices are rounded to whole cents", "--file", "billing.py")
    hardwon("task", "add", "Backfill refunds")
    live = Live(project)
    told = live.starts(), live.asks("How are invoices rounded?"), live.runs("pytest", LONG), live.says("Done.")
    live.ends()
    hardwon("learn")
    told = "".join([*told, Live(project).starts()])

    assert files() == before
    assert "whole cents" in told and "Backfill refunds" in told
    assert not re.search(r"IMPORTANT|CRITICAL|ALWAYS|NEVER|(?i:you must|ignore (?:all|any|previous))", told)


def test_learning_again_without_new_evidence_strengthens_nothing(memory, project):
    for day in (1, 2):
        story = Story(project, days_ago=day).asks("Always use pnpm").runs("python x.py", "python: not found", True)
        story.runs("python3 x.py", "ok").into(memory)
    memory.learn()
    before = {one.id: (one.status, one.evidence, one.confidence) for one in memory.list()}
    for _ in range(3):
        memory.repair()
        memory.learn()
    for one in memory.list():
        status, evidence, confidence = before.pop(one.id)
        assert (one.status, one.evidence) == (status, evidence) and one.confidence <= confidence
    assert memory.list() and not before


def test_a_failing_service_leaves_no_vector_behind(database, project, monkeypatch):
    with EmbeddingsServer() as server:
        monkeypatch.setenv("HARDWON_EMBEDDINGS", "openai")
        monkeypatch.setenv("HARDWON_EMBEDDINGS_URL", server.url)
        server.script = [openai_error(401, "Incorrect API key")] * 20
        with package.open() as memory:
            memory.remember("Invoices are rounded to whole cents")
            assert "Incorrect API key" in memory.learn().degraded
            assert memory.store.value("SELECT COUNT(*) FROM vectors") == 0
            server.script.clear()
            assert memory.learn().embedded == 1


@pytest.mark.sqlite
def test_the_wal_shrinks_once_a_long_reader_has_gone(project):
    path = find_home() / "hardwon.db"
    with package.open() as memory:
        memory.remember("A first memory")
        with closing(sqlite3.connect(path, isolation_level=None)) as reader:
            reader.executescript("BEGIN; SELECT * FROM memories")
            memory.store.execute("CREATE TABLE ballast AS SELECT zeroblob(30000000) AS data")
            assert path.with_suffix(".db-wal").stat().st_size > 30e6
        for text in ("A second memory", "A third memory", "A fourth memory"):
            memory.remember(text)
        assert path.with_suffix(".db-wal").stat().st_size <= 2**24
