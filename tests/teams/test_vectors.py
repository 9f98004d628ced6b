import random

import psycopg
import pytest

from hardwon.index import pgvector, server_vectors
from hardwon.index.queries import PassageQueries
from hardwon.index.vectors import vector_queries
from tests.support.embeddings import EmbeddingsServer
from tests.support.prompts import log


@pytest.fixture
def embeddings():
    with EmbeddingsServer() as server:
        yield {"embeddings": "openai", "embeddings_url": server.url}


def talk(seed, count):
    chance = random.Random(seed)
    return [" ".join(f"word{chance.randrange(400)}" for _ in range(30)) for _ in range(count)]


def test_vectors_come_back_from_pgvector_as_they_went_in(join):
    member = join("one")
    store, id = member.memory.store, member.memory.remember("Any words", project=member.project).id
    [seq], vector = PassageQueries(store).of_item(id), bytes(range(256))

    vector_queries(store).save("model", {seq: vector})

    assert vector_queries(store).block(0, "model") == [(seq, vector)]
    assert store.value("SELECT CAST(pg_typeof(vector) AS TEXT) FROM vectors") == "halfvec"


def test_a_large_store_is_searched_through_the_servers_index(join, embeddings, postgres_url, monkeypatch):
    """As on a managed service, pgvector is in a schema of its own, which is not on the search path."""
    with psycopg.connect(postgres_url) as connection:
        connection.execute('CREATE SCHEMA "Their extensions"; CREATE EXTENSION vector SCHEMA "Their extensions"')
    member, sentences = join("one", **embeddings), talk(1, 600)
    memory, other = member.memory, member.project.parent / "other"
    other.mkdir()
    memory.import_logs([log(member.project, 1, *sentences), log(other, 2, *talk(1, 50))])
    memory.learn()

    def hits():
        found = [memory.search(query, project=member.project, limit=5) for query in sentences[:20]]
        assert all("vector" in best.paths for best, *_ in found)
        return {(number, hit.id, hit.project) for number, some in enumerate(found) for hit in some}

    by_client = hits()
    monkeypatch.setattr(pgvector, "INDEX_FROM", 500)
    memory.learn()
    monkeypatch.setattr(vector_queries(memory.store), "block", None)  # the client keeps no copy any more
    assert hits() == by_client  # few enough to be compared in full
    monkeypatch.setattr(server_vectors, "_EXACT_LIMIT", 100)
    by_index = hits()

    assert len(by_index & by_client) >= 0.9 * len(by_client)
    assert {project for _, _, project in by_index} == {"shop"}
    memory.store.value("SELECT pg_stat_force_next_flush()")
    assert memory.store.value(
        "SELECT idx_scan FROM pg_stat_user_indexes WHERE starts_with(indexrelname, 'vectors_near')"
    )


def test_a_teammate_with_another_model_is_told_so_and_replaces_nothing_unasked(join, embeddings):
    first, second = join("one", **embeddings), join("two", **embeddings, embeddings_model="another")
    first.memory.remember("Invoices are rounded to whole cents", project=first.project)
    assert first.memory.learn().embedded == 1

    refused = second.memory.learn()

    assert (refused.embedded, "one@example.com on one-laptop" in refused.degraded) == (0, True)
    assert "--switch-model" in second.memory.search("invoices", project=second.project).degraded
    assert second.memory.learn(switch_model=True).embedded == 1
    assert "two@example.com" in first.memory.learn().degraded
