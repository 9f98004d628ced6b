"""Has the learners read one session: from its last tally that still stands, or else from its start."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, is_dataclass
from itertools import pairwise
from typing import Any

import orjson

from hardwon import wiring
from hardwon.capture.event_queries import START, EventQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.capture.tally_queries import TallyQueries, TallyRow
from hardwon.core import diagnostics, zstd
from hardwon.core.config import Config
from hardwon.core.errors import StoreError
from hardwon.core.loading import load
from hardwon.core.model import Json, digest
from hardwon.core.version import VERSION
from hardwon.runtime.learning_run import EVERYTHING, LearnerTally, LearningRun

TALLIES_LAST = 3 * 86_400

_EVENTS_A_STEP = 1000  # so that a hook which runs out of time has still got further
_UNSETTLED_EVENTS = 16  # the latest, to which the agent's log may yet give other times


def study(run: LearningRun, session: SessionRow, *, ended: bool) -> None:
    names = [name for name in wiring.LEARNERS if name in wiring.LEARNERS_OF_TEAMMATES or not session["received"]]
    is_recent = max(session["live_at"], session["last_at"]) > run.now - TALLIES_LAST
    may_grow = is_recent and bool(session["live_at"] or session["learned"])
    tallies: dict[str, LearnerTally] = {name: load(name).Tally() for name in names}
    count, place, is_resumed = 0, START, False
    if may_grow:
        terms = digest(VERSION, *names, *(session[name] for name in ("project", "folder", "root", "parent")))
        stored, finished = TallyQueries(run.store).begin(session["id"], terms, run.now)
        with suppress(zstd.ZstdError, ValueError, TypeError, KeyError):  # damaged, or of other code
            if stored:
                data = orjson.loads(zstd.decompress(stored["data"]))
                tallies = {name: _revived(type(tally), data[name]) for name, tally in tallies.items()}
                count, place, is_resumed = stored["events"], (stored["at"], stored["seq"]), finished
    if ended or not is_resumed or not session["learned"]:
        run.changes.add(EVERYTHING)
    events = EventQueries(run.store).between(session["id"], place)
    cuts = {*range(0, len(events), _EVENTS_A_STEP), max(0, len(events) - _UNSETTLED_EVENTS)} if may_grow else {0}
    for start, stop in pairwise(sorted({*cuts, len(events)})):
        part = events[start:stop]
        tallies = {name: one for name, one in tallies.items() if attempt(run.config, one.add, run, session, part)}
        if may_grow and len(tallies) == len(names):
            attempt(run.config, _keep, run, tallies, count + stop, part[-1])
    for tally in tallies.values():
        attempt(run.config, tally.conclude, run, session, ended=ended)


def attempt(config: Config, step: Callable[..., None], *arguments: object, **options: object) -> bool:
    """One odd session must not end all learning. `doctor` shows the fault."""
    try:
        step(*arguments, **options)
    except StoreError:
        raise
    except Exception as error:
        diagnostics.report(config.home, f"learning ({step.__module__})", error)
        return False
    return True


def _keep(run: LearningRun, tallies: dict[str, LearnerTally], count: int, last: EventRow) -> None:
    data = zstd.compress(orjson.dumps(tallies, default=list), 1)
    row = TallyRow(session=last["session"], events=count, at=last["at"], seq=last["seq"], data=data)
    TallyQueries(run.store).add(row)


def _revived(kind: Any, data: Json) -> Any:
    parts = ((one.name, one.type) for one in fields(kind))
    return kind(**{name: _revived(part, data[name]) if is_dataclass(part) else data[name] for name, part in parts})
