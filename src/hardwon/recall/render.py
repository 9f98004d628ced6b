"""What recall found and told."""

from collections.abc import Sequence

from hardwon import agents
from hardwon.core.figures import counted, minute, share
from hardwon.core.model import EVENT_KINDS, MEMORY_KINDS
from hardwon.core.times import local_day
from hardwon.memories.render import AUTHORS, memory_line
from hardwon.recall.records import FileHistory, Hit, Hits, Recall, RecallReport
from hardwon.text.excerpts import around_match
from hardwon.text.plain import one_line, printable
from hardwon.text.terms import term_set

_HIT_WIDTH = 260
_MISS_WIDTH = 140


def hits(found: Sequence[Hit], query: str = "", name_projects: bool = False) -> str:
    words, blocks = term_set(query), []
    for hit in found:
        facts = [hit.kind, local_day(hit.at), agents.title(hit.agent or ""), hit.project if name_projects else ""]
        is_stated = hit.author == "learned" and hit.kind in MEMORY_KINDS
        facts.insert(1, "from the user's words" if is_stated else AUTHORS.get(hit.author or "", ""))
        facts.insert(2, "unconfirmed" if hit.status == "candidate" else "")
        facts += [hit.source, hit.heading, hit.outgrown and f"since then, {hit.outgrown}"]
        facts.append("shares " + ", ".join(hit.via[:4]) if hit.via else "")
        parts = hit.text.split("\n") if hit.kind in EVENT_KINDS else hit.text.split("\n", int(hit.kind == "commit"))
        if hit.kind == "tool" or hit.kind not in EVENT_KINDS:  # a turn is fitted already
            parts = [around_match(part, words, _HIT_WIDTH * (2 if hit.source else 1)) for part in parts]
        body = "".join(f"\n  {part}" for part in parts)
        blocks.append(printable(f"{hit.id}  {' · '.join(filter(None, facts))}{body}"))
    return "\n".join(blocks)


def nothing(found: Hits, query: str, advice: str) -> str:
    """The misses get a line each: enough to see what they are about, and too little to be taken for an answer."""
    words = term_set(query)
    misses = [f"{hit.id}  {local_day(hit.at)}  {around_match(hit.text, words, _MISS_WIDTH)}" for hit in found.nearest]
    return "\n".join([f"Nothing found.{advice}", *["These came nearest, and are no match:"] * bool(misses), *misses])


def file_history(history: FileHistory) -> str:
    lines = [memory_line(memory) for memory in history.memories]
    for change in history.changes:
        size = f"{counted(change.edits, 'edit')}, +{change.lines_added} -{change.lines_removed}"
        lines.append(f"{change.id}  {minute(change.at)} · {agents.title(change.agent)} · {change.path} · {size}")
        lines += [
            f"  {label}: {text}" for label, text in (("Asked", change.request), ("Outcome", change.outcome)) if text
        ]
    return printable("\n".join(lines) or f"No agent is known to have edited {history.path} in this project.")


def recall(one: Recall) -> str:
    occasion = {
        "brief": "at the start",
        "prompt": f'for "{one_line(one.query, 80)}"',
        "file": f"before editing {one.query}",
    }
    told = f"{agents.title(one.agent or '')} was told this {occasion.get(one.source, '')}"
    heading = f"{minute(one.at)} · {told} ({one.tokens} tokens):"
    return printable(f"{heading}\n{one.text}")


def recall_report(report: RecallReport) -> str:
    if not report.since:
        return "No recall has been logged yet."
    rows = [("source", "queries", "with a hit", "opened*", "acted on*", "tokens", "median ms", "p95 ms", "paths")]
    for one in report.sources:
        shares = (share(one.answered, one.queries), share(one.opened, one.answered), share(one.acted_on, one.answered))
        times = (f"{one.median_milliseconds:.0f}", f"{one.p95_milliseconds:.0f}")
        paths = ", ".join(f"{path} {count}" for path, count in sorted(one.paths.items()))
        rows.append((one.source, f"{one.queries:,}", *shares, f"{one.tokens:,}", *times, paths))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    note = "* Of the queries with a hit. Acted on: a later call used a file, command or symbol that only the hit named."
    return "\n".join([f"Recall since {local_day(report.since)}", *table, note])
