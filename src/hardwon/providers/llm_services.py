"""A language model behind HTTP: Ollama's, Anthropic's, or any service's that speaks OpenAI's API."""

import math
import os
import re
from abc import abstractmethod
from typing import Any, ClassVar

from hardwon.agents.fields import token_count
from hardwon.core.config import Config
from hardwon.core.errors import ProviderError
from hardwon.core.model import Json
from hardwon.core.redact import MASK
from hardwon.providers import http
from hardwon.providers.llm_base import Answer, Model

_WINDOW_STEP = 8192  # Ollama loads the model again for each new size of window


class _Service(Model):
    _url: ClassVar[str]
    _variable: ClassVar[str] = ""  # the maker's own name for the key, which goes to the maker alone
    _endpoint: ClassVar[str]
    _no_connection: ClassVar[str] = "Check llm_url and the network."
    _not_found: ClassVar[str] = "Check llm_model and llm_url."

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        if not config.llm_model:
            raise ProviderError(f'llm = "{config.llm}" needs the name of a model in llm_model.')
        base, usual = http.parse_url(config.llm_url or self._url, "llm_url"), http.parse_url(self._url, "llm_url")
        self._official = (base.scheme, base.host, base.port) == (usual.scheme, usual.host, usual.port)
        self._key = config.llm_api_key
        if self._official and self._variable:
            self._key = self._key or os.environ.get(self._variable, "").strip()
            if not self._key:
                raise ProviderError(f"{usual.host} needs a key. Set llm_api_key or {self._variable}.")
        self._model = config.llm_model
        # One try: a call that timed out may have been billed, so each must pass the budget by itself.
        self._patience = http.RetryPolicy(tries=1, timeout=config.llm_timeout_seconds)
        mends = {
            0: self._no_connection,
            401: "Check llm_api_key.",
            403: "Check that llm_api_key may use llm_model.",
            404: self._not_found.format(self._model),
        }
        url = base.copy_with(path=self._root(base.path.rstrip("/")) + self._endpoint)
        self._service = http.Service(url, self._key, mends, headers=self._headers())
        self.address = self._service.name

    def ask(self, instructions: str, material: str) -> Answer:
        reply = self._post(instructions, material)
        tokens = self._tokens(reply) if isinstance(reply, dict) else None
        try:
            text, ending = self._content(reply)
            text = (text or "").strip()
        except (LookupError, TypeError, AttributeError):
            return Answer("", tokens, "it holds no message. Check llm and llm_url")
        if ending in ("length", "max_tokens"):
            return Answer("", tokens, f"it was cut off at {self._limit:,} tokens. Raise llm_answer_tokens")
        if ending in ("refusal", "content_filter"):
            return Answer("", tokens, "the model declined")
        # A gateway that echoes its request must not get the key stored. Local servers take any word for a key.
        return Answer(text.replace(self._key, MASK) if len(self._key) >= 12 else text, tokens)

    def close(self) -> None:
        self._service.close()

    def _headers(self) -> dict[str, str] | None:
        return None

    @abstractmethod
    def _root(self, path: str) -> str:
        """People paste a host, a base URL or the whole endpoint."""

    @abstractmethod
    def _post(self, instructions: str, material: str) -> Any: ...

    @abstractmethod
    def _content(self, reply: Any) -> tuple[str | None, str | None]:
        """The text, and why it ended."""

    @abstractmethod
    def _tokens(self, reply: Json) -> int | None: ...


