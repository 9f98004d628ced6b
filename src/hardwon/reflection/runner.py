"""Puts each project's unread prompts to the configured model, in a few large requests."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice

from hardwon.capture.project_queries import ProjectQueries
from hardwon.core.config import Config
from hardwon.core.errors import ProviderError
from hardwon.core.files import locked
from hardwon.core.home import Home
from hardwon.providers.llm import Model, open_model
from hardwon.reflection import asking, batches, guide, history, recording
from hardwon.reflection.exclusion import is_excluded
from hardwon.reflection.history import Part
from hardwon.reflection.queries import ReflectionQueries, UnreadSessionRow
from hardwon.reflection.records import Question, Reflected
from hardwon.store import Store

_FEWEST_BYTES = 3000
_MOST_CHANGES = 50
_FEW_PROMPTS = 10
_PROJECT_WAIT = 7 * asking.DAY  # one request that no model can answer must not use up each day's cap
# Unasked, a project is read when it has this many new prompts, or when one has waited this long.
_ENOUGH_PROMPTS, _LONG_ENOUGH = 50, 3 * asking.DAY


class Runner:
    """`settings` is asked again before each call, so that an exclusion or `llm = "off"` holds at once."""

    def __init__(self, store: Store, settings: Callable[[], Config]) -> None:
        self._store, self._settings = store, settings
        self._config = settings()

    def preview(self, project: str | None, limit: int) -> Reflected:
        """What would be sent, with the playbook as it is now. Nothing is."""
        with closing(open_model(self._config)) as model:
            asked = (
                self._question(model, id, part)
                for id, sessions in self._unread(project).items()
                for part in self._parts(model, sessions)
                if part.entries
            )
            return self._result(project, Reflected(questions=tuple(islice(asked, limit))))

    def run(self, project: str | None, limit: int, *, unasked: bool = False, retry: bool = False) -> Reflected:
        """`limit` counts calls. The service's failures are part of the result."""
        store, done, lock = self._store, Reflected(), Home(self._config.home).reflection_lock
        with (
            closing(open_model(self._config)) as model,
            locked(lock, wait=not unasked) as ours,
            store.exclusive(f"reflecting {store.person}") as is_only_machine,
        ):
            failure, last = asking.last_failure(store, self._config), ReflectionQueries(store).last_call()
            retry = retry or bool(last and last["settings"] != asking.settings_mark(self._config))
            try:
                if failure and not retry and failure["retry_at"] > time.time():
                    raise asking.Paused(asking.failed(failure["error"], failure["retry_at"]))
                for id, sessions in self._unread(project).items() if ours and is_only_machine else ():
                    is_due = retry or all(row["retry_at"] <= time.time() for row in sessions)
                    is_due &= not unasked or _is_worth_it(sessions)
                    for part in self._parts(model, sessions) if is_due else ():
                        if done.calls >= limit or not self._may_send(part):
                            break
                        done = self._read(model, id, part, done)
            except asking.Paused as pause:
                done = replace(done, paused=str(pause))
        return self._result(project, done)

    def _unread(self, project: str | None) -> dict[str, list[UnreadSessionRow]]:
        """By project: the one worked on last comes first, and one whose request has failed comes last."""
        found = defaultdict[str, list[UnreadSessionRow]](list)
        for row in ReflectionQueries(self._store).unread(project, time.time()):
            if not is_excluded(self._store, self._config, row):
                found[row["project"]].append(row)

        def turn(id: str) -> tuple[int, float]:
            return max(row["tries"] for row in found[id]), -max(row["last_at"] for row in found[id])

        return {id: found[id] for id in sorted(found, key=turn) if project or not _is_throwaway(found[id])}

    def _may_send(self, part: Part) -> bool:
        latest = self._settings()
        is_same = asking.settings_mark(latest) == asking.settings_mark(self._config)
        self._config = latest if is_same else self._config
        return is_same and not any(is_excluded(self._store, latest, row) for row, _, _ in part.covered)

    def _result(self, project: str | None, done: Reflected) -> Reflected:
        waiting = sum(map(len, self._unread(project).values()))
        return replace(done, waiting=waiting, spent=asking.spent(self._store), budget=self._config.llm_daily_tokens)

    def _parts(self, model: Model, sessions: list[UnreadSessionRow]) -> Iterator[Part]:
        cap, fixed = self._config.llm_daily_tokens, len(guide.instructions().encode()) + guide.PLAYBOOK_BYTES
        if cap < (least := model.most_tokens() + fixed + _FEWEST_BYTES):
            raise ProviderError(f"llm_daily_tokens is {cap:,}, and one call needs {least:,}.")
        size = max(_FEWEST_BYTES, min(model.most_bytes, cap - model.most_tokens()) - fixed)
        return history.parts(self._store, sessions, size)

    def _question(self, model: Model, project: str, part: Part) -> Question:
        instructions, material = (
            guide.instructions(),
            guide.material(guide.playbook(self._store, project), part.lines()),
        )
        name = found.name if (found := ProjectQueries(self._store).get(project)) else ""
        most = model.most_tokens(instructions, material)
        return Question(
            part.covered[0][0]["native_id"], model.address, most, instructions, material, name, len(part.covered)
        )

    def _read(self, model: Model, project: str, part: Part, done: Reflected) -> Reflected:
        store, queries = self._store, ReflectionQueries(self._store)
        if part.entries:
            question = self._question(model, project, part)
            asking.require_room(store, self._config, question.most_tokens)
            first = part.covered[0][0]
            queries.count_try(first["id"], time.time() + asking.back_off(first["tries"] + 1, _PROJECT_WAIT))
            changes = asking.call(
                store, self._config, model, question.instructions, question.material, batches.in_answer
            )
            sent = {number: entry.event for number, entry in part.numbered().items()}
            batch = recording.from_llm(store, project, changes[:_MOST_CHANGES], sent)
            stored, rejected = done.stored + batch.stored, done.rejected + batch.rejected
            done = replace(done, calls=done.calls + 1, stored=stored, rejected=rejected)
        for session, through, is_whole in part.covered:
            queries.mark_read(session if is_whole else session | {"revision": 0}, through, "llm")
        return replace(done, sessions=done.sessions + sum(is_whole for _, _, is_whole in part.covered))


def _is_throwaway(sessions: list[UnreadSessionRow]) -> bool:
    """A few prompts in a folder that is gone are worth no call."""
    is_little = 0 < sum(row["prompts"] for row in sessions) < _FEW_PROMPTS
    return is_little and not any(os.path.isdir(row["root"]) for row in sessions)


def _is_worth_it(sessions: list[UnreadSessionRow]) -> bool:
    has_waited = min(row["last_at"] for row in sessions) < time.time() - _LONG_ENOUGH
    return has_waited or sum(row["prompts"] for row in sessions) >= _ENOUGH_PROMPTS
