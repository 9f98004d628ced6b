from contextlib import closing

import pytest

from hardwon.core.config import Config
from hardwon.core.errors import ProviderError
from hardwon.providers.llm import open_model
from tests.support.llm import ScriptedModel, reply
from tests.support.loopback import Reply

KEY = "plain-words-as-a-key"
KINDS = ["openai", "ollama", "anthropic"]


@pytest.fixture
def server():
    with ScriptedModel() as started:
        yield started


@pytest.fixture
def ask(server, home):
    def ask(kind, path="", key=KEY):
        settings = Config(home, llm=kind, llm_model="small", llm_url=server.url + path, llm_api_key=key)
        with closing(open_model(settings)) as model:
            return model.ask("Be brief.", "A session.")

    return ask


@pytest.mark.parametrize(
    ("kind", "paths", "endpoint"),
    [
        ("openai", ["", "/v1/", "/v1/chat/completions"], "/v1/chat/completions"),
        ("ollama", ["", "/v1", "/api/chat"], "/api/chat"),
        ("anthropic", ["/", "/v1", "/v1/messages"], "/v1/messages"),
    ],
)
def test_any_spelling_of_the_url_gets_an_answer_and_its_cost(server, ask, kind, paths, endpoint):
    answers = {(answer.text, answer.tokens, answer.fault) for answer in (ask(kind, path) for path in paths)}
    assert answers == {('{"memories": []}', 1000, "")}
    assert {request.path for request in server.requests} == {endpoint}


def test_each_api_gets_its_own_form_of_limit_and_key(server, ask):
    for kind in KINDS:
        ask(kind)
    openai, ollama, anthropic = server.requests
    assert (openai.body["max_tokens"], openai.headers["Authorization"]) == (4096, f"Bearer {KEY}")
    assert (ollama.body["stream"], ollama.body["options"]) == (False, {"num_predict": 4096, "num_ctx": 8192})
    assert ollama.body["think"] is False
    assert (anthropic.body["max_tokens"], anthropic.body["system"]) == (4096, "Be brief.")
    assert anthropic.body["messages"] == [{"role": "user", "content": "A session."}]
    sent = anthropic.headers
    assert (sent["x-api-key"], sent["anthropic-version"], sent["Authorization"]) == (KEY, "2023-06-01", None)


def test_a_compatible_service_may_refuse_an_option(server, ask):
    server.script = [
        Reply(400, {"error": {"message": "'max_tokens' is not supported. Use 'max_completion_tokens'."}}),
        Reply(400, {"error": "'response_format.type' must be 'json_schema' or 'text'"}),
    ]
    assert ask("openai").tokens == 1000
    assert set(server.requests[-1].body) == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize("kind", KINDS)
def test_a_cut_or_foreign_answer_is_a_fault_and_zeros_are_no_count(server, ask, kind):
    server.options = {"cut": True}
    assert "llm_answer_tokens" in (cut := ask(kind)).fault
    assert (cut.text, cut.tokens) == ("", 1000)
    server.script = [Reply(body=[1]), Reply(body={"content": 3, "message": None, "choices": [], "usage": 1})]
    assert ["no message" in ask(kind).fault for _ in range(2)] == [True, True]
    server.options = {"tokens": (0, 0)}
    assert ask(kind).tokens is None


@pytest.mark.parametrize("kind", KINDS)
def test_an_echoed_key_is_masked(server, ask, kind):
    server.script = [Reply(401, {"error": {"message": f"{KEY} is wrong"}})]
    with pytest.raises(ProviderError, match="Check llm_api_key") as error:
        ask(kind)
    server.script = [reply(server.requests[0].path, f"You sent {KEY}")]
    assert KEY not in str(error.value) + ask(kind).text


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_a_makers_key_goes_to_no_other_address(server, ask, monkeypatch, kind):
    monkeypatch.setenv(f"{kind.upper()}_API_KEY", KEY)
    ask(kind, key="")
    assert KEY not in str(server.requests[0].headers)


def test_ollamas_window_follows_the_request(server, home):
    with closing(open_model(Config(home, llm="ollama", llm_model="small", llm_url=server.url))) as model:
        model.ask("Be brief.", "語" * (model.most_bytes // 3))
        model.ask("Be brief.", "語" * 33_000)
    assert [request.body["options"]["num_ctx"] for request in server.requests] == [24_576, 57_344]
