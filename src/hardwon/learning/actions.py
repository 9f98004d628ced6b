"""Does at once all that the worker would do in the background."""

import math
import os
import time
from contextlib import closing
from dataclasses import dataclass

from hardwon.capture.project_queries import ProjectQueries
from hardwon.commits.reading import read_commits
from hardwon.core.actor import Actor
from hardwon.core.errors import ProviderError
from hardwon.core.findings import Progress
from hardwon.index.queries import PassageQueries
from hardwon.index.vectors import vector_queries
from hardwon.ledger.checking import check_code
from hardwon.notes.actions import read_notes
from hardwon.providers.embeddings import open_embedder
from hardwon.reflection.actions import reflect_if_set
from hardwon.reflection.records import Reflected
from hardwon.retention.actions import expire
from hardwon.retention.expiry import Expired
from hardwon.runtime.action import ANYONE, USER_ONLY, Fresh, require, writes
from hardwon.runtime.drain import drain
from hardwon.runtime.runtime import Runtime
from hardwon.teams.syncing import try_team


@dataclass(frozen=True, slots=True)
class Learned:
    events: int  # taken from the spool
    sessions: int  # learned from
    embedded: int
    degraded: str | None
    reflected: Reflected | None = None  # when a language model is set
    expired: Expired | None = None
    team_problem: str | None = None  # why the team's database could not be reached


@writes(ANYONE, Fresh.AS_IS)
def learn(runtime: Runtime, actor: Actor, progress: Progress | None = None, *, switch_model: bool = False) -> Learned:
    """Do now all that the worker would do in the background, and return when nothing is pending.

    `switch_model` embeds a shared store anew with this machine's model, although someone else chose another.
    """
    from hardwon.recall.backfill import embed_next

    if switch_model:
        require(USER_ONLY, actor, "switch the model")
    events, embedded, degraded = drain(runtime.store, runtime.config), 0, None
    read_notes(runtime, None, everywhere=True)
    roots = [one.root for one in ProjectQueries(runtime.store).all() if os.path.isabs(one.root)]
    read_commits(runtime, dict.fromkeys(map(runtime.place, [None, *roots])), math.inf)
    try_team(runtime)
    sessions, reflected = runtime.study(), reflect_if_set(runtime)
    _review_work(runtime)
    expired = expire(runtime, actor)
    runtime.publish()
    unshared = try_team(runtime)
    try:
        with closing(open_embedder(runtime.config, threads=min(os.cpu_count() or 1, 8))) as embedder:
            if switch_model:
                vector_queries(runtime.store).require_model(embedder.model, switch=True)
            done, total = PassageQueries(runtime.store).coverage(embedder.model, None)
            while step := embed_next(runtime.store, embedder, max(64, embedder.batch_size)):
                embedded += step
                if progress:
                    progress(embedded, max(embedded, total - done))
            vector_queries(runtime.store).keep_index(embedder.model)
    except ProviderError as error:
        degraded = str(error)
    return Learned(events, sessions, embedded, degraded, reflected, expired, unshared)


def _review_work(runtime: Runtime) -> None:
    """Files change without any session changing."""
    from hardwon.ledger import outcomes

    for project in ProjectQueries(runtime.store).all():
        outcomes.weigh(runtime.store, project.id, time.time())
        if os.path.isabs(project.root):
            check_code(runtime, runtime.place(project.root), math.inf)
