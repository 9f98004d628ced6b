"""How Hardwon is doing, as far as looking can tell. `doctor` also writes, and tries each agent's hook."""

import os
from collections.abc import Callable, Iterator
from datetime import datetime

from hardwon import agents
from hardwon.agents.installer import InstallTarget
from hardwon.capture.session_queries import SessionQueries
from hardwon.capture.spool import Spool
from hardwon.core import pauses
from hardwon.core.config import Config
from hardwon.core.errors import ProviderError
from hardwon.core.findings import Check
from hardwon.doctor import health
from hardwon.index.queries import PassageQueries
from hardwon.providers.base import Embedder
from hardwon.reports.queries import BrowsingQueries
from hardwon.store import Store
from hardwon.worker import control as worker

_COUNTED = 1000  # sessions


def checks(config: Config, store: Store, embedder: Callable[[], Embedder], now: float) -> Iterator[Check]:
    yield Check("store", "ok", store.name)
    yield Check("hooks", "warning", pauses.NOTICE) if pauses.since(config.home) is not None else _hooks(store)
    yield health.of_hook_errors(InstallTarget(os.environ, config.home), now)
    yield _backlog(config, store, now)
    yield _embeddings(config, store, embedder)
    if config.worker == "off":
        yield Check("worker", "ok", "Off, as the settings ask.")
    else:
        yield Check("worker", "ok", "Running." if worker.running_pid(config.home) else "Idle: a hook starts it.")


def _hooks(store: Store) -> Check:
    if not (heard := BrowsingQueries(store).last_heard()):
        return Check("hooks", "warning", "No agent has reported through its hooks yet.", health.SET_UP)
    latest = sorted(heard.items(), key=lambda one: -one[1])
    told = (f"{agents.title(agent)} {datetime.fromtimestamp(at):%Y-%m-%d %H:%M}" for agent, at in latest)
    return Check("hooks", "ok", f"Last heard: {', '.join(told)}.")


def _backlog(config: Config, store: Store, now: float) -> Check:
    spool = Spool(config.home)
    if rejected := list(spool.rejected.glob("*")):
        return Check("backlog", "warning", f"Records that could not be read: {len(rejected)}.", "Run `hardwon doctor`.")
    records, sessions = len(spool.waiting()), len(SessionQueries(store).unlearned(now, _COUNTED))
    if not (records or sessions):
        return Check("backlog", "ok", "Nothing is waiting.")
    detail = f"Records to store: {records:,}. Sessions to learn from: {sessions:,}{'+' * (sessions == _COUNTED)}."
    return Check("backlog", "warning", detail, "`hardwon learn` catches up now.")


def _embeddings(config: Config, store: Store, embedder: Callable[[], Embedder]) -> Check:
    if config.embeddings == "off":
        return health.of_embeddings(config, store)
    try:
        model = embedder().model
    except ProviderError as error:
        return Check("embeddings", "warning", "Searches go by words, not by meaning.", str(error))
    embedded, total = PassageQueries(store).coverage(model, None)
    return Check("embeddings", "ok", f"{embedded:,} of {total:,} passages have a vector.")
