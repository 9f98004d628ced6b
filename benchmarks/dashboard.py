"""Every page of the dashboard, over HTTP, with one project of 100,000 events.

    python -m benchmarks.dashboard [EVENTS [HOME]]

The project is the sample one, plus a generated history with edits, failures, to-do lists and statements, all learned
from. One session is long, with 1,400 edits. Vectors are random, and queries are embedded by the real model.
A store in HOME is kept, and used again.
"""

import statistics
import sys
import time
from pathlib import Path

import numpy as np

import hardwon
from benchmarks import bench
from benchmarks.generated import embed_at_random
from benchmarks.stress import made_up
from hardwon.wiring import PAGES
from scripts import sample_store
from tests.support.dashboard import route, visiting

TARGET = 300  # milliseconds
TURNS, EVENTS_A_TURN = 20, 5
LONG_SESSION, LONG_TURNS, LONG_FILES = "session-1-0", 1400, 30
TARGETS = {"/session/edits": 200, "/playbook/preview": 3000}  # the preview tries a rule on 10,000 calls
STARTS = (
    "/search?q=why+does+the+job+retry",
    "/search/hits?q=module+not+found",
    "/gates/verdict?command=git+push+-f",
    "/playbook/preview?text=Never+force-push&kind=rule",
    f"/session/edits?id={LONG_SESSION}",
)


def fill(memory, project, events):
    sample_store.fill(memory, project)
    (part := project / "long").mkdir()
    logs = made_up.history(project.parent / "long-logs", part, 1, LONG_TURNS, LONG_FILES, seed=1)
    memory.import_logs([logs], project=project)
    sessions = max(1, (events - LONG_TURNS * EVENTS_A_TURN) // (TURNS * EVENTS_A_TURN))
    memory.import_logs([made_up.history(project.parent / "logs", project, sessions, TURNS, files=300)])
    memory.study()
    embed_at_random(memory, np.random.default_rng(0))


def milliseconds(visitor, address):
    start = time.perf_counter()
    visitor.client.get(visitor.origin + address).raise_for_status()
    return (time.perf_counter() - start) * 1000


def main(events="100000", kept=None):
    with bench.scratch(model=True) as scratch:
        folder = Path(kept or scratch)
        project = folder / "storefront"
        with hardwon.open(folder / "hardwon") as memory:
            if not project.exists():
                fill(memory, project, int(events))
            count = memory.store.value("SELECT COUNT(*) FROM events")
            bench.show("Store", f"{count:,} events, {memory.stats(project=project).memories:,} memories")
            with visiting(memory, project=project) as visitor:
                slowest = {}
                for page in visitor.crawl(*(f"{start}&token={visitor.access.token}" for start in STARTS), each=3):
                    median = statistics.median(milliseconds(visitor, page.address) for _ in range(3))
                    slowest[route(page.address)] = max(median, slowest.get(route(page.address), 0))
    assert slowest.keys() == PAGES.keys(), f"not reached: {PAGES.keys() - slowest.keys()}"
    for path, median in slowest.items():
        target = TARGETS.get(path, TARGET)
        bench.show(f"{path}, its slowest form", f"{median:.0f} ms", target=f"{target} ms", met=median <= target)


if __name__ == "__main__":
    main(*sys.argv[1:])
