import hashlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from hardwon.core.config import Config
from hardwon.core.errors import ProviderError
from hardwon.providers.embeddings import fetch, open_embedder
from tests.support import outside
from tests.support.loopback import Reply, Server

WEIGHTS = "onnx/model_quantized.onnx"


class Hub(Server):
    def __init__(self, folder):
        super().__init__()
        names = ("config.json", "tokenizer.json", "tokenizer_config.json", WEIGHTS)
        self.files = {name: (folder / name).read_bytes() for name in names}
        self.in_transit = lambda data: data

    def answer(self, request):
        data = self.files.get(request.path.partition("/resolve/")[2].partition("/")[2])
        if data is None:
            return Reply(404, headers={"X-Error-Code": "EntryNotFound"})
        headers = {"ETag": f'"{hashlib.sha256(data).hexdigest()}"', "X-Repo-Commit": "a" * 40}
        return Reply(200, self.in_transit(data), headers)


@pytest.fixture
def hub(model, monkeypatch):
    with Hub(model) as running:
        monkeypatch.setenv("HF_ENDPOINT", running.url)
        yield running


@pytest.fixture
def config(home):
    return Config(home / "hardwon")


def stored(config):
    return [path.name for path in (config.home / "models").iterdir() if path.suffix != ".lock"]


def test_a_model_is_fetched_once_with_progress(hub, config):
    reports = []
    fetch(config, lambda *report: reports.append(report))
    total = sum(map(len, hub.files.values()))
    assert (reports[0], reports[-1]) == ((0, total), (total, total))
    assert len(reports) > 20 and reports == sorted(reports)
    assert stored(config) == ["Xenova--all-MiniLM-L6-v2"]
    hub.requests.clear()
    fetch(config)
    assert open_embedder(config).embed_query("one").shape == (384,)
    assert hub.requests == []


def test_two_fetches_at_once_download_once(hub, config):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(fetch, [config] * 2))
    assert sum(request.method == "GET" for request in hub.requests) == len(hub.files)


def test_fetching_is_anonymous_and_stays_in_our_home(hub, home):
    code = "from hardwon.core import config; from hardwon.providers.embeddings import fetch; fetch(config.load())"
    environment = {**os.environ, "HARDWON_EMBEDDINGS": "local", "HF_TOKEN": "theirs", "AI_AGENT": "codex"}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, check=True)
    assert done.stdout + done.stderr == b""
    assert [path.name for path in home.iterdir()] == ["hardwon"]
    assert {request.headers["Authorization"] for request in hub.requests} == {None}
    assert not any("agent/" in request.headers["User-Agent"] for request in hub.requests)


def test_a_damaged_model_is_fetched_again(hub, config):
    fetch(config)
    next(config.home.rglob("*.onnx")).write_bytes(b"cut")
    with pytest.raises(ProviderError, match="hardwon setup"):
        open_embedder(config)
    fetch(config)
    assert open_embedder(config).embed_query("one").shape == (384,)


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        (lambda hub: hub.stop(), "Check the network"),
        (lambda hub: hub.script.append(Reply(401)), "no public model"),
        (lambda hub: hub.script.append(Reply(503)), "503.*again later"),
        (lambda hub: hub.files.pop(WEIGHTS), "ONNX weights"),
        (lambda hub: hub.files.update({WEIGHTS: b"other weights, with their own tag"}), "arrived damaged"),
        (lambda hub: setattr(hub, "in_transit", lambda data: data[::-1]), "arrived damaged"),
    ],
)
def test_a_failed_download_is_explained_and_leaves_nothing(hub, config, trouble, message):
    trouble(hub)
    with pytest.raises(ProviderError, match=message):
        fetch(config)
    assert stored(config) == []


def test_the_default_model_is_pinned_and_another_comes_from_one_commit(hub, config):
    def revisions():
        return [request.path.partition("/resolve/")[2].partition("/")[0] for request in hub.requests]

    fetch(config)
    assert set(revisions()) == {"751bff37182d3f1213fa05d7196b954e230abad9"}
    hub.requests.clear()
    hub.files[WEIGHTS] = b"<html>Sign in</html>"
    with pytest.raises(ProviderError, match="Cannot load"):
        fetch(replace(config, embeddings_model="some/model"))
    assert revisions()[0] == "main" and set(revisions()[1:]) == {"a" * 40}


def test_an_interrupted_download_leaves_nothing(hub, config):
    def interrupt(done, total):
        if done > total // 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fetch(config, interrupt)
    assert stored(config) == []


@pytest.mark.full
def test_the_default_model_comes_from_the_real_hub(home):
    command = [sys.executable, "-m", "tests.support.model", home / "model"]
    subprocess.run(command, cwd=outside.ROOT, env={**os.environ, **outside.NETWORK_ENVIRONMENT}, check=True)
    embedder = open_embedder(Config(home, embeddings_model=str(home / "model")))
    assert embedder.model == "local:Xenova/all-MiniLM-L6-v2"
