"""`doctor --repair` on stores that were really damaged."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import hardwon as package
from hardwon.core.config import find_home
from hardwon.core.home import Home
from tests.support.commands import hardwon
from tests.support.stories import Story

FACT = "Invoices are rounded up to whole cents"


@pytest.fixture
def log(project):
    with package.open() as memory:
        memory.remember(FACT)
        memory.remember("Never force-push to main", kind="rule")
        story = Story(project)
        for number in range(40):
            story.asks(f"Look at pelican job {number}").says("It went well. " * 50)
        memory.import_logs([saved := story.save()])
        memory.learn()
    return saved


def first_page(path, table):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table]).fetchone()[0]


def overwrite(path, at, data):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(data)


DAMAGE = {
    "a zeroed header": lambda path: overwrite(path, 0, bytes(100)),
    "a garbled table": lambda path: overwrite(path, (first_page(path, "events") - 1) * 4096, b"\xa5" * 4096),
    "a garbled catalogue": lambda path: overwrite(path, path.read_bytes().index(b"CREATE TABLE notes") + 9, b"\xe9"),
    "a cut tail": lambda path: path.write_bytes(path.read_bytes()[: -4096 * 3 - 17]),
}


@pytest.mark.sqlite
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_store_is_salvaged_and_kept(log, damage):
    DAMAGE[damage](path := find_home() / "hardwon.db")
    damaged = path.read_bytes()
    assert "doctor --repair" in hardwon("doctor", code=1).stdout

    with package.open() as memory:
        salvaged = memory.repair().salvaged
        assert Path(salvaged.kept_in, "hardwon.db").read_bytes() == damaged
        assert memory.store.column("PRAGMA integrity_check") == ["ok"]
        assert memory.search("invoices")[0].text == FACT
        assert memory.check("git push -f origin main").decision == "block"
        memory.import_logs([log])
        assert memory.stats().prompts == 40


@pytest.mark.sqlite
def test_a_row_that_was_partly_zeroed_is_not_salvaged_as_whole(log):
    data = (path := find_home() / "hardwon.db").read_bytes()
    path.write_bytes(bytes(100) + data[100:].replace(b"up to whole cents", bytes(17)))
    with package.open() as memory:
        assert memory.repair().salvaged.cut == 1
        assert [one.text for one in memory.list(kind="fact")] == ["Invoices are rounded "]


@pytest.mark.sqlite
@pytest.mark.parametrize(("table", "column"), [("findings", "data"), ("threads", "hypotheses")])
def test_a_changed_byte_in_stored_json_is_damage(log, table, column):
    with package.open() as memory:
        memory.save_thread(question="Why is the pelican job slow?")
        memory.store.execute(f"UPDATE {table} SET {column} = 'z' || substr({column}, 2)")
    with package.open() as memory:
        assert table in memory.repair().salvaged.damage
        assert [thread.question for thread in memory.threads()] == ["Why is the pelican job slow?"]
        assert memory.journal() and not Home(find_home()).log.exists()


@pytest.mark.sqlite
def test_a_text_that_is_no_longer_utf8_is_damage(log):
    data = (path := find_home() / "hardwon.db").read_bytes()
    path.write_bytes(data.replace(b"whole cents", b"whole c\xe5nts"))
    assert "doctor --repair" in hardwon("list", code=1).stderr
    with package.open() as memory:
        assert "memories" in memory.repair().salvaged.incomplete
        assert [one.text for one in memory.list(kind="rule")] == ["Never force-push to main"]


@pytest.mark.sqlite
def test_a_changed_letter_in_a_columns_name_is_damage(log):
    data = (path := find_home() / "hardwon.db").read_bytes()
    path.write_bytes(data.replace(b" prior TEXT", b" prinr TEXT"))
    with package.open() as memory:
        assert "changes" in memory.repair().salvaged.damage
        assert memory.store.column("SELECT prior FROM changes") == []


def test_a_sound_store_gets_its_derived_data_back(database, log):
    with package.open() as memory:
        hits = [hit.id for hit in memory.search("pelican job 7")]
        memory.store.execute("DELETE FROM passages")
        memory.store.execute("UPDATE gates SET form = :form", form='{"patterns": [')
        repaired = memory.repair()
        assert memory.check("git push -f origin main").decision == "block"
        assert (repaired.salvaged, repaired.sessions) == (None, 1) and repaired.reindexed > 80
        assert [hit.id for hit in memory.search("pelican job 7")] == hits != []
        assert memory.repair().reindexed == 0
    assert not (find_home() / "damaged").exists()
