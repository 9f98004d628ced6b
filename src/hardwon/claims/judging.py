"""Decides what a project's claims amount to. It writes nothing, and the same claims always give the same answer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from hardwon.claims.groups import ClaimGroup, Neighbours, compare, gather
from hardwon.claims.precedents import Precedent
from hardwon.claims.queries import ClaimRow
from hardwon.claims.relations import Relation
from hardwon.core.model import CURRENT_STATUSES, digest
from hardwon.memories.standing_queries import StandingMemoryRow

CONFIRMATIONS = 3  # distinct sessions
THRESHOLD = 0.65
_PRECEDENT = 0.25  # a call weighs this much of a statement
_MAX_PRECEDENTS = 4  # on the side of a rule: what often worked is not thereby wanted


@dataclass(eq=False)
class Finding:
    """A thread, and what is to become of it."""

    thread: ClaimGroup
    id: str  # of its memory
    home: StandingMemoryRow | None = None  # the memory that already says this, and that learning may not change
    status: str = "candidate"
    reason: str = ""
    support: float = 0.0
    is_promoted: bool = False
    is_correction: bool = False  # it replaces something that was in force
    superseded_by: str = ""
    conflicts: list[str] = field(default_factory=list)  # memories that stand in its way, for a person to settle
    replaces: list[StandingMemoryRow] = field(default_factory=list)  # agents' notes that it repeats or overrules
    objections: list[ClaimRow] = field(default_factory=list)  # claims to the contrary
    precedents: list[Precedent] = field(default_factory=list)

    @property
    def text(self) -> str:
        best = self.thread.best
        # Nobody made a habit a rule, so it must not read as one.
        return f'Often asks: "{best["text"]}"' if best["source"] == "habit" else best["text"]


def is_ours(memory: StandingMemoryRow) -> bool:
    """Whether learning made it, and nobody has accepted, retired or replaced it since."""
    return memory["author"] != "user" and memory["status"] == memory["given_status"]


class _EmbeddedRow(StandingMemoryRow):
    model: str
    vector: bytes


def judge(
    claims: Sequence[ClaimRow], memories: Sequence[StandingMemoryRow], check: Callable[[str], list[Precedent]]
) -> list[Finding]:
    """`memories` are the project's and the global ones, in any status. `check` finds a rule's precedents."""
    fixed = {
        row["id"]: row
        for row in memories
        if row["author"] == "user" or row["status"] == "archived" or (row["given_status"] and not is_ours(row))
        if row["author"] != "agent" or row["is_rejected"] or row["given_status"]  # its own note binds nobody
    }
    nearby = Neighbours(_with_vectors(list(fixed.values()), claims))
    free = {row["id"] for row in memories if is_ours(row)}
    housed, findings = [], []
    for thread in gather(claims):
        if home := _home(thread, fixed, nearby):
            earlier, later = _split_at_return(thread, home, fixed)
            housed += [Finding(ClaimGroup(earlier), home["id"], home, home["status"])] if earlier else []
            thread = ClaimGroup(later)
        if thread.claims and thread.is_visible:
            findings.append(Finding(thread, _identity(thread, free)))
    _oppose(findings)
    notes = Neighbours(
        row for row in memories if row["author"] == "agent" and row["status"] == "active" and not row["given_status"]
    )
    for finding in findings:
        _defer_to_user(finding, nearby)
        _weigh(finding, check)
        if finding.status == "active" and finding.thread.is_typed:
            finding.replaces = _outdated_notes(finding, notes)
    # Leave matters only where something forbade it.
    kept = [one for one in findings if not one.thread.is_leave or one.conflicts or one.objections]
    return [*housed, *kept]


def _with_vectors(memories: list[StandingMemoryRow], claims: Sequence[ClaimRow]) -> Iterator[StandingMemoryRow]:
    """A memory that came from a claim is compared by that claim's vector."""
    by_text = {claim["text"]: claim for claim in claims}
    for row in memories:
        claim = by_text.get(row["text"])
        yield _EmbeddedRow(**row, model=claim["model"], vector=claim["vector"]) if claim else row


def _identity(thread: ClaimGroup, free: set[str]) -> str:
    """A memory keeps its id when older logs bring an earlier claim, because feedback and gates refer to it."""
    id = next((claim["memory"] for claim in thread.claims if claim["memory"] in free), None)
    free.discard(id)
    return id or "m" + digest("said", thread.claims[0]["id"], size=6)


def _home(
    thread: ClaimGroup, fixed: dict[str, StandingMemoryRow], nearby: Neighbours[StandingMemoryRow]
) -> StandingMemoryRow | None:
    homes = [fixed[claim["memory"]] for claim in thread.claims if claim["memory"] in fixed]
    for claim in {claim["wording"]: claim for claim in thread.claims}.values():
        for memory, found in nearby.related(claim):
            is_refusal = memory["status"] == "archived" and not memory["tidied_at"]
            refused = is_refusal and not (thread.is_plain and claim["memory"])
            if found is Relation.SAME or (found is Relation.AKIN and refused):
                homes.append(memory)
    return min(homes, key=lambda row: (row["status"] not in CURRENT_STATUSES, not row["project"]), default=None)


