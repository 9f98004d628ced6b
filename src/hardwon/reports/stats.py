"""Counts what is stored."""

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.errors import ProviderError
from hardwon.core.model import CURRENT_STATUSES
from hardwon.index.queries import PassageQueries
from hardwon.memories.queries import MemoryQueries
from hardwon.providers.embeddings import model_name
from hardwon.reports.records import Embeddings, Stats
from hardwon.runtime.action import reads
from hardwon.runtime.runtime import Folder, Runtime


@reads()
def stats(runtime: Runtime, *, project: Folder = None, all_projects: bool = False) -> Stats:
    store, scope = runtime.store, runtime.scope(project, all_projects)
    found = ProjectQueries(store).get(scope) if scope else None
    agents = SessionQueries(store).count_by_agent(scope)
    try:
        model, degraded = model_name(runtime.config), None
        runtime.embedder()
    except ProviderError as error:
        model, degraded = "", str(error)
    coverage = PassageQueries(store).coverage(model, None if all_projects else found.number if found else 0)
    return Stats(
        project=found.name if found else None,
        projects=len(ProjectQueries(store).all()) if all_projects else int(bool(found)),
        sessions=sum(agents.values()),
        memories=MemoryQueries(store).count(scope, CURRENT_STATUSES),
        agents=agents,
        embeddings=Embeddings(model or None, *coverage, degraded),
        store=store.name,
        **EventQueries(store).totals(scope),
    )
