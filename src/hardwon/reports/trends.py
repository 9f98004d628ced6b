"""The errors that keep coming back, and whether the sessions show that one is going or coming."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from hardwon.core.model import digest
from hardwon.core.paging import Page, Paging
from hardwon.core.times import iso
from hardwon.fixes.snapshot import in_force
from hardwon.reports.queries import ActivityRow, BrowsingQueries, Within
from hardwon.reports.records import RecurringError, Trend
from hardwon.store import Store
from hardwon.text import failures

_DAY = 86_400
_LEAST_DAYS = 4  # on which it came: one bad afternoon is no trend
_BEYOND_CHANCE = 2.3  # standard deviations. A page tries many errors


def repeated_errors(store: Store, within: Within, work: Sequence[ActivityRow], paging: Paging) -> Page[RecurringError]:
    """Those met in the most sessions first."""
    groups: dict[str, list[tuple[str, float, str]]] = defaultdict(list)
    for _, session, at, error in BrowsingQueries(store).errors(within):
        groups[_signature(error)].append((session, at, error))
    repeated = [(name, seen) for name, seen in groups.items() if len(seen) > 1 and _says_something(seen[0][2])]
    repeated.sort(key=lambda one: (-len({session for session, *_ in one[1]}), -len(one[1])))
    page, errors = paging.of(repeated), []
    for name, seen in page.items:
        sessions, (_, last, error) = {session for session, *_ in seen}, seen[0]
        projects = tuple(dict.fromkeys(row["project"] for row in work if row["session"] in sessions))
        fix = next((row["id"] for project in projects for row in in_force(store, project, [name]).values()), None)
        met = [row["session"] in sessions for row in work if row["calls"] and row["project"] in projects]
        is_spread = len({at // _DAY for _, at, _ in seen}) >= _LEAST_DAYS
        found = trend(met) if is_spread and len(projects) == 1 else None  # projects have their own busy times
        errors.append(RecurringError(digest(name), error, len(seen), len(sessions), iso(last), projects, found, fix))
    return page.holding(errors)


def occurrences(store: Store, within: Within, key: str) -> list[str]:
    """The events of one repeated error, the latest first."""
    rows = BrowsingQueries(store).errors(within)
    wanted = {name for name in {_signature(error) for *_, error in rows} if digest(name) == key}
    return [id for id, *_, error in rows if _signature(error) in wanted]


def trend(met: Sequence[bool]) -> Trend | None:
    """Of whether each session met an error, the earliest first. The latest quarter must not point the other way."""
    half = len(met) // 2
    earlier, later, latest = sum(met[:half]), sum(met[len(met) - half :]), sum(met[len(met) - half // 2 :])
    both = earlier + later
    if not both or abs(later - earlier) <= _BEYOND_CHANCE * math.sqrt(both * (1 - both / (2 * half))):
        return None
    return Trend(earlier, later, half) if (4 * latest > both) == (later > earlier) else None


_signature = lru_cache(maxsize=2**16)(failures.signature)


@lru_cache(maxsize=2**14)
def _says_something(error: str) -> bool:
    """A bare "exit status 1" joins failures that have nothing in common."""
    return failures.was_run(error) and failures.nature(error) != "bare"
