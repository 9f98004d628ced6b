"""Small runs of benchmarks.durability, whose scenarios raise when anything is lost."""

import itertools

import pytest

import hardwon
from benchmarks.stress import checks, disks, interruptions, made_up, writers


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.full)])
def new_store(request, home, monkeypatch):
    numbers = itertools.count()

    def make():
        monkeypatch.setenv("HARDWON_HOME", str(home / f"store-{next(numbers)}"))
        if request.param == "postgres":
            import psycopg

            monkeypatch.setenv("HARDWON_DATABASE_URL", url := request.getfixturevalue("postgres_url"))
            with psycopg.connect(url) as connection:
                connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")

    return make


@pytest.fixture
def mounts():
    if not disks.namespace():
        pytest.skip("needs Linux mount namespaces: root, or unprivileged user namespaces")


def test_every_acknowledged_write_outlives_random_kills(project):
    counts = writers.random_kills(project, kills=10)
    assert counts["workers killed"] and counts["cut short"] and counts["acknowledged"] >= 10


@pytest.mark.full
def test_every_acknowledged_write_outlives_a_restart_of_postgresql(project, cluster, monkeypatch):
    monkeypatch.setenv("HARDWON_DATABASE_URL", cluster.url)
    assert writers.server_restarts(project, cluster, restarts=2, writers=4)["acknowledged"] >= 14


@pytest.mark.sqlite
def test_an_import_that_is_killed_and_finished_equals_a_clean_one(project, tmp_path, new_store):
    counts = interruptions.killed_import(made_up.history(tmp_path / "logs", project, 3, 10), new_store, kills=4)
    assert all(counts.values()), counts


@pytest.mark.sqlite
def test_a_killed_migration_leaves_the_old_store_whole(new_store):
    assert interruptions.killed_migration(new_store, kills=4)["rolled back"]


@pytest.mark.full
def test_a_full_disk_serves_agents_and_loses_nothing(mounts, tmp_path):
    assert disks.run("full", tmp_path, 0, 300)["commands refused"] >= 3


@pytest.mark.full
def test_a_read_only_disk_serves_agents_and_loses_nothing(mounts, tmp_path):
    assert disks.run("read_only", tmp_path)["commands refused"] == 2


def test_the_checks_notice_a_loss_and_damage(project):
    crowd = writers.Writers(project, count=0, seed=0)
    crowd.acknowledged.append("marker0x0")
    with pytest.raises(AssertionError, match="lost"):
        crowd.settle()
    with hardwon.open() as memory:
        memory.remember("Webhooks must be idempotent")
        memory.store.execute("DELETE FROM passages")
    with pytest.raises(AssertionError, match="search cannot find"):
        checks.assert_sound()
