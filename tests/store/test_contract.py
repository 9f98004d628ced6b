"""What both databases promise."""

import stat
import subprocess
import sys

import pytest

import hardwon
from hardwon.core import config
from hardwon.core.errors import ConfigError, StoreError, StoreTooNew
from hardwon.memories.queries import MemoryQueries
from hardwon.store import migrations
from hardwon.store.opening import connect, open_store
from tests.support.commands import hardwon as command
from tests.support.stories import Live, Story

WRITER = """
import sys, hardwon
with hardwon.open() as memory:
    for number in range(15):
        memory.remember(f"Writer {sys.argv[1]} found thing {number}")
    memory.import_logs([sys.argv[2]])
"""


def test_many_processes_write_at_once_starting_from_nothing(database, project):
    log = Story(project).asks("one shared prompt").runs("ls").save()
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, str(number), log]) for number in range(6)]
    assert [writer.wait() for writer in writers] == [0] * 6
    with hardwon.open() as memory:
        stats = memory.stats()
        assert (len(memory.list(kind="fact")), stats.sessions, stats.prompts, stats.tool_calls) == (90, 1, 1, 1)


def test_a_memory_is_not_written_without_its_evidence(memory, project):
    row = MemoryQueries(memory.store).by_ids([id := memory.remember("A first fact").id])[id]
    with pytest.raises(StoreError):
        MemoryQueries(memory.store).save(
            row | {"id": "msecond"}, [{"event": "", "session": "", "at": 1.0, "quote": None}]
        )
    assert [one.id for one in memory.list()] == [id]


def test_a_failed_migration_changes_nothing_and_a_good_one_keeps_the_data(memory, project, tmp_path):
    memory.remember("Kept through migrations")
    database, step = memory.store, tmp_path / "next.sql"
    step.write_text("CREATE TABLE later (data BLOB); INSERT INTO nowhere VALUES (1);")
    with pytest.raises(StoreError):
        migrations.migrate(database, [*migrations.MIGRATIONS, step])
    assert (migrations.version(database), database.has_table("later")) == (len(migrations.MIGRATIONS), False)

    step.write_text("CREATE TABLE later (data BLOB);")
    migrations.migrate(database, [*migrations.MIGRATIONS, step])
    assert (migrations.version(database), database.has_table("later")) == (len(migrations.MIGRATIONS) + 1, True)
    assert [one.text for one in memory.list()] == ["Kept through migrations"]


def test_migrations_are_numbered_without_gaps():
    assert [int(path.name[:3]) for path in migrations.MIGRATIONS] == list(range(1, len(migrations.MIGRATIONS) + 1))


def test_a_store_from_a_newer_version_is_refused_untouched(database, project, home):
    with hardwon.open() as memory:
        memory.remember("Written by the future")
        memory.store.execute("UPDATE hardwon_schema SET version = 999")
    files = {path: path.read_bytes() for path in (home / "hardwon").glob("hardwon.db*")}

    with pytest.raises(StoreTooNew, match="Upgrade Hardwon"):
        open_store(config.load())
    assert "newer Hardwon" in command("remember", "anything", code=1).stderr
    assert "Written by the future" in Live(project).starts()  # from the brief that was ready

    assert {path: path.read_bytes() for path in files} == files
    raw = connect(config.load())
    assert (migrations.version(raw), raw.column("SELECT text FROM memories")) == (999, ["Written by the future"])
    raw.close()


@pytest.mark.parametrize("text", ["'; DROP TABLE memories; --", "100% of :names and %(these)s", "日本語 🙂 \\x00"])
def test_text_stays_text(memory, project, text):
    stored = memory.remember(text, tags=[text])
    assert [one.text for one in memory.list(tag=text)] == [text]
    assert [hit.id for hit in memory.search(text)] == [stored.id]


def test_nul_and_lone_surrogates_are_stored(memory, project):
    Story(project).asks("half an emoji \ud83d and a \x00 nul").runs("cat \x00blob", "\ud83d\x00 bytes").into(memory)
    assert memory.search("emoji nul")[0].text == "half an emoji \ufffd and a  nul"


def test_every_file_is_private(project, home):
    session = Live(project)
    command("remember", "Totals are rounded in cart.py")
    session.starts(), session.asks("how are totals rounded?"), session.runs("ls"), session.send("nonsense")
    paths = [home / "hardwon", *(home / "hardwon").rglob("*")]
    assert len(paths) > 6
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_a_postgres_failure_never_shows_the_password(postgres_url, monkeypatch):
    monkeypatch.setenv("HARDWON_DATABASE_URL", postgres_url + "&password=hunter2hunter2&dbname=missing")
    done = command("stats", code=1)
    assert "missing" in done.stderr and "hunter2" not in done.stderr + done.stdout


def test_a_url_of_another_database_is_named_as_the_cause(monkeypatch):
    monkeypatch.setenv("HARDWON_DATABASE_URL", "mysql://localhost/x")
    with pytest.raises(ConfigError, match="postgresql://"):
        open_store(config.load())


@pytest.mark.sqlite
def test_a_sqlite_that_is_too_old_is_named(monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))
    with pytest.raises(hardwon.HardwonError, match=r"needs 3\.35 or newer"), hardwon.open() as memory:
        memory.stats()
