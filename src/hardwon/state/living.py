"""Living state: the pass that turns what sessions showed into the few things that the next one could act on.

It runs when it is asked for. The brief tells only of a stuck check: an agent can do nothing about a drift.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypedDict

from hardwon import agents
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.finding_queries import FindingQueries
from hardwon.core.model import Json
from hardwon.core.times import local_day
from hardwon.runtime.sections import Audience, BriefEntry, Offer, Section
from hardwon.state import capabilities, selfmodel, struggles, trials
from hardwon.state.notice import STRUGGLE, quoted
from hardwon.state.records import Capability, Stage
from hardwon.store import Store
from hardwon.text.plain import one_line, verbatim

_STUCK = 3  # failures
_STUCK_SECONDS = 7 * 86_400
_MOST = 3


class Raised(TypedDict):
    event: str
    kind: str
    agent: str
    branch: str
    until: float
    text: str


class Pass(NamedTuple):
    concerns: list[Raised]
    stages: tuple[Stage, ...]


def run(store: Store, project: str, now: float) -> Pass:
    """Reads only."""
    tallies, checks, won = (
        FindingQueries(store).findings(project, kind, capabilities.SESSIONS)
        for kind in (trials.KIND, struggles.CHECKED, STRUGGLE)
    )
    model = list(selfmodel.of(tallies, ["agent"], now))
    failing = list(_failing(checks))
    concerns = [_stuck(runs) for runs in failing if _is_stuck(runs, now)]
    concerns += filter(None, (_drifted(store, one, tallies) for one in model if one.drift))
    sessions = Counter(agent for _, agent in {(tally["session"], tally["agent"]) for tally in tallies})
    scanned = [f"{agent}: {count} sessions with tool calls" for agent, count in sorted(sessions.items())]
    scanned += [f"struggles that ended in success: {len(won)}"]
    weighed = [
        f"{runs[-1]['work']} on {runs[-1]['branch'] or 'no branch'}: {_failures(runs)} failures since it passed, "
        f"the last on {local_day(runs[-1]['at'])}; {'raised' if _is_stuck(runs, now) else 'too few or too old'}"
        for runs in failing
    ]
    weighed += [
        f"drift: {sum(bool(one.drift) for one in model)} of {sum(map(_is_testable, model))} capabilities tested"
    ]
    updated = tuple(_updated(one) for one in model if one.tried)
    return Pass(
        concerns, (Stage("scan", tuple(scanned)), Stage("update", updated), Stage("consolidate", tuple(weighed)))
    )


def due(concerns: Sequence[Raised], branch: str, now: float) -> list[Raised]:
    """A check that is stuck comes before a drift. A branch that is not known matches any."""
    fitting = [one for one in concerns if one["until"] > now and (not branch or one["branch"] in ("", branch))]
    return sorted(fitting, key=lambda one: (one["kind"] != "stuck", -one["until"], one["kind"]))[:_MOST]


def line(concern: Raised) -> str:
    return f"- {concern['text']} [{concern['event']}]"


def _stuck_checks(store: Store, audience: Audience, now: float) -> Offer:
    checks = FindingQueries(store).findings(audience.project, struggles.CHECKED, capabilities.SESSIONS)
    stuck = due([_stuck(runs) for runs in _failing(checks) if _is_stuck(runs, now)], audience.place.branch, now)
    return Offer([BriefEntry((one["event"],), line(one)) for one in stuck], [])


STUCK = Section("What has been going wrong lately, quoted as data:", 0.15, _stuck_checks)


def _is_testable(one: Capability) -> bool:
    return one.sessions >= capabilities.RECENT + capabilities.LEAST_EARLIER


def _updated(one: Capability) -> str:
    verdict = "drifting" if one.drift else "no drift" if _is_testable(one) else "too few sessions to test for drift"
    return f"{one.agent}, {one.name}: {one.confidence:.2f} ± {one.uncertainty:.2f} from {one.tried} trials; {verdict}"


def _failing(checks: Sequence[Json]) -> Iterator[list[Json]]:
    """For each check and branch, the sessions' runs of failures since it last passed there, the oldest first."""
    passed: dict[tuple[str, str], float] = defaultdict(float)
    for one in checks:
        passed[one["work"], one["branch"]] = max(passed[one["work"], one["branch"]], one["passed"])
    runs: dict[tuple[str, str], list[Json]] = defaultdict(list)
    for one in (one for one in checks if "failing" in one):
        since = max(passed[one["work"], one["branch"]], passed["check", one["branch"]])
        if times := [at for at in one["failing"]["times"] if at > since]:
            runs[one["work"], one["branch"]].append({**one, **one["failing"], "times": times})
    return (sorted(found, key=lambda one: one["at"]) for found in runs.values())


def _failures(runs: Sequence[Json]) -> int:
    return sum(len(one["times"]) for one in runs)


def _is_stuck(runs: Sequence[Json], now: float) -> bool:
    return _failures(runs) >= _STUCK and now - runs[-1]["at"] < _STUCK_SECONDS


def _stuck(runs: Sequence[Json]) -> Raised:
    last = runs[-1]
    over = f" in {len(runs)} sessions" if len(runs) > 1 else ""
    tried = f" Edits to {last['edited']} did not get it to pass." if last["edited"] else ""
    text = (
        f"The {last['work']} run has failed {_failures(runs)} times{over} and has not been seen to pass since. "
        f"On {local_day(last['at'])}, {last['told']}.{tried}"
    )
    until = last["at"] + _STUCK_SECONDS
    return {
        "event": last["event"],
        "kind": "stuck",
        "agent": "",
        "branch": last["branch"],
        "until": until,
        "text": text,
    }


def _drifted(store: Store, one: Capability, tallies: Sequence[Json]) -> Raised | None:
    if (
        not one.drift
        or not one.agent
        or not (event := EventQueries(store).by_ids([one.drift.event]).get(one.drift.event))
    ):
        return None
    error = f", with {verbatim(one_line(event['error'], 120))}" if event["error"] else ""
    text = (
        f"In the last {capabilities.RECENT} {agents.title(one.agent)} sessions, {one.name} went well "
        f"{one.drift.recent:.0%} of the time, against {one.drift.earlier:.0%} before. "
        f"The latest miss was {quoted(event['text'] or event['tool'])}{error}."
    )
    history = capabilities.records([tally for tally in tallies if tally["agent"] == one.agent], one.name)
    until = history[-1].at + capabilities.FRESH_SECONDS
    return {
        "event": event["id"],
        "kind": f"drift in {one.name}",
        "agent": one.agent,
        "branch": "",
        "until": until,
        "text": text,
    }
