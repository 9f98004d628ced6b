"""Picks the queries for vectors that suit a store."""

from typing import TYPE_CHECKING, cast

from hardwon.index.stored_vectors import Vectors
from hardwon.store import Store

if TYPE_CHECKING:
    from hardwon.store.postgres import Postgres


def vector_queries(store: Store) -> Vectors:
    if not store.shared:
        return Vectors(store)
    from hardwon.index.pgvector import PgVectors

    return PgVectors(cast("Postgres", store))
