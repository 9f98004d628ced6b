"""The net saving of compaction."""

from typing import SupportsInt

from hardwon.core.times import iso
from hardwon.outputs.accounts import HOST_CAP
from hardwon.outputs.compaction_queries import REFETCH, CompactionQueries
from hardwon.outputs.records import CompactionReport, Saving
from hardwon.store import Store

METHOD = (
    "Tokens are UTF-8 bytes over four. Each compaction counts once, not on every later request. Before is what the "
    f"host would have shown; for `run` and `compact`, the output up to {HOST_CAP:,} bytes, about where hosts cut it. "
    "Each `show` of a shortened output counts as fetched back, up to the same size, even if it was piped. Injected is "
    "every brief, checkpoint and other text in the recall log; MCP tool definitions and search results are not in it."
)


def compose(store: Store, project: str | None, since: float) -> CompactionReport:
    since = max(since, CompactionQueries(store).injections_known_since())
    ways = [
        Saving(row["way"], row["count"], int(row["whole"]), _tokens(row["before_size"]), _tokens(row["after_size"]))
        for row in CompactionQueries(store).totals(project, since)
    ]
    fetched = next((way for way in ways if way.way == REFETCH), Saving(REFETCH, 0, 0, 0, 0))
    ways = [way for way in ways if way is not fetched]
    saved = sum(way.tokens_before - way.tokens_after for way in ways)
    injected = CompactionQueries(store).injected(project, since)
    return CompactionReport(
        since=iso(since) if since else None,
        compactions=sum(way.count for way in ways),
        ways=tuple(ways),
        tokens_saved=saved,
        refetches=fetched.count,
        tokens_refetched=fetched.tokens_after,
        tokens_injected=sum(injected.values()),
        injected=injected,
        tokens_net=saved - fetched.tokens_after - sum(injected.values()),
        method=METHOD,
    )


def _tokens(size: SupportsInt) -> int:
    return (int(size) + 3) // 4
