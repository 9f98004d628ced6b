"""The worker keeps the index warm, and gives passages their vectors."""

from hardwon.index.queries import PassageQueries
from hardwon.index.vectors import vector_queries
from hardwon.recall.prompting import searcher
from hardwon.runtime.job import NEVER, NEXT_ROUND, WRITE_WAIT, Job, JobContext

_INDEX_SECONDS = 600.0
_EMBEDDING_SECONDS = 5.0  # then the index takes in the new vectors


def _warm(worker: JobContext) -> float:
    searcher(worker.runtime).index.warm(worker.model)
    return NEXT_ROUND


def _index_vectors(worker: JobContext) -> float:
    if not worker.runtime.database.shared:
        return NEVER
    if worker.model:
        vector_queries(worker.runtime.store).keep_index(worker.model)
    return _INDEX_SECONDS


def _embed(worker: JobContext) -> float:
    stop = worker.step(_EMBEDDING_SECONDS)
    while worker.model and _embed_batch(worker):
        worker.note_work()
        if stop():
            worker.has_backlog = True
            break
    return NEXT_ROUND


def _embed_batch(worker: JobContext) -> int:
    from hardwon.recall.backfill import embed_next  # it loads numpy

    store = worker.runtime.store
    if not PassageQueries(store).to_embed(worker.model, 1):
        return 0
    vector_queries(store).require_model(worker.model)
    with store.exclusive("embedding") as claimed:  # or every machine would embed the same passages
        embedder = worker.runtime.embedder()
        return embed_next(store, embedder, embedder.batch_size, wait=WRITE_WAIT) if claimed else 0


WARM = Job("refreshing the index", _warm)
INDEX_VECTORS = Job("building the vector index", _index_vectors, apart=True)
EMBED = Job("embedding", _embed)
