"""Learns, for each error that a project has seen cured, the cure that has the best record."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.core.model import FIX, Json, digest
from hardwon.fixes import cures
from hardwon.fixes.retries import code
from hardwon.memories.derived import DrawnMemory, in_sessions, quality_of, settle
from hardwon.runtime.learning_run import LearningRun
from hardwon.text import failures
from hardwon.text.plain import one_line

_QUOTED_SESSIONS = 3


def from_session(run: LearningRun, session: SessionRow, events: Sequence[EventRow], *, ended: bool) -> None:
    found: dict[str, Json] = {}
    for failure, cure in _cured(run, events):
        signature = failures.signature(failure["error"])
        key = digest(signature, cure.key)
        if cure.worked or key not in found:
            failed, error = code(_local(cure.failed, session)), one_line(_local(failure["error"], session), 160)
            quotes = [
                [failure["id"], failure["error"]],
                *([row["id"], one_line(row["text"], 200)] for row in cure.events),
            ]
            found[key] = {
                "signature": signature,
                "cure": cure.key,
                "text": f'{failed} failed with "{error}". {_local(cure.told, session)}',
                "error": error,
                "remedy": _local(cure.remedy, session),
                "needs": cure.needs,
                "worked": cure.worked,
                "quotes": quotes,
            }
    FindingQueries(run.store).replace(session["id"], FIX, found)


def _cured(run: LearningRun, events: Sequence[EventRow]) -> Iterator[tuple[EventRow, cures.Cure]]:
    by_agent: dict[str, list[EventRow]] = defaultdict(list)  # subagents work side by side
    for event in events:
        if event["action"] in ("shell", "edit") or (event["action"] == "other" and event["status"] == "failed"):
            by_agent[event["subagent"]].append(event)
    for calls in by_agent.values():
        for index, call in enumerate(calls):
            failed = call["action"] != "edit" and call["status"] == "failed"
            if failed and (cure := cures.find(call, calls[index + 1 :], EventQueries(run.store).call)):
                yield call, cure


def from_project(run: LearningRun) -> None:
    trials: dict[str, dict[str, list[Json]]] = defaultdict(lambda: defaultdict(list))
    for found in FindingQueries(run.store).findings(run.project, FIX):
        trials[found["signature"]][found["cure"]].append(found)
    claims = []
    for signature, by_cure in trials.items():
        # Of two with the same record, the one that was found later.
        best = max(reversed(by_cure.values()), key=_record)
        worked = [trial for trial in best if trial["worked"]]
        if worked and len(worked) >= max(worked[-1]["needs"], len(best) / 2):
            missed = len(best) - len(worked)
            record = in_sessions(len(worked)) + (f"; it did not help in {missed}" if missed else "")
            text = f"{worked[-1]['text']} ({record})."
            quotes = [quote for trial in worked[-_QUOTED_SESSIONS:] for quote in trial["quotes"]]
            quality = round(quality_of(len(worked)) * len(worked) / len(best), 2)
            parts = worked[-1].get("error", ""), worked[-1]["remedy"]  # an old finding has none until it is found again
            claims.append(DrawnMemory(signature, text, quotes, quality, parts=parts))
    settle(run, FIX, claims)


def _local(text: str, session: SessionRow) -> str:
    """With paths from the top of the project, which hold in every clone of it."""
    top = session["root"] or session["folder"]
    return text.replace(f"in `{top}`", "at the top of the project").replace(f"{top}/", "") if len(top) > 1 else text


def _record(trials: Sequence[Json]) -> float:
    return sum(1 / trial["needs"] if trial["worked"] else -1 for trial in trials)
