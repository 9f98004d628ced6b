"""Learns, for each error that a project has seen cured, the cure that has the best record."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.core.model import FIX, Json, digest
from hardwon.fixes import cures
from hardwon.fixes.attempts import Attempt
from hardwon.fixes.choosing import best_cure, is_current
from hardwon.fixes.trials import Trial
from hardwon.memories import wording
from hardwon.memories.derived import DrawnMemory, in_sessions, quality_of, settle
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.writing import id_in
from hardwon.runtime.learning_run import LearningRun
from hardwon.text import failures
from hardwon.text.plain import one_line

_QUOTED_SESSIONS = 3


def from_session(run: LearningRun, session: SessionRow, events: Sequence[EventRow], *, ended: bool) -> None:
    load = EventQueries(run.store).call
    attempts = [Attempt(event, session, load) for event in events if _bears_on_errors(event)]
    FindingQueries(run.store).replace(session["id"], FIX, findings(attempts))


def _bears_on_errors(event: EventRow) -> bool:
    return event["kind"] == "prompt" or event["action"] in ("shell", "edit", "other")


def findings(attempts: Sequence[Attempt]) -> dict[str, Json]:
    """For each error and each thing tried against it, how that last went."""
    found: dict[str, Json] = {}
    for failure, trial in _trials(attempts):
        signature, error = failures.signature(trial.error), one_line(failure.local(trial.error), 160)
        said = [[one.event["id"], one_line(one.event["text"], 200)] for one in trial.attempts]
        found[digest(signature, trial.key)] = {
            "signature": signature,
            "cure": trial.key,
            "text": failure.local(f"{trial.failed} failed with {wording.verbatim(error)}. {trial.told}"),
            "error": error,
            "remedy": failure.local(trial.remedy),
            "when": [list(value) if isinstance(value, tuple) else value for value in trial.when],
            "files": list(trial.files),
            "needs": trial.needs,
            "worked": trial.worked,
            "quotes": [[failure.event["id"], trial.error], *said],
        }
    return found


def _trials(attempts: Sequence[Attempt]) -> Iterator[tuple[Attempt, Trial]]:
    for index, failure in enumerate(attempts):
        event = failure.event
        if event["status"] == "failed" and event["action"] != "edit":
            # Subagents work side by side, but on the same files.
            later = (
                one
                for one in islice(attempts, index + 1, None)
                if one.event["action"] in ("", "edit")
                or (one.event["subagent"] == event["subagent"] and (one.steps or one.event["tool"] == event["tool"]))
            )
            yield from ((failure, trial) for trial in cures.trials(failure, [*islice(later, cures.WINDOW)]))


def from_project(run: LearningRun) -> None:
    trials: dict[str, list[Json]] = defaultdict(list)
    for found in FindingQueries(run.store).findings(run.project, FIX):
        trials[found["signature"]].append(found)
    claims = {signature: claim for signature, own in trials.items() if (claim := _drawn(best_cure(own)))}
    # A fix keeps its feedback while an earlier release's findings are read again. No hook tells it meanwhile.
    unread = [name for name, own in trials.items() if name not in claims and not all(map(is_current, own))]
    spared = {id_in(run.store, run.project, FIX, signature) for signature in unread}
    standing = [row for row in MemoryQueries(run.store).learned(run.project, FIX) if row["id"] not in spared]
    settle(run, FIX, list(claims.values()), standing)


def _drawn(trials: Sequence[Json]) -> DrawnMemory | None:
    if not (worked := [trial for trial in trials if trial["worked"]]):
        return None
    last, missed = worked[-1], len(trials) - len(worked)
    record = in_sessions(len(worked)) + (f"; it did not help in {missed}" if missed else "")
    quotes = [quote for trial in worked[-_QUOTED_SESSIONS:] for quote in trial["quotes"]]
    quality = round(quality_of(len(worked)) * len(worked) / len(trials), 2)
    text, parts = f"{last['text']} ({record}).", (last["error"], last["remedy"])
    return DrawnMemory(last["signature"], text, quotes, quality, tuple(last["files"]), parts=parts)