class _OpenAI(_Service):
    _url, _variable, _endpoint = "https://api.openai.com/v1", "OPENAI_API_KEY", "/chat/completions"

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        # OpenAI's reasoning models refuse `max_tokens`. Other services ignore the newer name, and would not stop.
        limit = "max_completion_tokens" if self._official else "max_tokens"
        self._options: Json = {limit: self._limit, "response_format": {"type": "json_object"}}

    def _root(self, path: str) -> str:
        return path.removesuffix(self._endpoint) or "/v1"

    def _post(self, instructions: str, material: str) -> Any:
        body = {"model": self._model, "messages": _messages(instructions, material), **self._options}
        try:
            return self._service.post(body, self._patience)
        except http.Refused as refusal:
            complaint = refusal.detail if refusal.status in (400, 422) else ""
            if "max_completion_tokens" in complaint and "max_tokens" in self._options:
                self._options["max_completion_tokens"] = self._options.pop("max_tokens")
            elif re.search("response_format|json_object", complaint) and "response_format" in self._options:
                del self._options["response_format"]
            else:
                raise
        return self._post(instructions, material)

    def _content(self, reply: Any) -> tuple[str | None, str | None]:
        choice = reply["choices"][0]
        message = choice["message"]
        text = _joined(message["content"]) if isinstance(message.get("content"), list) else message.get("content")
        return text, "refusal" if message.get("refusal") else choice.get("finish_reason")

    def _tokens(self, reply: Json) -> int | None:
        usage = reply.get("usage")  # some services count reasoning in the total alone
        return token_count(usage, "total_tokens") or token_count(usage, "prompt_tokens", "completion_tokens")


class _Ollama(_Service):
    _url, _endpoint = "http://localhost:11434", "/api/chat"
    _usual_bytes = 32_000  # with the answer, it fits the 32K window that most local models have
    _no_connection = "Start Ollama with `ollama serve`, or check llm_url."
    _not_found = "Run `ollama pull {}`, or check llm_url."

    def _root(self, path: str) -> str:
        return re.sub(r"/(?:api(?:/chat|/generate)?|v1)$", "", path)

    def _post(self, instructions: str, material: str) -> Any:
        # Ollama's default window is small, and it drops what does not fit without a word.
        # Even dense scripts take two bytes or more for a token.
        needed = len((instructions + material).encode()) // 2 + self._framing_tokens + self._limit
        options = {"num_predict": self._limit, "num_ctx": math.ceil(needed / _WINDOW_STEP) * _WINDOW_STEP}
        body = {"model": self._model, "messages": _messages(instructions, material), "options": options}
        # A model that can think does so unless told not to, and its thoughts use up the answer's limit.
        return self._service.post(body | {"stream": False, "format": "json", "think": False}, self._patience)

    def _content(self, reply: Any) -> tuple[str | None, str | None]:
        return reply["message"]["content"], reply.get("done_reason")

    def _tokens(self, reply: Json) -> int | None:
        return token_count(reply, "prompt_eval_count", "eval_count")


class _Anthropic(_Service):
    _url, _variable, _endpoint = "https://api.anthropic.com", "ANTHROPIC_API_KEY", "/v1/messages"

    def _headers(self) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": self._key} if self._key else {})

    def _root(self, path: str) -> str:
        return re.sub(r"/v1(?:/messages)?$", "", path)

    def _post(self, instructions: str, material: str) -> Any:
        body = {"model": self._model, "max_tokens": self._limit, "system": instructions}
        return self._service.post(body | {"messages": [{"role": "user", "content": material}]}, self._patience)

    def _content(self, reply: Any) -> tuple[str | None, str | None]:
        return _joined(reply["content"]), reply.get("stop_reason")

    def _tokens(self, reply: Json) -> int | None:
        cached = ("cache_creation_input_tokens", "cache_read_input_tokens")  # not part of `input_tokens`
        return token_count(reply.get("usage"), "input_tokens", "output_tokens", *cached)


SERVICES: dict[str, type[Model]] = {"openai": _OpenAI, "ollama": _Ollama, "anthropic": _Anthropic}


def _messages(instructions: str, material: str) -> list[Json]:
    return [{"role": "system", "content": instructions}, {"role": "user", "content": material}]


def _joined(blocks: Any) -> str:
    return "".join(block["text"] for block in blocks if block["type"] == "text")
