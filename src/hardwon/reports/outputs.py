"""An output's compact form beside a page of the whole."""

from collections.abc import Iterable

from hardwon.core.model import ToolCall
from hardwon.core.paging import Page, Paging
from hardwon.core.times import iso
from hardwon.outputs import unasked, views
from hardwon.reports.queries import ShorteningRow
from hardwon.reports.records import Shortening

_LONGEST_LINE = 4000


def compact_form(id: str, call: ToolCall) -> str | None:
    """What the hook gives an agent in place of this call's output."""
    return None if call.output.startswith("[hardwon ") else unasked.shortened(id, call, call.output).digest


def lines(chunks: Iterable[bytes], total: int, paging: Paging) -> Page[str]:
    first = paging.first(total)
    found = views.line_range(chunks, f"{first + 1}-{first + paging.size}", total).split("\n") if total else []
    return paging.holding([_fitted(line) for line in found], total)


def shortening(row: ShorteningRow) -> Shortening:
    before, after = ((int(row[name]) + 3) // 4 for name in ("before_size", "after_size"))
    return Shortening(row["item"], row["way"], iso(row["at"]), before, after, row["text"])


def _fitted(line: str) -> str:
    more = len(line) - _LONGEST_LINE
    return f"{line[:_LONGEST_LINE]} [and {more:,} more characters: `hardwon show ID --raw`]" if more > 0 else line
