"""Reflecting with a model: the user's own agent, through onboarding and batches, or a configured one."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from hardwon.capture import places, projects
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import SessionRow
from hardwon.capture.session_queries import SessionQueries
from hardwon.core import config
from hardwon.core.actor import Actor
from hardwon.core.config import Config
from hardwon.core.errors import InvalidInput, NotFound, ProviderError
from hardwon.core.home import Home
from hardwon.core.model import CURRENT_STATUSES, MEMORY_KINDS, Place
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow
from hardwon.reflection import batches, digest, guide, recording, sampling
from hardwon.reflection.exclusion import is_excluded
from hardwon.reflection.queries import ReflectionQueries, UnreadSessionRow
from hardwon.reflection.records import Batch, MarkedDone, Offer, Onboarding, Reading, Reflected, Sampled
from hardwon.runtime.action import ANYONE, USER_ONLY, Fresh, reads, writes
from hardwon.runtime.arguments import count
from hardwon.runtime.runtime import Folder, Runtime

_PAGE_BYTES, _KNOWN_BYTES = 5500, 2000  # with the rest of a page, under the 10 KB of output that Codex shows whole
_PAGES = 8
_LIKELY_ANSWER = 2000  # tokens
_WEIGHED = 300  # the latest unread sessions


@reads(Fresh.AS_IS)
def quickstart(runtime: Runtime) -> str:
    """Instructions that an agent can follow by itself."""
    return guide.QUICKSTART


@reads(Fresh.LEARNED)
def onboard_status(runtime: Runtime, *, project: Folder = None) -> Onboarding:
    scope, unread, known = _reading_list(runtime, project)
    readers, signs = ReflectionQueries(runtime.store).readers(scope), _signs(runtime, unread)
    return Onboarding(
        readers.get("agent", 0),
        readers.get("llm", 0),
        len(unread),
        sampling.kinds(known),
        sampling.thin_kinds(known),
        sampling.thin_areas(known, signs.values()),
    )


@reads(Fresh.LEARNED)
def onboard_sample(
    runtime: Runtime, *, project: Folder = None, fill_gaps: bool = False, limit: int = 5
) -> list[Sampled]:
    """Unread sessions that have ended: struggles that were won, then the latest; or those that fill gaps."""
    _, unread, known = _reading_list(runtime, project)
    limit = count("limit", limit)
    signs = _signs(runtime, unread if fill_gaps else unread[:limit])
    chosen = sampling.best(signs, known, limit) if fill_gaps else dict.fromkeys(signs, ())
    rows = {row["id"]: row for row in unread}
    sessions = SessionQueries(runtime.store).described([rows[id] for id in chosen], time.time())
    return [Sampled(one, *signs[id][:3], chosen[id]) for one, id in zip(sessions, chosen, strict=True)]


@reads(Fresh.LEARNED)
def onboard_read(runtime: Runtime, session: str, *, page: int = 1, template: bool = False) -> Reading:
    """One page of a session's digest. Of a session that has grown since it was read, the new part."""
    store, row = runtime.store, _readable(runtime, session)
    events = EventQueries(store).of_session(row["id"])
    found = digest.lines(events, ReflectionQueries(store).read_through(row["id"])) or digest.lines(events)
    kept = digest.fitted(found, _PAGE_BYTES * _PAGES * 8 // 10)
    pages = digest.paged(kept, _PAGE_BYTES)
    if not 1 <= page <= len(pages):
        raise InvalidInput(f"There is no page {page}: this session's digest has {len(pages)}.")
    known = guide.playbook(store, row["project"], _KNOWN_BYTES) if page == 1 else None
    return Reading(
        SessionQueries(store).described([row], time.time())[0],
        page,
        len(pages),
        len(found) - len(kept),
        guide.material(known, [line.text for line in pages[page - 1]]),
        guide.TASK if template else None,
        guide.template(row["native_id"]) if template else None,
    )


@writes(ANYONE, Fresh.LEARNED)
def onboard_mark_done(runtime: Runtime, actor: Actor, session: str) -> MarkedDone:
    """Neither `onboard_sample` nor the configured model takes it again, unless it grows."""
    store, row = runtime.store, _readable(runtime, session)
    through = max((event["seq"] for event in EventQueries(store).of_session(row["id"])), default=0)
    ReflectionQueries(store).mark_read(row, through, "agent")
    return MarkedDone(row["native_id"], len(_unread(runtime, row["project"])))


@writes(ANYONE, Fresh.LEARNED)
def remember_batch(
    runtime: Runtime, actor: Actor, batch: str | bytes | Iterable[Mapping[str, Any]], *, project: Folder = None
) -> Batch:
    """An agent's memories: a JSON array or JSON Lines, or the entries themselves. Raises if all are bad."""
    entries = (
        batches.in_batch(batch) if isinstance(batch, str | bytes) else [batches.BatchEntry(entry) for entry in batch]
    )
    if not (found := _included_project(runtime, project)):
        with runtime.store.transaction():
            found = projects.ensure(runtime.store, runtime.place(project)).id
    done = recording.from_agent(runtime.store, found, entries, time.time())
    if done.rejected and not done.stored:
        raise InvalidInput("\n".join(["Nothing was stored.", *map(str, done.rejected)]))
    return done


@writes(ANYONE, Fresh.LEARNED)
def reflect(
    runtime: Runtime,
    actor: Actor,
    *,
    project: Folder = None,
    all_projects: bool = False,
    limit: int | None = None,
    retry: bool = False,
    dry_run: bool = False,
) -> Reflected:
    """Have the model read the unread prompts now, in at most `limit` calls. `retry` skips a failure's wait."""
    scope = None if all_projects else _included_project(runtime, project)
    most = count("limit", limit if limit is not None else 1 if dry_run else 2**31)
    return ask_model(runtime, scope, most, retry=retry, dry_run=dry_run)


def ask_model(
    runtime: Runtime,
    scope: str | None = None,
    limit: int = 2**31,
    *,
    unasked: bool = False,
    retry: bool = False,
    dry_run: bool = False,
) -> Reflected:
    """`reflect`, for callers that have brought the store up to date themselves."""
    from hardwon.providers.llm import installed_agents
    from hardwon.reflection.runner import Runner

    settings = _following_the_file(runtime)
    if dry_run and runtime.config.llm == "off" and (agents := installed_agents()):  # to see it before agreeing
        return Runner(runtime.store, lambda: replace(settings(), llm=agents[0])).preview(scope, limit)
    runner = Runner(runtime.store, settings)
    done = runner.preview(scope, limit) if dry_run else runner.run(scope, limit, unasked=unasked, retry=retry)
    if done.stored:
        runtime.publish()
    return done


@reads()
def offer_to_reflect(runtime: Runtime) -> Offer | None:
    """None when a model is chosen already, no agent is installed, or there is nothing to read."""
    from hardwon.providers.llm import installed_agents
    from hardwon.reflection.asking import likely_tokens
    from hardwon.reflection.runner import Runner

    used = SessionQueries(runtime.store).count_by_agent(None)
    if runtime.config.llm != "off" or not (found := sorted(installed_agents(), key=lambda name: -used.get(name, 0))):
        return None
    asked = Runner(runtime.store, lambda: replace(runtime.config, llm=found[0])).preview(None, 2**31).questions
    tokens = sum(likely_tokens(one.instructions, one.material) + _LIKELY_ANSWER for one in asked)
    sessions = sum(one.sessions for one in asked)
    return Offer(tuple(found), sessions, len(asked), tokens, runtime.config.llm_daily_tokens) if asked else None


@writes(USER_ONLY, Fresh.AS_IS)
def answer_offer(runtime: Runtime, actor: Actor, agent: str | None) -> None:
    """With None, `setup` does not ask again."""
    Home(runtime.config.home).reflection_offered.set()
    if agent:
        config.save(runtime.config, "llm", agent)
        runtime.config = replace(runtime.config, llm=agent)


def reflect_if_set(runtime: Runtime) -> Reflected | None:
    """A model that cannot be used must not stop the rest of `learn`."""
    try:
        return ask_model(runtime) if runtime.config.llm != "off" else None
    except ProviderError as error:
        return Reflected(budget=runtime.config.llm_daily_tokens, paused=str(error))


def _following_the_file(runtime: Runtime) -> Callable[[], Config]:
    """A run can take many minutes, in which the user may exclude a project or turn the model off."""
    first = config.load(runtime.config.home)

    def settings() -> Config:
        saved = config.load(runtime.config.home)
        base = runtime.config if saved == first else saved
        return replace(base, exclude=(*saved.exclude, *runtime.config.exclude))

    return settings


def _included_project(runtime: Runtime, folder: Folder) -> str:
    found = runtime.project(folder)
    place = Place(found.root, remote=found.remote) if found else runtime.place(folder)
    if any(places.is_excluded(one, "", runtime.config.exclude) for one in (place, runtime.place(folder))):
        raise InvalidInput(f"{place.root} is excluded. `hardwon exclude --remove` includes it again.")
    return found.id if found else ""


def _reading_list(runtime: Runtime, folder: Folder) -> tuple[str, list[UnreadSessionRow], list[MemoryRow]]:
    scope = _included_project(runtime, folder)
    return scope, _unread(runtime, scope), MemoryQueries(runtime.store).listed(scope, CURRENT_STATUSES, MEMORY_KINDS)


def _unread(runtime: Runtime, scope: str) -> list[UnreadSessionRow]:
    rows = ReflectionQueries(runtime.store).unread(scope, time.time())
    return [row for row in rows if not is_excluded(runtime.store, runtime.config, row)]


def _signs(runtime: Runtime, sessions: list[UnreadSessionRow]) -> dict[str, sampling.Signs]:
    return {
        row["id"]: sampling.signs(
            [e for e in EventQueries(runtime.store).of_session(row["id"]) if e["seq"] > row["through"]]
        )
        for row in sessions[:_WEIGHED]
    }


def _readable(runtime: Runtime, session: str) -> SessionRow:
    row = recording.session_named(runtime.store, session)
    if is_excluded(runtime.store, runtime.config, row):
        raise NotFound(f"Session {row['native_id']} belongs to an excluded project, so no model may read it.")
    return row
