"""Embeddings from Ollama, and from OpenAI or any service that speaks its API."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import httpx2
import numpy as np

from hardwon.core.aside import aside
from hardwon.core.errors import ProviderError
from hardwon.providers import http
from hardwon.providers.base import Vectors, unit_rows
from hardwon.text.plain import clean

_OLLAMA_URL = "http://localhost:11434"
_OPENAI_URL = "https://api.openai.com/v1"
# OpenAI takes 8,192 tokens an input, and 300,000 tokens and 2,048 inputs a request. A token is at least a byte,
# so 32 inputs of this size fit whatever the language.
_INPUT_BYTES = 8000
_SHORTEST_CUT = 128
_LOADING_SECONDS = 15  # Ollama unloads a model after five idle minutes
_TOO_LARGE = re.compile(
    r"context (?:length|window|size)|too (?:long|large|many)|batch size|max(?:imum)?[\w ]{0,30}(?:tokens|length)"
    r"|(?:less|fewer) than \d+ tokens",
    re.IGNORECASE,
)


class _RemoteEmbedder(ABC):
    batch_size = 32

    def __init__(self, model: str, service: http.Service) -> None:
        self.model = model
        self._service = service
        self._dimensions = 0

    def embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.empty((0, self._dimensions), np.float32)
        inputs = [_fitted(text, _INPUT_BYTES) for text in texts]
        starts = range(0, len(inputs), self.batch_size)
        return np.vstack([self._request(inputs[start : start + self.batch_size], http.BACKGROUND) for start in starts])

    def embed_query(self, text: str) -> Vectors:
        return self._request([_fitted(text, _INPUT_BYTES)], http.INTERACTIVE).ravel()

    def close(self) -> None:
        self._service.close()

    def _request(self, inputs: list[str], patience: http.RetryPolicy) -> Vectors:
        try:
            answer = self._service.post(self._body(inputs), patience)
        except http.Refused as refusal:
            # Compatible services have lower limits than OpenAI, and some Ollama versions ignore `truncate`.
            if not (refusal.status == 413 or (refusal.status in (400, 422, 500) and _TOO_LARGE.search(refusal.detail))):
                raise
            if half := len(inputs) // 2:
                return np.vstack([self._request(part, patience) for part in (inputs[:half], inputs[half:])])
            if (size := len(inputs[0].encode())) <= _SHORTEST_CUT:
                raise
            return self._request([_fitted(inputs[0], size // 2)], patience)
        try:
            rows = self._rows(answer)
        except (LookupError, TypeError, AttributeError):
            raise ProviderError(f"{self._service.name} answered without embeddings. Check embeddings_url.") from None
        vectors = unit_rows(rows, len(inputs), self._service.name)
        self._dimensions = self._dimensions or vectors.shape[1]
        if vectors.shape[1] != self._dimensions:
            raise ProviderError(
                f"{self._service.name} returned {vectors.shape[1]} dimensions after {self._dimensions}. "
                "If it now serves another model, put that model's name in embeddings_model."
            )
        return vectors

    @abstractmethod
    def _body(self, inputs: list[str]) -> dict[str, Any]: ...

    @abstractmethod
    def _rows(self, answer: Any) -> Any: ...


class OllamaEmbedder(_RemoteEmbedder):
    def __init__(self, model: str, name: str, url: str, key: str, *, hurried: bool = False) -> None:
        self._query_seconds = http.INTERACTIVE.timeout if hurried else _LOADING_SECONDS
        base = http.parse_url(url or _OLLAMA_URL, "embeddings_url")
        root = re.sub(r"/(?:api(?:/embed(?:dings)?)?|v1)$", "", base.path.rstrip("/"))
        mends = {
            0: "Start Ollama with `ollama serve`, or check embeddings_url.",
            401: "Check embeddings_api_key.",
            404: f"Run `ollama pull {name}`, or check embeddings_url.",
        }
        super().__init__(model, http.Service(base.copy_with(path=root + "/api/embed"), key, mends))
        self._name = name

    def embed_query(self, text: str) -> Vectors:
        """Ollama stops loading a model when its caller hangs up, so the request outlives our wait for it."""
        answer = aside(lambda: self._request([_fitted(text, _INPUT_BYTES)], replace(http.BACKGROUND, tries=1)))
        try:
            return answer(self._query_seconds).ravel()
        except TimeoutError:
            late = f"{self._service.name} did not answer within {self._query_seconds:g} seconds."
            raise ProviderError(f"{late} It may be loading the model.") from None

    def _body(self, inputs: list[str]) -> dict[str, Any]:
        return {"model": self._name, "input": inputs, "truncate": True}

    def _rows(self, answer: Any) -> Any:
        return answer["embeddings"]


class OpenAIEmbedder(_RemoteEmbedder):
    def __init__(self, model: str, name: str, url: str, key: str) -> None:
        base = http.parse_url(url or _OPENAI_URL, "embeddings_url")
        if _is_openai(base):  # OpenAI's key goes to no one else.
            key = key or os.environ.get("OPENAI_API_KEY", "").strip()
            if not key:
                raise ProviderError("OpenAI needs a key. Set embeddings_api_key or OPENAI_API_KEY.")
        root = base.path.rstrip("/").removesuffix("/embeddings") or "/v1"
        mends = {
            0: "Check embeddings_url and the network.",
            401: "Check embeddings_api_key.",
            403: f"Check that embeddings_api_key may use {name}.",
            404: "Check embeddings_model and embeddings_url.",
        }
        super().__init__(model, http.Service(base.copy_with(path=root + "/embeddings"), key, mends))
        self._name = name

    def _body(self, inputs: list[str]) -> dict[str, Any]:
        return {"model": self._name, "input": inputs, "encoding_format": "float"}

    def _rows(self, answer: Any) -> Any:
        # A gateway that serializes protobuf leaves out an index of zero; a few services send no index at all.
        items = answer["data"]
        if all("index" not in item for item in items):
            return [item["embedding"] for item in items]
        rows = {item.get("index", 0): item["embedding"] for item in items}
        if rows.keys() != set(range(len(items))):
            raise ProviderError(f"{self._service.name} numbered its vectors wrongly, so they match no text.")
        return [rows[index] for index in range(len(items))]


def _is_openai(url: httpx2.URL) -> bool:
    return (url.scheme, url.host, url.port) == ("https", "api.openai.com", None)


def _fitted(text: str, size: int) -> str:
    """An empty input would fail its whole request."""
    return clean(text.strip()[:size]).encode()[:size].decode(errors="ignore").strip() or "."
