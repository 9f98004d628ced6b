"""Takes back what a session has taught its project."""

from collections.abc import Sequence

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.row_types import SessionRow
from hardwon.capture.session_queries import SessionQueries
from hardwon.claims.queries import ClaimQueries
from hardwon.memories.rows import EvidenceRow
from hardwon.memories.writing import withdraw
from hardwon.store import Store


def unlearn(store: Store, session: SessionRow) -> None:
    """Before a session moves to another project: what it taught this one goes, to be learned again there."""
    undone = FindingQueries(store).undo(EventQueries(store).of_session(session["id"]))
    withdraw(store, [row["id"] for row in undone if not row["retired"]])
    if quotes := ClaimQueries(store).evidence_in_session(session["id"]):
        take_back(store, quotes)
        ClaimQueries(store).read_again(session["id"])
    SessionQueries(store).unsettle(session["project"])


def take_back(store: Store, quotes: Sequence[EvidenceRow]) -> None:
    """A memory goes with its last quote."""
    if quotes:
        with store.transaction():
            withdraw(store, [quote["memory"] for quote in quotes if not ClaimQueries(store).drop_quote(quote)])
