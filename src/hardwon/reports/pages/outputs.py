"""What shortening outputs has saved, and an output's compact form beside a page of the whole."""

from collections.abc import Iterable
from dataclasses import replace

from hardwon.capture.event_queries import EventQueries
from hardwon.core.model import Json, ToolCall
from hardwon.core.paging import Page, Paging
from hardwon.core.times import iso
from hardwon.outputs import unasked, views
from hardwon.outputs.actions import opened
from hardwon.outputs.compaction_queries import CompactionQueries
from hardwon.outputs.queries import OutputQueries
from hardwon.outputs.savings import compose
from hardwon.reports.pages.asked import SIZE, paging, within
from hardwon.reports.queries import BrowsingQueries, ShorteningRow, Within
from hardwon.runtime.page import View, Visit
from hardwon.text import digests

_LINES = 400  # on a page
_LONGEST_LINE = 4000


def savings(visit: Visit) -> View:
    store, span = visit.runtime.store, within(visit)
    span = replace(span, since=max(span.since, CompactionQueries(store).injections_known_since()))
    rows = BrowsingQueries(store).shortenings(span, "", paging(visit))
    entries = rows.holding(map(_shortening, rows.items))
    return View("savings.html", {"report": compose(store, span.project, span.since), "entries": entries})


def output_pair(visit: Visit, id: str) -> Json:
    """Of a stored output or a tool call. It does not count as fetching it back."""
    store = visit.runtime.store
    with opened(visit.runtime, id) as source:
        id, facts = source.facts["id"], source.facts
        lines = _lines(source.chunks(), facts["lines"], paging(visit, _LINES))
    event = EventQueries(store).by_ids([id]).get(id)
    call = EventQueries(store).call(event) if event else None
    if call and (stored := [one for one in digests.ids_in(call.output) if OutputQueries(store).by_ids([one])]):
        return output_pair(visit, stored[0])  # the call ran through `hardwon run`
    compact = _compact_form(id, call) if call else facts.get("digest")
    shortenings = BrowsingQueries(store).shortenings(Within(None), id, Paging(1, SIZE)).items
    return {"size": facts["size"], "compact": compact, "shortenings": [*map(_shortening, shortenings)], "lines": lines}


def _compact_form(id: str, call: ToolCall) -> str | None:
    """What the hook gives an agent in place of this call's output."""
    return None if call.output.startswith("[hardwon ") else unasked.shortened(id, call, call.output).digest


def _lines(chunks: Iterable[bytes], total: int, part: Paging) -> Page[str]:
    first = part.first(total)
    found = views.line_range(chunks, f"{first + 1}-{first + part.size}", total).split("\n") if total else []
    return part.holding([_fitted(line) for line in found], total)


def _fitted(line: str) -> str:
    more = len(line) - _LONGEST_LINE
    return f"{line[:_LONGEST_LINE]} [and {more:,} more characters: `hardwon show ID --raw`]" if more > 0 else line


def _shortening(row: ShorteningRow) -> Json:
    before, after = ((int(row[name]) + 3) // 4 for name in ("before_size", "after_size"))
    return {**row, "at": iso(row["at"]), "tokens_before": before, "tokens_after": after}
