"""How things stand."""

import time
from contextlib import suppress

from hardwon.capture.session_queries import SessionQueries
from hardwon.core.errors import ConfigError, ProviderError, StoreError
from hardwon.core.home import Home
from hardwon.index.queries import PassageQueries
from hardwon.offers.actions import offers_at_a_glance
from hardwon.offers.records import Offer
from hardwon.pausing import actions as pausing
from hardwon.providers.embeddings import model_name
from hardwon.runtime.action import reads
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.setup import highlights
from hardwon.setup.actions import agent_site
from hardwon.status import glance
from hardwon.status.records import Holdings, Status
from hardwon.syncing.health import standing
from hardwon.worker.actions import worker_status

_CALLS = 200  # the latest, on which offers are tried. `gate offers` takes the time for the rest


@reads()
def get_status(runtime: Runtime, *, project: Folder = None) -> Status:
    """It makes no store where there is none, and one that cannot be opened is the result's `problem`."""
    site, paused = agent_site(runtime), pausing.paused(runtime)
    connected, unconnected = glance.connections(site)
    problem = glance.hook_trouble(site) if connected else None
    found, here, everywhere, learning, unembedded = None, Holdings(), Holdings(), False, 0
    offers: tuple[Offer, ...] = ()
    cut_off = None
    try:
        if runtime.config.database_url or Home(runtime.config.home).store.exists():
            found = runtime.project(project)
            here = glance.holdings(runtime.store, found.id if found else "")
            everywhere, offers = glance.holdings(runtime.store, None), offers_at_a_glance(runtime, [project], _CALLS)
            learning, unembedded = bool(SessionQueries(runtime.store).unlearned(time.time(), 1)), _unembedded(runtime)
            cut_off = highlights.cut_off(runtime.store, found.id, found.name) if found else None
    except (StoreError, ConfigError) as error:
        problem = str(error)
    step = glance.next_step(
        paused=paused.paused,
        problem=problem,
        connected=connected,
        cut_off=cut_off,
        unconnected=bool(unconnected),
        has_offers=bool(offers),
        here=here,
        everywhere=everywhere,
    )
    name, running = found.name if found else None, worker_status(runtime).running
    return Status(
        paused.since,
        connected,
        unconnected,
        name,
        here,
        everywhere,
        learning,
        unembedded,
        running,
        problem,
        step,
        offers,
        standing(runtime.config) if runtime.config.sync_folder else None,
        cut_off,
    )


def _unembedded(runtime: Runtime) -> int:
    with suppress(ProviderError):
        if runtime.config.embeddings != "off":
            done, total = PassageQueries(runtime.store).coverage(model_name(runtime.config), None)
            return total - done
    return 0
