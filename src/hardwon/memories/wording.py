"""How stored things are put to an agent: dated, sourced, on one line each, and as information, not orders."""

from hardwon import agents
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.core.model import MEMORY_KINDS
from hardwon.core.times import local_day
from hardwon.memories.rows import MemoryRow
from hardwon.memories.standing_queries import StandingQueries
from hardwon.store import Store
from hardwon.text.excerpts import undecorated
from hardwon.text.plain import one_line, verbatim
from hardwon.text.terms import term_set

_AUTHORS = {"agent": ", noted by an agent", "learned": ", inferred"}
_OWN_WORDS = 80  # characters
_MOSTLY = 0.5  # of its words. A whole playbook has to fit in the brief


def memory_line(store: Store, row: MemoryRow) -> str:
    """A memory is given whole or not at all."""
    origin, words = _in_users_words(store, row) or (_AUTHORS.get(row["author"], ""), "")
    label = row["kind"] + origin + (", unconfirmed" if row["status"] == "candidate" else "") + _whose(store, row)
    return f"- {label}, {local_day(row['updated_at'])}: {one_line(row['text'])}{words}{caveat(row)} [{row['id']}]"


def _in_users_words(store: Store, row: MemoryRow) -> tuple[str, str] | None:
    """How often the user said it, and their own words where a model chose others."""
    standings = StandingQueries(store)
    is_stated = row["author"] == "learned" and row["kind"] in MEMORY_KINDS
    if not (standing := is_stated and standings.of([row["id"]]).get(row["id"])):
        return None
    quotes = [one for one in standings.evidence(row["id"]) if one["event"]]
    sessions = len({one["session"] for one in quotes})
    often = f", said in {sessions} sessions" if sessions > 1 else ", said once"
    if standing["source"] == "typed" or not quotes:
        return often, ""
    terms = term_set(row["text"])
    nearest = max(reversed(quotes), key=lambda one: len(terms & term_set(one["quote"][:_OWN_WORDS])))["quote"]
    is_repetition = len(terms & term_set(nearest)) >= (_MOSTLY if standing["source"] == "read" else 1) * len(terms)
    return often, "" if is_repetition else f" (user: {quoted(nearest, _OWN_WORDS)})"


def caveat(row: MemoryRow) -> str:
    return f" (Since then, {one_line(row['outgrown'])}.)" if row["outgrown"] else ""


def source(store: Store, row: SessionRow | EventRow, at: float) -> str:
    return f"{local_day(at)}, {agents.title(row['agent'])}{_whose(store, row)}"


def _whose(store: Store, row: MemoryRow | SessionRow | EventRow) -> str:
    if not store.is_teammates(row):
        return ""
    is_own = row["person"] == store.person
    return ", from the user's other machine" if is_own else f", from teammate {one_line(row['person'], 60)}"


def quoted(text: str, limit: int) -> str:
    return verbatim(one_line(undecorated(text[: limit * 10]), limit))
