"""The accounts of compaction as text."""

from hardwon.core.figures import counted, minute
from hardwon.outputs.records import CompactionReport

_WAYS = {
    "replaced": "Replaced in the host",
    "aged": "Aged into references",
    "run": "hardwon run",
    "compact": "hardwon compact",
}


def compaction_report(report: CompactionReport) -> str:
    rows = [
        (f"{_WAYS.get(way.way, way.way)}: {way.count:,}", f"{way.tokens_before:,} → {way.tokens_after:,}")
        for way in report.ways
    ]
    rows += [
        (f"Saved by {counted(report.compactions, 'compaction')}", f"{report.tokens_saved:,}"),
        (f"Fetched back: {report.refetches:,}", f"{-report.tokens_refetched:,}"),
        *((f"Injected: {source}", f"{-tokens:,}") for source, tokens in report.injected.items()),
        ("Net saving" if report.tokens_net >= 0 else "Net cost", f"{abs(report.tokens_net):,}"),
    ]
    heading = "Estimated tokens" + (f" since {minute(report.since)}" if report.since else "")
    return "\n".join([heading, *(f"  {label:<34}{figure:>22}" for label, figure in rows), "", report.method])
