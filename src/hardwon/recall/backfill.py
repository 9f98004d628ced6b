"""Gives passages their vectors. The store records what is done, so the work resumes wherever it stopped."""

from contextlib import suppress

from hardwon.core.errors import ProviderError, StoreError
from hardwon.index.blocks import quantised
from hardwon.index.queries import PassageQueries
from hardwon.index.vectors import vector_queries
from hardwon.providers.base import Embedder
from hardwon.recall.items import of_passages
from hardwon.store import Store
from hardwon.text.passages import VALUE, Role

_HARMLESS = "ready"
_ABOUT_A_TEXT = (400, 403, 413, 422, 451, 500)  # as a content filter answers, or a model that a text makes fail


def embed_next(store: Store, embedder: Embedder, limit: int, min_value: int = 1, wait: float | None = None) -> int:
    """One step, the most valuable and newest first. Returns how many passages it dealt with."""
    waiting = of_passages(store, PassageQueries(store).to_embed(embedder.model, limit, min_value))
    if waiting:
        vector_queries(store).require_model(embedder.model)
        vectors = _embedded(embedder, {seq: item.text or item.row["kind"] for seq, item in waiting.items()})
        vector_queries(store).save(embedder.model, vectors, wait)
        if refused := waiting.keys() - vectors.keys():  # they are found by their words, and another model gets a try
            with store.transaction(wait):
                PassageQueries(store).pass_over(embedder.model, refused)
    return len(waiting)


def _embedded(embedder: Embedder, texts: dict[int, str], *, is_last_try: bool = False) -> dict[int, bytes]:
    """Without those that the model refuses twice, while it takes another."""
    try:
        return dict(zip(texts, map(quantised, embedder.embed(list(texts.values()))), strict=True))
    except ProviderError as error:
        from hardwon.providers.http import Refused, Unreachable  # slow to load

        if isinstance(error, Unreachable) or (isinstance(error, Refused) and error.status not in _ABOUT_A_TEXT):
            raise
    embedder.embed([_HARMLESS])  # raises if the fault is not a text's
    if half := len(items := list(texts.items())) // 2:
        return _embedded(embedder, dict(items[:half])) | _embedded(embedder, dict(items[half:]))
    return {} if is_last_try else _embedded(embedder, texts, is_last_try=True)


def embed_new_memories(store: Store, embedder: Embedder, limit: int) -> None:
    """Before a search, so that what was just remembered is found by its meaning without waiting for the worker."""
    with suppress(StoreError):  # a busy or read-only store can still be searched
        embed_next(store, embedder, limit, VALUE[Role.MEMORY], wait=0.2)
