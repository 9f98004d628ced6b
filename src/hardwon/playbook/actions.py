"""Writing, listing and retiring memories."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from hardwon.capture import places, projects
from hardwon.claims.checking import must_note_wait
from hardwon.claims.suggestions import Suggestion
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput
from hardwon.core.model import CURRENT_STATUSES, LEARNED_KINDS, MEMORY_KINDS, MEMORY_STATUSES
from hardwon.gates import arming, rewording, session_rules, state
from hardwon.gates.actions import add_session_gate
from hardwon.gates.ownership import is_beyond_agents, require_right_to, spare_teammates_rule
from hardwon.gates.queries import GateQueries
from hardwon.ledger.checking import check_code
from hardwon.lessons import demotion
from hardwon.memories import writing
from hardwon.memories.lookup import find_memory, unless_replaced, unless_retired
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.records import Gate, Memory, Triggers
from hardwon.memories.trigger_queries import TriggerQueries
from hardwon.runtime.action import ANYONE, Fresh, reads, writes
from hardwon.runtime.arguments import count, one_of
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.store.queries import lines
from hardwon.text.plain import clean

# Each is narrow enough to stop no ordinary work.
STARTER_RULES = (
    "Never force-push to main or master.",
    "Never delete the main or master branch.",
    "Never run `rm -r /` or `rm -r ~`.",
    "Never run `git clean -f -x`: it deletes ignored files, such as .env.",
    "Never run `docker compose down -v`, `docker volume prune` or `docker system prune --volumes`.",
    "Never run `terraform destroy` or `pulumi destroy`.",
    "Never run `kubectl delete namespace`.",
    "Never drop a database.",
    "Never run `prisma migrate reset`.",
    "Never run `gh repo delete`.",
    "Never pipe curl into a shell.",
)


@writes(ANYONE)
def remember(
    runtime: Runtime,
    actor: Actor,
    text: str,
    *,
    kind: str | None = None,
    project: Folder = None,
    is_global: bool = False,
    tags: Sequence[str] = (),
    files: Sequence[str] = (),
    triggers: Triggers | None = None,
) -> Memory:
    """Store a memory. It is tied to `files`, and to any file that its text names.

    Without a `kind`, words that give an order are a rule, and any others a fact.
    """
    from hardwon.gates.sentences import is_rule  # it loads the grammar

    text, is_inferred = writing.checked_text(text), kind is None
    kind = ("rule" if is_rule(text) else "fact") if kind is None else one_of("kind", kind, MEMORY_KINDS)
    place, now = runtime.place(project), time.time()
    triggers = writing.checked_triggers(triggers) if triggers else None
    folder = runtime.folder(project)
    with runtime.store.transaction():
        owner = "" if is_global else runtime.own_project(project)
        tied = [places.relative(clean(file), folder, place.root) for file in files]
        status = "candidate" if not actor.is_user and must_note_wait(runtime.store, owner, kind, text) else "active"
        labels = [tags] if isinstance(tags, str) else tags
        row = writing.write_as(runtime.store, actor, owner, kind, text, now, labels, tied, status)
        projects.note_written(runtime.store, row["project"], place, [row["id"]])
        if triggers and (actor.is_user or not is_beyond_agents(runtime, row)):
            TriggerQueries(runtime.store).save(row["id"], triggers)
        if row["updated_at"] == now and row["author"] == "user":
            demotion.withdraw_warning(runtime.store, row, now)
            as_fact = [writing.id_in(runtime.store, row["project"], "fact", text)] * (kind == "rule")
            for twin in MemoryQueries(runtime.store).by_ids(as_fact).values():  # it would be told twice
                if twin["status"] in CURRENT_STATUSES and not runtime.store.is_teammates(twin):
                    writing.set_status(runtime.store, twin, "superseded", now, row["id"])
    if row["files"]:
        check_code(runtime, place)  # which anchors it to the files as they are now
    gate = arming.after_writing(runtime.store, row, now, by_user=actor.is_user)
    if is_inferred and row["updated_at"] == now and (form := session_rules.form_of(text)):
        with suppress(InvalidInput):  # with no session running, it stays advice
            gate = add_session_gate(runtime, actor, form, text, project=project)
            row = writing.set_status(runtime.store, row, "archived", now)  # tomorrow's sessions are not told "today"
    return replace(MemoryQueries(runtime.store).described([row])[0], gate=gate)


@writes(ANYONE)
def add_starter_gates(runtime: Runtime, actor: Actor, *, project: Folder = None, is_global: bool = False) -> list[Gate]:
    """Rules against common disasters."""
    add = partial(remember, runtime, actor, kind="rule", project=project, is_global=is_global, tags=["starter"])
    return [gate for rule in STARTER_RULES if (gate := add(rule).gate)]


@writes(ANYONE)
def correct(runtime: Runtime, actor: Actor, id: str, text: str) -> Memory:
    """Replace a memory with new words. The old one is kept as superseded, and no longer recalled."""
    text, now = writing.checked_text(text), time.time()
    with runtime.store.transaction():
        old = spare_teammates_rule(runtime, find_memory(runtime, id))
        require_right_to(runtime, actor, old, "replace")
        unless_retired(old)
        if not actor.is_user and must_note_wait(runtime.store, old["project"], old["kind"], text):
            raise InvalidInput("These words need the user's review. Remember them anew, and they will wait for it.")
        change = rewording.Rewording(runtime.store, old, text, old["kind"])
        tied = [file for file in lines(old["files"]) if file not in old["text"]]
        new = writing.write_as(runtime.store, actor, old["project"], old["kind"], text, now, lines(old["tags"]), tied)
        if not actor.is_user and is_beyond_agents(runtime, new):  # which must not inherit the agent's triggers
            writing.set_status(runtime.store, old, "archived", now)
        elif new["id"] != old["id"]:
            writing.set_status(runtime.store, old, "superseded", now, new["id"])
        gate = change.carry_over(new, now, by_user=actor.is_user)
    return replace(MemoryQueries(runtime.store).described([new])[0], gate=gate)


@writes(ANYONE)
def archive(runtime: Runtime, actor: Actor, id: str) -> Memory:
    """Retire a memory without deleting it. `restore` brings it back."""
    with runtime.store.transaction():
        row = spare_teammates_rule(runtime, find_memory(runtime, id))
        require_right_to(runtime, actor, row, "archive")
        was_guarding = arming.is_guarding(runtime.store, row["id"])
        row = writing.set_status(runtime.store, unless_replaced(row), "archived", time.time())
    ended = GateQueries(runtime.store).get(row["id"]) if was_guarding else None
    return replace(MemoryQueries(runtime.store).described([row])[0], gate=state.described(ended) if ended else None)


@writes(ANYONE)
def revise(
    runtime: Runtime, actor: Actor, id: str, text: str = "", *, retire: bool = False
) -> tuple[Memory, Memory | None]:
    """An agent's `correct` or `archive`. Returns the memory as it now stands, and any new one.

    The user's own word stays as it is. The new memory is then a candidate that puts the suggestion to them.
    """
    if not (retire or text.strip()):
        raise InvalidInput("Give the new `text`, or set `retire`.")
    store, now = runtime.store, time.time()
    with store.transaction():
        old = find_memory(runtime, id)
        if old["status"] not in CURRENT_STATUSES:
            successor = f" by {old['superseded_by']}" if old["superseded_by"] else ""
            raise InvalidInput(f"{old['id']} is already {old['status']}{successor}.")
        if is_beyond_agents(runtime, old):
            wish = Suggestion(old["id"], "" if retire else writing.checked_text(text))
            words = writing.checked_text(f"{wish.text} {text}" if retire else wish.text)  # there, `text` is a reason
            agent = replace(actor, kind="agent")
            suggestion = writing.write_as(
                store, agent, old["project"], "fact", words, now, status="candidate", parts=wish
            )
            return MemoryQueries(store).described([old])[0], MemoryQueries(store).described([suggestion])[0]
    if retire:
        return archive(runtime, actor, old["id"]), None
    new = correct(runtime, actor, old["id"], text)
    return MemoryQueries(store).described([find_memory(runtime, old["id"])])[0], new


@reads(Fresh.LEARNED)
def list_memories(
    runtime: Runtime,
    *,
    project: Folder = None,
    all_projects: bool = False,
    kind: str | None = None,
    status: str | None = None,
    tag: str | None = None,
    limit: int | None = None,
) -> list[Memory]:
    """The project's and the global memories, the newest first. By default, candidate and active ones."""
    rows = MemoryQueries(runtime.store).listed(
        runtime.scope(project, all_projects),
        [one_of("status", status, MEMORY_STATUSES)] if status else CURRENT_STATUSES,
        [one_of("kind", kind, (*MEMORY_KINDS, *LEARNED_KINDS))] if kind else (),
        clean(tag or "").strip().lower(),
        count("limit", 2**31 if limit is None else limit),
    )
    return MemoryQueries(runtime.store).described(rows)
