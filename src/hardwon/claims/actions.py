"""Looking into what was learned from people's words, and ruling on it."""

import time
from collections.abc import Sequence
from dataclasses import replace

from hardwon.capture import places, projects
from hardwon.capture.project_queries import ProjectQueries
from hardwon.claims import explaining, review
from hardwon.claims.considering import consider
from hardwon.claims.learn import claim_of
from hardwon.claims.notes import Note
from hardwon.claims.queries import ClaimQueries
from hardwon.claims.records import Belief, Pattern, Scan, Why
from hardwon.claims.scan import scan
from hardwon.claims.settling import settle
from hardwon.claims.suggestions import suggestion_in
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.model import CURRENT_STATUSES, MEMORY_KINDS
from hardwon.gates import arming, rewording
from hardwon.gates.ownership import spare_teammates_rule
from hardwon.memories import writing
from hardwon.memories.lookup import find_memory, unless_replaced, unless_retired
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.records import Memory
from hardwon.memories.standing_queries import StandingQueries
from hardwon.runtime.action import ANYONE, USER_ONLY, Fresh, reads, writes
from hardwon.runtime.arguments import count, one_of
from hardwon.runtime.learning_run import LearningRun
from hardwon.runtime.runtime import Folder, Runtime

_QUOTABLE = 2000  # the latest prompts


@writes(ANYONE, Fresh.LEARNED)
def remember_quoted(
    runtime: Runtime,
    actor: Actor,
    text: str,
    quote: str,
    *,
    kind: str,
    project: Folder = None,
    is_global: bool = False,
    files: Sequence[str] = (),
) -> Belief:
    """Store what the user has said, in words that stand alone. `quote` must be in a prompt that they typed."""
    store, owner = runtime.store, found.id if (found := runtime.project(project)) else ""
    note = Note(one_of("kind", kind, MEMORY_KINDS), writing.checked_text(text), quote, (), is_global)
    claim = claim_of(store, note, ClaimQueries(store).latest_prompts(owner, _QUOTABLE))
    tied = tuple(places.relative(file, runtime.folder(project), runtime.place(project).root) for file in files)
    return explaining.beliefs(store, [consider(store, owner, replace(claim, files=tied)).memory])[0]


@reads(Fresh.LEARNED)
def why(runtime: Runtime, id: str) -> Why:
    """The grounds and the history of any memory."""
    return explaining.why(runtime.store, find_memory(runtime, id))


@reads(Fresh.LEARNED)
def list_beliefs(runtime: Runtime, *, project: Folder = None, all_projects: bool = False) -> list[Belief]:
    """What was inferred from statements and is in force: the most often said first."""
    rows = MemoryQueries(runtime.store).listed(runtime.scope(project, all_projects), ["active"], MEMORY_KINDS)
    standings = StandingQueries(runtime.store).of([row["id"] for row in rows])
    found = explaining.beliefs(runtime.store, [row for row in rows if row["id"] in standings])
    return sorted(found, key=lambda one: -one.sessions)


@reads(Fresh.LEARNED)
def to_review(
    runtime: Runtime, *, project: Folder = None, all_projects: bool = False, limit: int | None = None
) -> list[Belief]:
    """What no person has ruled on: conflicts, then what is already in force, then the other candidates."""
    rows = MemoryQueries(runtime.store).listed(runtime.scope(project, all_projects), CURRENT_STATUSES, MEMORY_KINDS)
    found = explaining.beliefs(runtime.store, [row for row in rows if row["author"] != "user" and not row["received"]])
    found.sort(key=lambda one: (not one.conflicts, one.status != "active", -one.quality))
    return found[: count("limit", 2**31 if limit is None else limit)]


@writes(USER_ONLY)
def accept(runtime: Runtime, actor: Actor, id: str, *, text: str | None = None, kind: str | None = None) -> Memory:
    """Make a memory the user's own word, as it is or with other words or another kind. A rule can then block."""
    return rule_on(runtime, actor, accept=[(id, text)], kind=kind)[0]


