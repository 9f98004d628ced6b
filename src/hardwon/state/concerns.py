"""Which of the living state's concerns a session is told."""

from collections.abc import Sequence

from hardwon.state.queries import ConcernRow

_MOST = 3


def due(concerns: Sequence[ConcernRow], agent: str, branch: str, now: float) -> list[ConcernRow]:
    """A check that is stuck comes before a drift. An agent or a branch that is not known matches any."""
    fitting = [
        one
        for one in concerns
        if one["until"] > now
        and (not agent or one["agent"] in ("", agent))
        and (not branch or one["branch"] in ("", branch))
    ]
    return sorted(fitting, key=lambda one: (one["kind"] != "stuck", -one["until"], one["kind"]))[:_MOST]


def line(concern: ConcernRow) -> str:
    return f"- {concern['text']} [{concern['event']}]"
