"""Filters for numbers, times and stored text. Those that give markup escape all of their text."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime
from typing import Any

from markupsafe import Markup

from hardwon import agents
from hardwon.memories.render import origin

_UNITS = ((86_400, "d"), (3600, "h"), (60, "min"))
_WEEK = 7 * 86_400


def quoted_in(text: str, quote: str, room: int = 280) -> Markup:
    """The quote, marked, among the words around it. One that is no part of the text stands alone."""
    text, quote = " ".join(text.split()), " ".join(quote.split())
    if (start := text.find(quote)) < 0:
        return Markup("<mark>{}</mark>").format(quote)
    before, after = text[:start], text[start + len(quote) :]
    before = "…" + before[-room:].partition(" ")[2] if len(before) > room else before
    after = after[:room].rpartition(" ")[0] + "…" if len(after) > room else after
    return Markup("{}<mark>{}</mark>{}").format(before, quote, after)


def with_ids(text: str, ids: Collection[str]) -> list[tuple[str, str]]:
    """The text in pieces, each with the id that follows it, or ''."""
    parts = re.split(f"(?<=\\[)({'|'.join(map(re.escape, ids))})(?=\\])", text) if ids else [text]
    return list(zip(parts[::2], [*parts[1::2], ""], strict=True))


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit].rstrip() + "…"


def day(at: str) -> str:
    moment = _local(at)
    return f"{moment.day} {moment:%b}" + (f" {moment.year}" if moment.year != datetime.now().year else "")


def clock(at: str) -> str:
    return f"{_local(at):%H:%M}"


def ago(at: str) -> str:
    age = (datetime.now(UTC) - _local(at)).total_seconds()
    if not 0 <= age < _WEEK:
        return day(at)
    return next((f"{age // unit:.0f} {name} ago" for unit, name in _UNITS if age >= unit), "just now")


def lasted(start: str, end: str) -> str:
    seconds = (_local(end) - _local(start)).total_seconds()
    return next((f"{seconds / unit:.0f} {name}" for unit, name in _UNITS if seconds >= 2 * unit), f"{seconds:.0f} s")


def bound(text: str) -> str:
    """Of a span, which a link gives in full and a person in any words."""
    try:
        return day(text) if clock(text) == "00:00" else f"{day(text)}, {clock(text)}"
    except (ValueError, OverflowError):
        return text


def number(value: float) -> str:
    return f"{value:,.0f}".replace("-", "−")


def short(value: float) -> str:
    for size, least, suffix in ((10**6, 10**6, "M"), (1000, 100_000, "k")):
        if abs(value) >= least:
            return f"{value / size:.3g}{suffix}".replace("-", "−")
    return number(value)


def percent(part: float, whole: float = 1) -> str:
    return f"{part / whole:.0%}" if whole else "–"


def from_home(path: str) -> str:
    user = os.path.expanduser("~")
    return "~" + path.removeprefix(user) if f"{path}/".startswith(f"{user}/") else path


def hue(agent: str) -> str:
    """The class that gives an agent its colour."""
    return f"by-{agent}" if agent in agents.AGENTS else "by-other"


def curve(values: Sequence[float]) -> str:
    """The points of an SVG line through values from 0 to 1, in a box of 100 by 100."""
    middles = [(100 * (number + 0.5) / len(values), value) for number, value in enumerate(values)]
    return " ".join(f"{x:.2f},{100 - 100 * value:.1f}" for x, value in [(0, values[0]), *middles, (100, values[-1])])


def _local(at: str) -> datetime:
    return datetime.fromisoformat(at).astimezone()


_OF_TEXT = (quoted_in, with_ids, clipped, from_home, hue, origin)
_OF_FIGURES = (day, clock, ago, lasted, bound, number, short, percent, curve)
FILTERS: dict[str, Callable[..., Any]] = {one.__name__: one for one in (*_OF_TEXT, *_OF_FIGURES)}
