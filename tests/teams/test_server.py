"""Setting up is one URL, and whatever is wrong with it is named with its mend."""

import psycopg
import pytest

import hardwon as package
from hardwon.core.errors import StoreError
from hardwon.store import postgres_server
from tests.support import specimen
from tests.support.commands import hardwon
from tests.support.postgres import Cluster, pooled
from tests.support.prompts import log
from tests.support.stories import Live

PASSWORD = "p@ss/w0rd hunter2"


@pytest.fixture(scope="module")
def server():
    with Cluster(password=PASSWORD) as running:
        yield running


def administer(server, *statements, database="postgres"):
    with psycopg.connect(server.url, dbname=database, autocommit=True) as connection:
        for statement in statements:
            connection.execute(statement)


def failure(url, monkeypatch):
    monkeypatch.setenv("HARDWON_DATABASE_URL", url)
    with package.open() as memory, pytest.raises(StoreError) as raised:
        memory.stats()
    return str(raised.value)


def test_a_wrong_password_is_named_and_appears_nowhere(server, project, home, monkeypatch):
    monkeypatch.setenv("HARDWON_DATABASE_URL", server.url_with("hunter3"))
    monkeypatch.setenv("HARDWON_DEBUG", "1")
    Live(project, "one").starts()

    runs = [hardwon(*command, code=1) for command in (["stats"], ["doctor", "--json"])]

    printed = "".join(run.stdout + run.stderr for run in runs) + (home / "hardwon" / "hook.log").read_text()
    assert "Put the right password" in runs[0].stderr
    assert "hunter3" not in printed


def test_a_missing_database_is_named(server, monkeypatch):
    assert "createdb" in failure(server.url + "&dbname=absent", monkeypatch)


def test_a_user_who_cannot_add_pgvector_is_told_what_to_ask_for(server, project, monkeypatch):
    administer(server, "CREATE ROLE plain LOGIN PASSWORD 'plain-word'", "CREATE DATABASE theirs OWNER plain")
    url = f"postgresql://plain:plain-word@/theirs?host={server.folder}"
    assert failure(url, monkeypatch).endswith("superuser run this in that database: CREATE EXTENSION vector;")

    administer(server, "CREATE EXTENSION vector", database="theirs")

    with package.open() as memory:
        assert memory.remember("It works now").id


def test_a_server_without_pgvector_is_named(server, tmp_path, monkeypatch):
    administer(server, "CREATE DATABASE bare", "ALTER DATABASE bare SET extension_control_path = '/nowhere'")
    assert "no pgvector extension. Install pgvector 0.8" in failure(server.url + "&dbname=bare", monkeypatch)


def test_an_old_server_or_another_encoding_is_refused_untouched(server, monkeypatch):
    administer(server, "CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
    assert "createdb -E UTF8" in failure(server.url + "&dbname=latin", monkeypatch)

    monkeypatch.setattr(postgres_server, "OLDEST_SERVER", 99)

    assert "Upgrade it to 99 or newer" in failure(server.url, monkeypatch)
    with psycopg.connect(server.url) as connection:
        assert not connection.execute("SELECT 1 FROM pg_tables WHERE schemaname = 'public'").fetchall()


def test_an_open_memory_carries_on_after_a_restart(cluster, project, monkeypatch):
    monkeypatch.setenv("HARDWON_DATABASE_URL", cluster.url)
    with package.open() as memory:
        memory.remember("Before")
        cluster.restart()
        assert [one.text for one in memory.list()] == ["Before"]


def test_a_team_shares_through_a_pooler_that_has_one_connection(cluster, person):
    with pooled(cluster, size=1) as url:
        ana, bo = person("ana"), person("bo")
        for member in (ana, bo):
            member.memory.join_team(url, project=member.project)
        ana.memory.import_logs([log(ana.project, 1, "Add coupons to the basket")])
        id = ana.memory.remember("Prices are whole cents.", project=ana.project).id
        assert bo.finds("coupons") and bo.texts() == {"Prices are whole cents."}
        ana.memory.forget(id)
        assert bo.texts() == set()


def test_a_whole_store_works_through_a_pooler(cluster, person, tmp_path):
    with pooled(cluster, size=3) as url:
        one, other = (person("ana", name, database_url=url) for name in ("laptop", "desktop"))
        specimen.fill(one.memory, folder := specimen.clone(tmp_path / "shop"))
        specimen.check(other.memory, folder)
