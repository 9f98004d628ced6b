"""Takes back what a session has taught its project."""

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.row_types import SessionRow
from hardwon.capture.session_queries import SessionQueries
from hardwon.claims.queries import ClaimQueries
from hardwon.memories.writing import withdraw
from hardwon.store import Store


def unlearn(store: Store, session: SessionRow) -> None:
    """Before a session moves to another project: what it taught this one goes, to be learned again there."""
    undone = FindingQueries(store).undo(EventQueries(store).of_session(session["id"]))
    drawn = [row["id"] for row in undone if not row["retired"]]
    withdraw(store, drawn + ClaimQueries(store).unlink(session["id"]))
    SessionQueries(store).unsettle(session["project"])
