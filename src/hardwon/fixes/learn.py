"""Learns, for each error that a project has seen cured, the cure that has the best record."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.core.model import FIX, Json, digest
from hardwon.fixes import cures, remedies
from hardwon.fixes.attempts import Attempt
from hardwon.fixes.choosing import best_cure, is_current
from hardwon.memories.derived import DrawnMemory, in_sessions, quality_of, settle
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.writing import id_in
from hardwon.runtime.learning_run import LearnerTally, LearningRun
from hardwon.shell.chores import chore
from hardwon.shell.steps import steps
from hardwon.text import failures
from hardwon.text.plain import one_line, verbatim

_QUOTED_SESSIONS = 3


class _Watch(TypedDict):
    """A failure, for as long as a later call may yet be its cure."""

    number: int
    subagent: str
    tool: str
    events: list[str]  # the failure, and the calls that have followed it
    found: dict[str, Json]


@dataclass
class Tally(LearnerTally):
    """For each error and each thing tried against it, how that last went."""

    failures: int = 0
    found: dict[str, tuple[int, Json]] = field(default_factory=dict)  # with the number of its failure
    watched: list[_Watch] = field(default_factory=list)

    def add(self, run: LearningRun, session: SessionRow, events: Sequence[EventRow]) -> None:
        queries, followed = EventQueries(run.store), dict[int, _Watch]()
        attempts = {event["id"]: Attempt(event, session, queries.call) for event in events if _bears_on_errors(event)}
        for id, attempt in attempts.items():
            for watch in (watch for watch in self.watched if _follows(attempt, watch)):
                watch["events"].append(id)
                followed[watch["number"]] = watch
            self.watched = [watch for watch in self.watched if len(watch["events"]) <= cures.WINDOW]
            if (event := attempt.event)["status"] == "failed" and event["action"] != "edit":
                self.failures += 1
                new = _Watch(
                    number=self.failures, subagent=event["subagent"], tool=event["tool"], events=[id], found={}
                )
                self.watched.append(followed.setdefault(self.failures, new))
        earlier = queries.by_ids(list({id for watch in followed.values() for id in watch["events"]} - attempts.keys()))
        attempts |= {id: Attempt(event, session, queries.call) for id, event in earlier.items()}
        for watch in followed.values():
            if all(id in attempts for id in watch["events"]):  # or one has just been forgotten
                watch["found"] = _findings(*(attempts[id] for id in watch["events"]))
            if len(watch["events"]) > cures.WINDOW:
                _take_latest(self.found, watch)

    def conclude(self, run: LearningRun, session: SessionRow, *, ended: bool) -> None:
        found = dict(self.found)
        for watch in self.watched:
            _take_latest(found, watch)
        run.keep(session, FIX, {key: finding for key, (_, finding) in found.items()})


def _bears_on_errors(event: EventRow) -> bool:
    return event["kind"] == "prompt" or event["action"] in ("shell", "edit", "other")


def _follows(attempt: Attempt, watch: _Watch) -> bool:
    """Subagents work side by side, but on the same files."""
    event = attempt.event
    is_own = event["subagent"] == watch["subagent"]
    return event["action"] in ("", "edit") or (is_own and bool(attempt.steps or event["tool"] == watch["tool"]))


def _take_latest(found: dict[str, tuple[int, Json]], watch: _Watch) -> None:
    for key, finding in watch["found"].items():
        if key not in found or found[key][0] < watch["number"]:
            found[key] = watch["number"], finding


def _findings(failure: Attempt, *later: Attempt) -> dict[str, Json]:
    found: dict[str, Json] = {}
    for trial in cures.trials(failure, later):
        signature, error = failures.signature(trial.error), one_line(failure.local(trial.error), 160)
        said = [[one.event["id"], one_line(one.event["text"], 200)] for one in trial.attempts]
        found[digest(signature, trial.key)] = {
            "signature": signature,
            "cure": trial.key,
            "text": failure.local(f"{trial.failed} failed with {verbatim(error)}. {trial.told}"),
            "error": error,
            "remedy": failure.local(trial.remedy),
            "when": [list(value) if isinstance(value, tuple) else value for value in trial.when],
            "files": list(trial.files),
            "needs": trial.needs,
            "worked": trial.worked,
            "quotes": [[failure.event["id"], trial.error], *said],
        }
    return found


def from_project(run: LearningRun) -> None:
    if not run.has_changed(FIX):
        return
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
    obstacle = last["error"] if _is_obstacle(last) else ""  # no label, which `forget` would take for the user's word
    text, parts = f"{last['text']} ({record}).", (last["error"], last["remedy"], obstacle)
    return DrawnMemory(last["signature"], text, quotes, quality, tuple(last["files"]), parts=parts)


def _is_obstacle(found: Json) -> bool:
    """An obstacle stops a check, or needs something set up first. Anything else is a slip, mended at the next try."""
    if first := steps(found["remedy"]):  # a formatter and git each say what to run
        return not remedies.tidies(first[0]) and not first[0].core.startswith("git ")
    is_misspelt = found["cure"].startswith("in ") or "unexpected argument" in found["error"]
    is_check = any(map(chore, steps(found["quotes"][-1][1]))) and not is_misspelt
    return is_check or found["cure"] == "unconfined" or bool(found["files"])
