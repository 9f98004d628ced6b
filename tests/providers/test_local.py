import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from hardwon.core.config import Config
from hardwon.core.errors import ProviderError
from hardwon.providers.embeddings import fetch, model_name, open_embedder

WEIGHTS = "onnx/model_quantized.onnx"
TEXTS = ["We sign users in with JSON web tokens", "The cake needs more sugar", "Postgres ran out of connections"]


def local(folder):
    return Config(folder.parent / "unused", embeddings_model=str(folder))


def put(file, settings):
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(settings))


@pytest.fixture(scope="module")
def embedder(model):
    return open_embedder(local(model))


@pytest.fixture
def copy(model, tmp_path):
    return shutil.copytree(model, tmp_path / "my modèl [1]")


def test_meaning_is_found_without_shared_words(embedder):
    vectors = embedder.embed(TEXTS)
    assert (vectors.shape, vectors.dtype) == ((3, 384), np.float32)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    queries = ["how does login work", "dessert recipe", "database pool exhausted"]
    assert [np.argmax(vectors @ embedder.embed_query(query)) for query in queries] == [0, 1, 2]


def test_a_vector_depends_on_its_text_alone(embedder, model):
    alone = np.array([embedder.embed_query(text) for text in TEXTS])
    assert np.array_equal(embedder.embed([*TEXTS, "other " * 200])[:3], alone)
    assert np.array_equal(open_embedder(local(model), threads=3).embed(TEXTS), alone)
    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(vectors, alone) for vectors in pool.map(embedder.embed, [TEXTS] * 8))


def test_awkward_texts_get_vectors(embedder):
    assert embedder.embed(["", " ", "a\x00b", "half \ud83d", "日本語", "x" * 2_000_000]).shape == (6, 384)
    assert embedder.embed([]).shape == (0, 384)
    assert np.array_equal(*embedder.embed(["a [SEP] b", "a [ sep ] b"]))


def test_text_counts_up_to_the_models_limit(embedder):
    assert not np.array_equal(*embedder.embed(["word " * 253 + "cat", "word " * 253 + "dog"]))
    assert np.array_equal(*embedder.embed(["word " * 254 + "cat", "word " * 254 + "dog"]))


@pytest.mark.parametrize("name", ["model.onnx", "onnx/model.onnx", "onnx/model_qint8_arm64.onnx"])
def test_a_moved_model_keeps_its_name_in_any_layout(embedder, copy, name):
    (copy / WEIGHTS).rename(copy / name)
    opened = open_embedder(local(copy))
    assert opened.model == model_name(local(copy)) == model_name(Config(copy)) == "local:Xenova/all-MiniLM-L6-v2"
    assert np.array_equal(opened.embed(TEXTS), embedder.embed(TEXTS))


def test_a_users_folder_is_named_for_its_contents(copy):
    (copy / "hardwon.json").unlink()
    name = model_name(local(copy))
    assert name.startswith("local:sentence-transformers/all-MiniLM-L6-v2@")
    moved = copy.rename(copy.with_name("moved"))
    assert model_name(local(moved)) == name
    (moved / WEIGHTS).write_bytes((moved / WEIGHTS).read_bytes()[::-1])
    assert model_name(local(moved)) != name


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("1_Pooling/config.json", {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}),
        ("1_Pooling/config.json", {"pooling_mode_max_tokens": True, "include_prompt": True}),
        ("1_Pooling/config.json", {"pooling_mode": "lasttoken"}),
        ("sentence_bert_config.json", {"max_seq_length": 5}),
        ("config_sentence_transformers.json", {"prompts": {"passage": "passage: "}}),
    ],
)
def test_the_models_settings_change_its_vectors_and_its_name(embedder, copy, file, settings):
    put(copy / file, settings)
    opened = open_embedder(local(copy))
    assert opened.model != embedder.model
    assert opened.embed(TEXTS)[0] @ embedder.embed(TEXTS)[0] < 0.99


def test_a_query_gets_the_models_prefix(embedder, copy):
    put(copy / "config_sentence_transformers.json", {"prompts": {"query": "query: "}})
    assert np.array_equal(open_embedder(local(copy)).embed_query("cats"), embedder.embed_query("query: cats"))


def test_files_with_a_bom_read_the_same(embedder, copy):
    for file in copy.glob("*.json"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes())
    assert np.array_equal(open_embedder(local(copy)).embed(TEXTS), embedder.embed(TEXTS))


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        (WEIGHTS, None, "has no ONNX model"),
        ("tokenizer.json", None, "has no tokenizer.json"),
        (WEIGHTS, b"version https://git-lfs", "Cannot load .*model_quantized.onnx"),
        ("tokenizer.json", b"{", "Cannot load .*tokenizer.json"),
        ("config.json", b"{", "Cannot read .*config.json"),
        ("1_Pooling/config.json", b'{"pooling_mode_weightedmean_tokens": true}', "needs weightedmean_tokens pooling"),
    ],
)
def test_a_broken_model_is_named(copy, capfd, file, content, message):
    (copy / file).parent.mkdir(exist_ok=True)
    (copy / file).unlink() if content is None else (copy / file).write_bytes(content)
    with pytest.raises(ProviderError, match=message):
        open_embedder(local(copy))
    assert model_name(local(copy)) != "local:Xenova/all-MiniLM-L6-v2"
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"embeddings": "off"}, "are off"), ({}, "hardwon setup"), ({"embeddings_model": "~/gone"}, "no model folder")],
)
def test_an_absent_model_says_what_to_do(home, settings, message):
    with pytest.raises(ProviderError, match=message):
        open_embedder(Config(home, **settings))


def test_there_is_nothing_to_fetch_for_a_folder_or_when_off(home):
    fetch(Config(home, embeddings_model="~/gone"))
    fetch(Config(home, embeddings="off"))
    assert list(home.iterdir()) == []
    assert model_name(Config(home, embeddings="off")) == ""


def in_new_process(folder, code):
    start = "import sys; from hardwon.core import config; from hardwon.providers.embeddings import *; "
    settings = f"c = config.Config(config.find_home(), embeddings_model={str(folder)!r}); "
    done = subprocess.run([sys.executable, "-c", start + settings + code], capture_output=True, text=True, check=True)
    return set(done.stdout.split())


def test_naming_a_model_loads_no_heavy_library(model):
    loaded = in_new_process(model, "model_name(c); print(*sys.modules)")
    assert "hardwon.providers.embeddings" in loaded
    assert not loaded & {"numpy", "onnxruntime", "tokenizers", "httpx2", "huggingface_hub"}


def test_running_a_model_writes_nothing_and_loads_no_network_client(model, home):
    loaded = in_new_process(model, "open_embedder(c).embed(['one']); print(*sys.modules)")
    assert loaded & {"onnxruntime", "httpx2", "huggingface_hub"} == {"onnxruntime"}
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("library", ["onnxruntime", "tokenizers"])
def test_an_engine_that_is_missing_or_does_not_load_is_named(model, home, monkeypatch, library):
    config = Config(home, embeddings_model=str(model))
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ProviderError, match="is not installed"):
        open_embedder(config)
    monkeypatch.setattr("hardwon.providers.engine.is_installed", lambda: True)
    with pytest.raises(ProviderError, match="does not load"):
        open_embedder(config)
