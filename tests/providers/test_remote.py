import socket
import time
from dataclasses import replace

import numpy as np
import pytest

from hardwon.core.config import Config
from hardwon.core.errors import ProviderError
from hardwon.providers import http
from hardwon.providers.embeddings import fetch, model_name, open_embedder
from tests.support.embeddings import EmbeddingsServer
from tests.support.loopback import Reply


@pytest.fixture
def server():
    with EmbeddingsServer() as running:
        yield running


@pytest.fixture(params=["ollama", "openai"])
def config(request, server, home):
    return Config(home, embeddings=request.param, embeddings_url=server.url)


@pytest.fixture
def embedder(config):
    opened = open_embedder(config)
    yield opened
    opened.close()


def expected(server, texts):
    rows = np.array([server.vector(text) for text in texts])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def answer(rows):
    return Reply(200, {"embeddings": rows, "data": [{"index": n, "embedding": row} for n, row in enumerate(rows)]})


def test_each_text_gets_its_own_unit_vector(server, config, embedder):
    texts = [f"note {number}" for number in range(70)]
    vectors = embedder.embed(texts)
    assert vectors.dtype == np.float32
    assert np.allclose(vectors, expected(server, texts))
    assert np.allclose(embedder.embed_query("note 3"), vectors[3])
    assert [len(request.body["input"]) for request in server.requests] == [32, 32, 6, 1]
    assert embedder.model == model_name(config) == f"{config.embeddings}:{server.requests[0].body['model']}"


def test_nothing_is_sent_until_there_is_text(server, config, embedder):
    fetch(config)
    assert len(embedder.embed([])) == 0
    assert server.requests == []


def test_awkward_texts_fit_the_limits_at_the_first_try(server, embedder):
    assert len(embedder.embed(["", " \n", "\x00", "half \ud83d", *["語" * 50_000] * 60])) == 64
    assert len(server.requests) == 2


def test_lower_limits_are_found_and_only_the_long_text_is_cut(server, embedder):
    server.input_tokens, server.request_inputs = 500, 2
    texts = ["one", "two", "long " * 1000, "word " * 90 + "end", "five"]
    vectors = embedder.embed(texts)
    assert np.allclose(np.delete(vectors, 2, 0), expected(server, texts[:2] + texts[3:]))
    assert vectors[2] @ expected(server, ["long"])[0] > 0.99


def test_cutting_ends(server, embedder):
    server.input_tokens = 1
    with pytest.raises(ProviderError, match="context length"):
        embedder.embed(["long " * 1000])


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (answer([[1, 2]]), "1 vectors for 2 texts"),
        (answer([]), "0 vectors for 2 texts"),
        (answer([[1, 2], [1]]), "different lengths"),
        (answer([[1, 2], [0, 0]]), "all zeros"),
        (answer([[1, 2], [1, float("nan")]]), "not finite"),
        (answer([[1, 2], [1, float("inf")]]), "not finite"),
        (answer([[1, 2], [1, None]]), "vectors of numbers"),
        (answer([[], []]), "vectors of numbers"),
        (answer(["AAAA", "AAAA"]), "vectors of numbers"),
        (Reply(200, {}), "without embeddings"),
        (Reply(200, [1]), "without embeddings"),
        (Reply(401), "embeddings_api_key"),
        (Reply(404, {"error": "model not found"}), "ollama pull all-minilm|Check embeddings_model"),
    ],
)
def test_a_bad_answer_never_becomes_a_vector(server, embedder, reply, message):
    server.script = [reply]
    with pytest.raises(ProviderError, match=message):
        embedder.embed(["one", "two"])


@pytest.mark.parametrize("indexes", [(0, 0), (1, 2)])
def test_wrong_numbering_is_refused(server, home, indexes):
    server.script = [Reply(200, {"data": [{"index": index, "embedding": [1]} for index in indexes]})]
    with pytest.raises(ProviderError, match="numbered"):
        open_embedder(Config(home, embeddings="openai", embeddings_url=server.url)).embed(["one", "two"])


def test_a_change_of_dimension_is_refused(server, embedder):
    embedder.embed(["one"])
    server.dimensions = 8
    with pytest.raises(ProviderError, match="8 dimensions after 256"):
        embedder.embed_query("two")


def test_background_work_retries_and_a_query_does_not(server, embedder):
    server.script = [Reply(429, headers={"retry-after-ms": "1"})] * 2
    with pytest.raises(ProviderError, match="429"):
        embedder.embed_query("one")
    assert len(embedder.embed(["one"])) == 1
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("provider", "given", "path"),
    [
        *(("ollama", given, "/api/embed") for given in ("/", "/api", "/api/embed", "/v1")),
        ("ollama", "/behind/", "/behind/api/embed"),
        *(("openai", given, "/v1/embeddings") for given in ("", "/v1/", "/v1/embeddings")),
        ("openai", "/v1beta/openai?version=2", "/v1beta/openai/embeddings?version=2"),
    ],
)
def test_the_url_may_be_a_root_or_the_endpoint(server, home, provider, given, path):
    open_embedder(Config(home, embeddings=provider, embeddings_url=server.url + given)).embed_query("one")
    assert server.requests[0].path == path


@pytest.mark.parametrize("url", ["models:80", "ftp://models", "http://", "http://models:port"])
def test_a_bad_url_is_named(config, url):
    with pytest.raises(ProviderError, match="embeddings_url must be"):
        open_embedder(replace(config, embeddings_url=url))


def test_openais_key_goes_to_no_other_service(server, config, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "theirs")
    open_embedder(config).embed_query("one")
    open_embedder(replace(config, embeddings_api_key="ours")).embed_query("one")
    assert [request.headers["Authorization"] for request in server.requests] == [None, "Bearer ours"]


def test_openai_itself_needs_a_key(home, monkeypatch):
    config = Config(home, embeddings="openai")  # Only opened, which makes no request.
    with pytest.raises(ProviderError, match="OPENAI_API_KEY"):
        open_embedder(config)
    monkeypatch.setenv("OPENAI_API_KEY", "theirs")
    assert open_embedder(config).model == "openai:text-embedding-3-small"


def test_a_cold_ollama_is_not_hung_up_on(home, monkeypatch):
    """It would stop loading the model, and be as cold the next time."""
    monkeypatch.setattr(http, "INTERACTIVE", http.RetryPolicy(tries=1, timeout=0.01))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        config = Config(home, embeddings="ollama", embeddings_url=f"http://127.0.0.1:{listener.getsockname()[1]}")
        with pytest.raises(ProviderError, match="may be loading"):
            open_embedder(config, hurried=True).embed_query("one")
        with listener.accept()[0] as caller, pytest.raises(TimeoutError):
            caller.settimeout(0.3)
            while caller.recv(1000):
                pass


def test_a_command_waits_for_a_cold_ollama(server, home, monkeypatch):
    monkeypatch.setattr(http, "INTERACTIVE", http.RetryPolicy(tries=1, timeout=0.01))
    monkeypatch.setattr(server, "answer", lambda request: time.sleep(0.1) or answer([[1.0]]))
    assert open_embedder(Config(home, embeddings="ollama", embeddings_url=server.url)).embed_query("one") == 1
