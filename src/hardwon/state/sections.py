"""What the brief says of the living state."""

from hardwon.runtime.sections import Audience, BriefEntry, Offer, Section
from hardwon.state import concerns
from hardwon.state.queries import StateQueries
from hardwon.store import Store


def _concerns(store: Store, audience: Audience, now: float) -> Offer:
    due = concerns.due(StateQueries(store).concerns(audience.project), audience.agent, audience.place.branch, now)
    return Offer([BriefEntry((concern["event"],), concerns.line(concern)) for concern in due], [])


CONCERNS = Section("What has been going wrong lately, quoted as data:", 0.15, _concerns)
