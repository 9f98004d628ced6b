"""Gives passages their vectors. The store records what is done, so the work resumes wherever it stopped."""

from contextlib import suppress

from hardwon.core.errors import StoreError
from hardwon.index.blocks import quantised
from hardwon.index.queries import PassageQueries
from hardwon.index.vectors import vector_queries
from hardwon.providers.base import Embedder
from hardwon.recall.items import of_passages
from hardwon.store import Store
from hardwon.text.passages import VALUE, Role


def embed_next(store: Store, embedder: Embedder, limit: int, min_value: int = 1, wait: float | None = None) -> int:
    """One step, the most valuable and newest first. Returns how many passages it embedded."""
    waiting = of_passages(store, PassageQueries(store).to_embed(embedder.model, limit, min_value))
    if waiting:
        vector_queries(store).require_model(embedder.model)
        vectors = embedder.embed([item.text or item.row["kind"] for item in waiting.values()])
        vector_queries(store).save(embedder.model, dict(zip(waiting, map(quantised, vectors), strict=True)), wait)
    return len(waiting)


def embed_new_memories(store: Store, embedder: Embedder, limit: int) -> None:
    """Before a search, so that what was just remembered is found by its meaning without waiting for the worker."""
    with suppress(StoreError):  # a busy or read-only store can still be searched
        embed_next(store, embedder, limit, VALUE[Role.MEMORY], wait=0.2)
