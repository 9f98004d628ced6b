"""Giving passages their vectors in the background."""

import os
import sys
from dataclasses import replace

import numpy as np
import pytest

from hardwon.core.errors import ProviderError
from hardwon.index.queries import PassageQueries
from hardwon.providers.embeddings import open_embedder
from hardwon.recall import idle_embedder, jobs
from hardwon.recall.backfill import embed_next
from hardwon.runtime.job import JobContext
from tests.support import outside
from tests.support.embeddings import EmbeddingsServer, openai_error
from tests.support.work import Work, asked


class Filtering(EmbeddingsServer):
    word, status = "pelican", 400

    def answer(self, request):
        is_refused = any(self.word in text for text in request.body["input"])
        return openai_error(self.status, "Refused by the content filter") if is_refused else super().answer(request)


def import_prompts(memory, project, count):
    prompts = (asked(f"Rename the {'pelican' if n % 9 == 4 else 'invoice'} table, part {n}") for n in range(count))
    memory.import_logs([Work(memory, project).write(*prompts)])


def counts(memory, model):
    """Those with a vector, and those that still wait for one."""
    return memory.store.value("SELECT COUNT(*) FROM vectors"), len(PassageQueries(memory.store).to_embed(model, 999))


@pytest.fixture
def service(memory, project):
    import_prompts(memory, project, 20)
    with Filtering() as server:
        embedder = open_embedder(replace(memory.config, embeddings="openai", embeddings_url=server.url))
        yield server, embedder
        embedder.close()


def test_a_text_that_the_service_refuses_holds_up_no_other(memory, service):
    _, embedder = service
    assert [embed_next(memory.store, embedder, 32) for _ in range(2)] == [20, 0]
    assert counts(memory, embedder.model) == (18, 0)
    assert "pelican" in memory.search("pelican table")[0].text
    assert counts(memory, "another model")[1] == 20


@pytest.mark.parametrize(("word", "status"), [("", 400), ("pelican", 401)])
@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_no_text_is_blamed_for_the_services_own_trouble(memory, service, word, status):
    server, embedder = service
    server.word, server.status = word, status
    with pytest.raises(ProviderError, match="content filter"):
        embed_next(memory.store, embedder, 32)
    assert counts(memory, embedder.model) == (0, 20)


@pytest.mark.skipif(sys.platform == "win32", reason="it reads a POSIX priority")
@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_backlog_is_embedded_by_a_process_of_the_lowest_priority(memory, project, monkeypatch):
    import_prompts(memory, project, 70)
    memory.config = replace(
        memory.config, embeddings="local", embeddings_model=outside.setting("HARDWON_TEST_MODEL", "the embedding model")
    )
    worker, seen, embed = JobContext(memory), [], idle_embedder.IdleEmbedder.embed

    def watched(embedder, texts):
        vectors = embed(embedder, texts)
        seen.append((texts[0], os.getpriority(os.PRIO_PROCESS, embedder.process.pid), embedder.process))
        assert np.array_equal(vectors[:2], memory.embedder().embed(texts[:2]))
        return vectors

    monkeypatch.setattr(idle_embedder.IdleEmbedder, "embed", watched)
    worker.model = memory.embedder().model
    jobs.EMBED.run(worker)
    assert counts(memory, worker.model) == (70, 0)
    newest, priority, process = seen[0]
    assert newest.endswith("part 69") and priority >= 19 and process.poll() is not None
