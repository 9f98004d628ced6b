"""Keeps a forgotten statement from being learned again in other words, by digests of what it was for or against."""

from collections.abc import Sequence
from typing import TypeVar

from hardwon.capture.project_queries import ProjectQueries
from hardwon.claims.making import wording
from hardwon.claims.queries import BareClaimRow, ClaimQueries
from hardwon.claims.stance import stance_of
from hardwon.core.model import digest
from hardwon.memories.rows import MemoryRow
from hardwon.store import Store
from hardwon.store.tombstones import TombstoneQueries

_MIN_TERMS = 3  # in a shorter statement, every word matters


def mark(store: Store, memory: MemoryRow, now: float) -> None:
    """Call it before the memory goes, because its claims go with it."""
    project = memory["project"]
    for text in {claim["text"] for claim in ClaimQueries(store).of_project(project) if claim["memory"] == memory["id"]}:
        whole, parts = _gist(project, text)
        TombstoneQueries(store).add([f"g{whole}", *(f"p{part}" for part in parts)], now)


_Claim = TypeVar("_Claim", bound=BareClaimRow)


def unforgotten(store: Store, project: str, claims: Sequence[_Claim]) -> list[_Claim]:
    ids = [project, *ProjectQueries(store).earlier_ids(project)]  # a tombstone was made from the id that it had then
    keys = [[key for id in ids for key in _keys(id, claim)] for claim in claims]
    forgotten = TombstoneQueries(store).among([key for some in keys for key in some])
    return [claim for claim, some in zip(claims, keys, strict=True) if forgotten.isdisjoint(some)]


def _keys(project: str, claim: BareClaimRow) -> list[str]:
    own = [claim["id"], claim["wording"], wording(project, claim["text"])]
    if claim.get("memory"):  # it has been told apart from the forgotten one, and the user let it be
        return own
    whole, parts = _gist(project, claim["text"])
    return [*own, f"g{whole}", f"p{whole}", *(f"g{part}" for part in parts)]  # the same, a word fewer, a word more


def _gist(project: str, text: str) -> tuple[str, list[str]]:
    """A digest of its terms, and one for each way to leave an ordinary word out."""
    stance = stance_of(text)
    terms, side = (stance.wanted, "for") if stance.wanted else (stance.unwanted, "against")
    spare = terms - stance.names if len(terms) >= _MIN_TERMS else ()
    whole, *parts = (digest(project, side, str(sorted(some))) for some in (terms, *(terms - {one} for one in spare)))
    return whole, parts