def _split_at_return(
    thread: ClaimGroup, home: StandingMemoryRow, fixed: dict[str, StandingMemoryRow]
) -> tuple[list[ClaimRow], list[ClaimRow]]:
    """Said again after a person replaced it with its opposite, or after it was tidied away as idle, it is news."""
    successor = fixed.get(home["superseded_by"])
    is_reversed = successor and compare(home, successor) in (Relation.CONTRARY, Relation.UNCLEAR)
    if not (until := home["updated_at"] if is_reversed else home["tidied_at"]):
        return thread.claims, []
    earlier = [claim for claim in thread.claims if claim["at"] <= until]
    return earlier, thread.claims[len(earlier) :]


def _oppose(findings: list[Finding]) -> None:
    by_claim = {finding.thread.best["id"]: finding for finding in findings}
    earlier = Neighbours[ClaimRow]()
    for new in sorted(findings, key=lambda finding: finding.thread.last):
        for claim, found in earlier.related(new.thread.best):
            old = by_claim[claim["id"]]
            # What is said in one breath is meant to hold together: "use pnpm. Use npm for publishing."
            together = {one["event"] for one in old.thread.claims} & {one["event"] for one in new.thread.claims}
            if found not in (Relation.CONTRARY, Relation.UNCLEAR) or (together and found is Relation.UNCLEAR):
                continue
            if found is Relation.CONTRARY:
                new.objections += old.thread.claims
            if old.superseded_by:
                continue
            old.objections += new.thread.claims
            if found is Relation.CONTRARY and _outranks(new.thread, old.thread):
                old.superseded_by = new.id
                new.is_correction |= _is_contender(old.thread) or old.is_correction
            elif _is_contender(old.thread) or old.is_correction or not new.thread.is_plain:
                new.conflicts.append(old.id)
        earlier.add(new.thread.best)
    gone = {finding.id for finding in findings if finding.superseded_by}
    for finding in findings:
        finding.conflicts = [id for id in finding.conflicts if id not in gone]


def _is_contender(thread: ClaimGroup) -> bool:
    return thread.is_plain or len(thread.sessions) >= CONFIRMATIONS


def _outranks(new: ClaimGroup, old: ClaimGroup) -> bool:
    return new.is_plain or new.corrects or not (_is_contender(old) or old.corrects or old.is_typed > new.is_typed)


def _defer_to_user(finding: Finding, nearby: Neighbours[StandingMemoryRow]) -> None:
    for memory, found in nearby.related(finding.thread.best):
        if memory["status"] != "active" or found not in (Relation.CONTRARY, Relation.UNCLEAR):
            continue
        # A project may be an exception to a global memory, so that is for the user to say.
        is_later = memory["project"] and memory["updated_at"] >= finding.thread.last[0]
        if is_later and compare(memory, finding.thread.best) is Relation.CONTRARY:
            finding.superseded_by = finding.superseded_by or memory["id"]
        else:
            finding.conflicts.append(memory["id"])


def _weigh(finding: Finding, check: Callable[[str], list[Precedent]]) -> None:
    thread = finding.thread
    sessions, is_rule = len(thread.sessions), thread.best["kind"] == "rule"
    if is_rule and sessions >= CONFIRMATIONS and not thread.is_plain:
        finding.precedents = check(thread.best["text"])
    agreeing = sum(precedent.supports for precedent in finding.precedents)
    backing = sum(thread.sessions.values()) + _PRECEDENT * min(agreeing, _MAX_PRECEDENTS)
    doubt = len({claim["session"] for claim in finding.objections}) + _PRECEDENT * (len(finding.precedents) - agreeing)
    finding.support = round(backing / (backing + doubt + 1), 2)
    disputed = any(claim["at"] > thread.last[0] for claim in finding.objections)
    if finding.superseded_by:
        finding.status, finding.reason, finding.conflicts = "superseded", "a later statement contradicts it", []
    elif finding.conflicts:
        finding.reason = f"it may contradict {', '.join(finding.conflicts)}"
    elif thread.is_plain:
        finding.status, finding.reason = "active", "plainly stated as lasting"
        finding.is_promoted = sessions >= CONFIRMATIONS and finding.support >= THRESHOLD and not disputed
    elif finding.is_correction:
        finding.status, finding.reason = "active", "it corrects an earlier statement"
    elif sessions < CONFIRMATIONS:
        finding.reason = f"confirmed in {sessions} of the {CONFIRMATIONS} sessions needed"
    elif disputed:
        finding.reason = "a later statement may contradict it"
    elif is_rule and not agreeing:
        finding.reason = "no past session bears it out"
    elif finding.support < THRESHOLD:
        finding.reason = f"its support is {finding.support}, and {THRESHOLD} is needed"
    else:
        finding.status, finding.reason, finding.is_promoted = "active", f"confirmed in {sessions} sessions", True


def _outdated_notes(finding: Finding, notes: Neighbours[StandingMemoryRow]) -> list[StandingMemoryRow]:
    return [
        note
        for note, found in notes.related(finding.thread.best)
        if note["project"]
        and (found is Relation.SAME or (found is Relation.CONTRARY and note["updated_at"] < finding.thread.last[0]))
    ]
