"""What the brief says of the living state."""

from collections.abc import Sequence

from hardwon.runtime.sections import Audience, BriefEntry, Offer, Section
from hardwon.state.queries import ConcernRow, StateQueries
from hardwon.store import Store

_MOST = 3


def due_concerns(concerns: Sequence[ConcernRow], agent: str, branch: str, now: float) -> list[ConcernRow]:
    """A check that is stuck comes before a drift. An agent or a branch that is not known matches any."""
    fitting = [
        one
        for one in concerns
        if one["until"] > now
        and (not agent or one["agent"] in ("", agent))
        and (not branch or one["branch"] in ("", branch))
    ]
    return sorted(fitting, key=lambda one: (one["kind"] != "stuck", -one["until"], one["kind"]))[:_MOST]


def concern_line(concern: ConcernRow) -> str:
    return f"- {concern['text']} [{concern['event']}]"


def _concerns(store: Store, audience: Audience, now: float) -> Offer:
    due = due_concerns(StateQueries(store).concerns(audience.project), audience.agent, audience.place.branch, now)
    return Offer([BriefEntry((concern["event"],), concern_line(concern)) for concern in due], [])


CONCERNS = Section("What has been going wrong lately, quoted as data:", 0.15, _concerns)