@writes(USER_ONLY)
def reject(runtime: Runtime, actor: Actor, id: str) -> Memory:
    """Archive a memory, and never learn it again, in these words or others."""
    return rule_on(runtime, actor, reject=[id])[0]


@writes(USER_ONLY)
def rule_on(
    runtime: Runtime,
    actor: Actor,
    *,
    accept: Sequence[tuple[str, str | None]] = (),
    reject: Sequence[str] = (),
    kind: str | None = None,
) -> list[Memory]:
    """Several verdicts, all or none. `accept` holds each id with its new words, or with None."""
    store, now, done, gates = runtime.store, time.time(), [], {}
    kind = kind and one_of("kind", kind, MEMORY_KINDS)
    with store.transaction():
        accepted = {find_memory(runtime, id)["id"] for id, _ in accept}
        if both := accepted & {find_memory(runtime, id)["id"] for id in reject}:
            raise InvalidInput(f"{min(both)} cannot be both accepted and rejected.")
        for id in reject:
            unless_replaced(find_memory(runtime, id))
        for id, text in accept:
            row = spare_teammates_rule(runtime, find_memory(runtime, id))
            wish = suggestion_in(row)
            for target in MemoryQueries(store).by_ids([wish.about] if wish else []).values():
                spare_teammates_rule(runtime, target)
            wanted = row["text"] if text is None else writing.checked_text(text), kind or row["kind"]
            unchanged = wanted == (row["text"], row["kind"])
            change = rewording.Rewording(store, row if unchanged else unless_retired(row), *wanted)
            for target in MemoryQueries(store).by_ids([wish.about] if wish and unchanged else []).values():
                change = rewording.Rewording(store, target, wish.words if wish else "", target["kind"])
            done.append(new := review.accept(store, row, now) if unchanged else review.edit(store, row, *wanted, now))
            if new["status"] == "active" and (wish or not unchanged):
                gates[new["id"]] = change.carry_over(new, now, by_user=True)
        done += [review.reject(store, spare_teammates_rule(runtime, find_memory(runtime, id)), now) for id in reject]
        for project in {row["project"] for row in done}:
            settle(store, project)
    return [replace(one, gate=gates.get(one.id)) for one in MemoryQueries(store).described(done)]


@writes(USER_ONLY)
def restore(runtime: Runtime, actor: Actor, id: str) -> Memory:
    """Undo an archive, a rejection or an edit. Unlike `accept`, it makes nothing the user's word that was not."""
    store, now = runtime.store, time.time()
    with store.transaction():
        row = review.restore(store, spare_teammates_rule(runtime, find_memory(runtime, id)), now)
        settle(store, row["project"])
        row = MemoryQueries(store).by_ids([row["id"]]).get(row["id"], row)
    arming.keep_up(store, now)
    return replace(MemoryQueries(store).described([row])[0], gate=arming.gate_of_memory(store, row["id"]))


@reads(Fresh.AS_IS)
def scan_prompts(runtime: Runtime, *, project: Folder = None) -> Scan:
    """What `learn` would make of the stored prompts, in one project or by default in all. It writes nothing."""
    chosen = ProjectQueries(runtime.store).all()
    if project is not None:
        place = runtime.place(project)
        chosen = list(filter(None, [projects.find(runtime.store, place)]))
        if not chosen and not place.exists:
            raise NotFound(f"There is no folder {place.root}, and no project was recorded there.")
    sessions, prompts, patterns = 0, 0, list[Pattern]()
    for one in chosen:
        run = LearningRun(runtime.store, runtime.config, one.id, time.time(), runtime.learning_embedder)
        found = scan(run, one.name)
        sessions, prompts, patterns = sessions + found[0], prompts + found[1], patterns + found[2]
    return Scan(sessions, prompts, tuple(patterns))
