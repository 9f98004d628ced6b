"""Keeps a forgotten statement from being learned again, by digests of its prompts and of what it was for or against."""

from collections.abc import Iterator

from hardwon.capture.project_queries import ProjectQueries
from hardwon.claims.claim import Claim
from hardwon.claims.stance import stance_of
from hardwon.core.model import MEMORY_KINDS, digest
from hardwon.memories.rows import MemoryRow
from hardwon.memories.standing_queries import StandingQueries
from hardwon.store import Store
from hardwon.store.tombstones import TombstoneQueries

_MIN_TERMS = 3  # in a shorter statement, every word matters


def mark(store: Store, memory: MemoryRow, now: float) -> None:
    """Call it before the memory goes, because its evidence goes with it."""
    quotes = [quote for quote in StandingQueries(store).evidence(memory["id"]) if quote["event"]]
    if quotes and memory["kind"] in MEMORY_KINDS:
        whole, parts = _gist(memory["project"], memory["text"])
        keys = [_wording(memory["project"], memory["text"]), f"g{whole}", *(f"p{part}" for part in parts)]
        TombstoneQueries(store).add([*keys, *(_of_event(quote["event"]) for quote in quotes)], now)


def is_forgotten(store: Store, project: str, claim: Claim) -> bool:
    """A model can word the same thing in any way, so nothing more is taken from a prompt that it came from."""
    ids = [project, *ProjectQueries(store).earlier_ids(project), ""]  # a tombstone has the id that it had then
    texts = {claim.text, *(quote.words for quote in claim.quotes)}
    keys = [key for id in ids for text in texts for key in _keys(id, text)]
    return bool(TombstoneQueries(store).among([*keys, *(_of_event(quote.event["id"]) for quote in claim.quotes)]))


def _of_event(id: str) -> str:
    return "w" + digest("claims", id)


def _wording(project: str, text: str) -> str:
    return "w" + digest(project, " ".join(text.casefold().split()))


def _keys(project: str, text: str) -> Iterator[str]:
    yield _wording(project, text)
    if stance_of(text).terms:
        whole, parts = _gist(project, text)
        yield from (f"g{whole}", f"p{whole}", *(f"g{part}" for part in parts))  # the same, a word fewer, a word more


def _gist(project: str, text: str) -> tuple[str, list[str]]:
    """A digest of its terms, and one for each way to leave an ordinary word out."""
    stance = stance_of(text)
    terms, side = (stance.wanted, "for") if stance.wanted else (stance.unwanted, "against")
    spare = terms - stance.names if len(terms) >= _MIN_TERMS else ()
    whole, *parts = (digest(project, side, str(sorted(some))) for some in (terms, *(terms - {one} for one in spare)))
    return whole, parts
