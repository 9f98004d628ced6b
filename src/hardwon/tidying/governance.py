"""Sums up the health of the memories and of the store that holds them."""

from collections import Counter

from hardwon.capture.spool import Spool
from hardwon.core.config import Config
from hardwon.core.model import CURRENT_STATUSES, MEMORY_STATUSES
from hardwon.core.times import iso
from hardwon.gates import arming
from hardwon.gates.queries import GateQueries
from hardwon.memories import confidence
from hardwon.memories.queries import MemoryQueries
from hardwon.retention.queries import RetentionQueries, telemetry
from hardwon.store import Store, backups
from hardwon.store.tombstones import TombstoneQueries
from hardwon.tidying import finding
from hardwon.tidying.queries import TidyingQueries
from hardwon.tidying.records import Governance


def report(store: Store, config: Config, project: str | None, now: float) -> Governance:
    current = MemoryQueries(store).listed(project, CURRENT_STATUSES)
    statuses = {status: MemoryQueries(store).count(project, [status]) for status in MEMORY_STATUSES}
    problems = Counter(one.problem for one in finding.problems(store, project, now))
    tidied = [row for row in TidyingQueries(store).listed(project) if not row["undone"]]
    held, copies = RetentionQueries(store).held(), backups.stored(config.home)
    advice = {
        "`hardwon tidy` shows what could go, and why.": problems,
        "`hardwon review` goes through the candidates.": statuses["candidate"],
        "Outputs are over their cap. `hardwon learn` removes the oldest.": 0 < config.output_megabytes * 2**20 < held,
        "Delete the copies once you trust the store: they keep what you forget.": copies,
    }
    return Governance(
        memories=statuses,
        authors=dict(Counter(row["author"] for row in current)),
        doubted=sum(one.value < confidence.DOUBTED for one in MemoryQueries(store).confidences(current, now).values()),
        outgrown=sum(bool(row["outgrown"]) for row in current),
        gates=sum(arming.is_guarding(store, row["memory"]) for row in GateQueries(store).active(project)),
        tidied=len(tidied),
        last_tidy=iso(tidied[0]["at"]) if tidied else None,
        problems=dict(problems),
        store=store.name,
        store_bytes=store.size(),
        output_bytes=held,
        output_days=config.output_days,
        output_megabytes=config.output_megabytes,
        telemetry_days=config.telemetry_days,
        telemetry_rows=sum(map(RetentionQueries(store).count, telemetry())),
        tombstones=TombstoneQueries(store).count(),
        waiting=len(Spool(config.home).waiting()),
        copies=tuple(map(str, copies)),
        advice=tuple(text for text, applies in advice.items() if applies),
    )
