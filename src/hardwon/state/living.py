"""Living state: the checks that keep failing, and the kinds of work that go worse than before.

No agent is told it unasked. The brief has a failing check with its session, and a drift names no next step.
"""

from collections import Counter
from collections.abc import Sequence

from hardwon import agents
from hardwon.capture.row_types import EventRow
from hardwon.core.figures import counted
from hardwon.core.times import local_day
from hardwon.state import capabilities
from hardwon.state.efforts import CHECKS
from hardwon.state.records import Capability, Concern, LivingState, Stage
from hardwon.state.trials import Observed, Trial
from hardwon.text.plain import one_line, verbatim

_STUCK = 3  # failures
_STUCK_SECONDS = 7 * 86_400
_MOST = 3


def of(sessions: Sequence[Observed], branch: str, now: float, *, debug: bool) -> LivingState:
    """A branch that is not known matches any."""
    concerns, updated, weighed = [], [], []
    for (work, where), failures in sorted(_failing(sessions).items(), key=lambda one: -one[1][-1]["at"]):
        is_stuck = len(failures) >= _STUCK and now - failures[-1]["at"] < _STUCK_SECONDS
        is_here = not branch or where in ("", branch)
        concerns += [_stuck(work, failures)] if is_stuck and is_here else []
        verdict = "too few or too old" if not is_stuck else "raised" if is_here else "on another branch"
        weighed.append(f"{work} on {where or 'no branch'}: {len(failures)} failures since it passed; {verdict}")
    by_agent = Counter(one.agent for one in sessions if one.trials)
    for agent in sorted(by_agent):
        trials = [trial for one in sessions if one.agent == agent for trial in one.trials]
        for one in capabilities.of(trials, now, agent=agent):
            concerns += _drifted(one, trials)
            updated += [_updated(one)] if one.tried else []
    stages = (
        Stage("scan", tuple(f"{agent}: {counted(n, 'session')} with tool calls" for agent, n in by_agent.items())),
        Stage("update", tuple(updated)),
        Stage("consolidate", tuple(weighed)),
        Stage("brief", (f"{len(concerns[:_MOST])} of {len(concerns)} shown",)),
    )
    text = "\n".join(f"- {one.text} [{one.event}]" for one in concerns[:_MOST])
    return LivingState(text, tuple(concerns[:_MOST]), stages if debug else ())


def _failing(sessions: Sequence[Observed]) -> dict[tuple[str, str], list[EventRow]]:
    """For each check and branch, the failures since it last passed there, the oldest first."""
    found = {}
    for work, branch in {(work, one.branch) for one in sessions for work in one.unmended if work in CHECKS}:
        there = [one for one in sessions if one.branch == branch]
        since = max(one.passes.get(name, 0) for one in there for name in (work, "check"))
        failures = (failed.event for one in there for failed in one.unmended.get(work, ()))
        if later := sorted((event for event in failures if event["at"] > since), key=lambda event: event["at"]):
            found[work, branch] = later
    return found


def _stuck(work: str, failures: Sequence[EventRow]) -> Concern:
    last, sessions = failures[-1], counted(len({event["session"] for event in failures}), "session")
    text = f"The {work} run has failed {len(failures)} times in {sessions}, and has not been seen to pass since."
    return Concern("stuck", f"{text} {_missed(last)}", last["id"], None)


def _drifted(one: Capability, trials: Sequence[Trial]) -> list[Concern]:
    if not (drift := one.drift):
        return []
    miss = next(trial.event for trial in trials if trial.event["id"] == drift.event)
    text = (
        f"In the last {capabilities.RECENT} {agents.title(miss['agent'])} sessions, {one.name} went well "
        f"{drift.recent:.0%} of the time, against {drift.earlier:.0%} before. {_missed(miss)}"
    )
    return [Concern(f"drift in {one.name}", text, drift.event, one.agent)]


def _missed(event: EventRow) -> str:
    error = f", with {verbatim(one_line(event['error'], 120))}" if event["error"] else ""
    return f"The latest miss was `{one_line(event['text'] or event['tool'], 110)}` on {local_day(event['at'])}{error}."


def _updated(one: Capability) -> str:
    is_testable = one.sessions >= capabilities.RECENT + capabilities.LEAST_EARLIER
    verdict = "drifting" if one.drift else "no drift" if is_testable else "too few sessions to test for drift"
    return f"{one.agent}, {one.name}: {one.confidence:.2f} ± {one.uncertainty:.2f} from {one.tried} trials; {verdict}"
