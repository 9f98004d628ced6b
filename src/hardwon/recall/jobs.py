"""The worker keeps the index warm, and gives passages their vectors."""

import math
from contextlib import ExitStack, closing

from hardwon.index.queries import PassageQueries
from hardwon.index.vectors import vector_queries
from hardwon.recall.prompting import searcher
from hardwon.runtime.job import NEVER, NEXT_ROUND, WRITE_WAIT, Job, JobContext

_INDEX_SECONDS = 600.0
_BACKLOG = 64  # passages. Fewer take less time than a process does to load the model


def _warm(worker: JobContext) -> float:
    index = searcher(worker.runtime).index
    if worker.is_resting:
        index.release()
    else:
        index.warm(worker.model)
    return NEXT_ROUND


def _index_vectors(worker: JobContext) -> float:
    if not worker.runtime.database.shared:
        return NEVER
    if worker.model:
        vector_queries(worker.runtime.store).keep_index(worker.model)
    return _INDEX_SECONDS


def _embed(worker: JobContext) -> float:
    """A turn's few texts are embedded here. A backlog goes to a process of low priority, until it has run out."""
    store, config = worker.runtime.store, worker.runtime.config
    if not worker.model or not (waiting := len(PassageQueries(store).to_embed(worker.model, _BACKLOG))):
        return NEXT_ROUND
    from hardwon.recall.backfill import embed_next  # it loads numpy
    from hardwon.recall.idle_embedder import IdleEmbedder

    vector_queries(store).require_model(worker.model)
    with store.exclusive("embedding") as claimed, ExitStack() as stack:  # or every machine would embed the same
        embedder, left = worker.runtime.embedder(), math.inf if claimed else 0
        if claimed and config.embeddings == "local":
            if waiting < _BACKLOG:
                left = waiting
            else:
                embedder = stack.enter_context(closing(IdleEmbedder(config, worker.model)))
        while left > 0 and (done := embed_next(store, embedder, embedder.batch_size, wait=WRITE_WAIT)):
            left -= done
            worker.note_work()
    return NEXT_ROUND


WARM = Job("refreshing the index", _warm)
INDEX_VECTORS = Job("building the vector index", _index_vectors, apart=True)
EMBED = Job("embedding", _embed, apart=True)
