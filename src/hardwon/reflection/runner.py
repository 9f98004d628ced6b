"""Puts ended sessions to the configured model, one call each, the latest first."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice

from hardwon.capture.event_queries import EventQueries
from hardwon.core.config import Config
from hardwon.core.errors import InvalidInput, ProviderError
from hardwon.core.files import locked
from hardwon.core.home import Home
from hardwon.providers import http
from hardwon.providers.base import Embedder
from hardwon.providers.llm import Model, open_model
from hardwon.reflection import batches, digest, guide, recording
from hardwon.reflection import budget as model_budget
from hardwon.reflection.exclusion import is_excluded
from hardwon.reflection.queries import ReflectionQueries, UnreadSessionRow
from hardwon.reflection.records import Question, Reflected
from hardwon.runtime.learning_run import LearningRun
from hardwon.store import Store

_MOST_BYTES = 24_000  # of one session
_FEWEST_BYTES = 2_000
_SERVICE_WAIT = 6 * 3600
_SESSION_WAIT = 7 * model_budget.DAY  # one session that no model can answer must not use up each day's budget


class _Paused(Exception):
    """No more calls for now."""


class Runner:
    """`settings` is asked again before each call, so that an exclusion or `llm = "off"` holds at once."""

    def __init__(self, store: Store, settings: Callable[[], Config], embedder: Callable[[], Embedder]) -> None:
        self._store, self._settings, self._embedder = store, settings, embedder
        self._config = settings()

    def preview(self, project: str | None, limit: int) -> Reflected:
        """What would be sent. Nothing is."""
        with closing(open_model(self._config)) as model:
            asked = (self._question(model, session)[0] for session in self._waiting(project))
            return self._result(project, Reflected(questions=tuple(islice(filter(None, asked), limit))))

    def run(self, project: str | None, limit: int, *, wait: bool = True, retry: bool = False) -> Reflected:
        """The service's failures are part of the result. Without `wait`, it leaves the work to a process at it."""
        done, lock = Reflected(), Home(self._config.home).reflection_lock
        with closing(open_model(self._config)) as model, locked(lock, wait=wait) as ours:
            failure = model_budget.last_failure(self._store, self._config)
            last = ReflectionQueries(self._store).last_call()
            retry = retry or bool(last and last["settings"] != model_budget.settings_mark(self._config))
            try:
                if failure and not retry and failure["retry_at"] > time.time():
                    raise _Paused(model_budget.failed(failure["error"], failure["retry_at"]))
                for session in self._waiting(project) if ours else ():
                    if done.sessions >= limit:
                        break
                    if retry or session["retry_at"] <= time.time():
                        done = self._reflect(model, session, done)
            except _Paused as pause:
                done = replace(done, paused=str(pause))
        return self._result(project, done)

    def _waiting(self, project: str | None) -> Iterator[UnreadSessionRow]:
        for session in ReflectionQueries(self._store).unread(project, time.time()):
            latest = self._settings()
            if model_budget.settings_mark(latest) != model_budget.settings_mark(self._config):
                return
            self._config = latest
            if not is_excluded(self._store, latest, session):
                yield session

    def _result(self, project: str | None, done: Reflected) -> Reflected:
        store, now = self._store, time.time()
        unread = ReflectionQueries(store).unread(project, now)
        waiting = sum(not is_excluded(store, self._config, row) for row in unread)
        return replace(
            done, waiting=waiting, spent=model_budget.spent(store, now), budget=self._config.llm_daily_tokens
        )

    def _question(self, model: Model, session: UnreadSessionRow) -> tuple[Question | None, int]:
        """With the `seq` of the last event that it covers. None when there is nothing to ask about."""
        instructions, budget = guide.instructions(), self._config.llm_daily_tokens
        fixed = model.most_tokens(instructions, guide.material([], [])) + guide.KNOWN_BYTES
        if budget < fixed + _FEWEST_BYTES:
            raise ProviderError(f"llm_daily_tokens is {budget:,}, and one call needs {fixed + _FEWEST_BYTES:,}.")
        events = EventQueries(self._store).of_session(session["id"])
        through = max((event["seq"] for event in events), default=0)
        found = digest.fitted(digest.lines(events, session["through"]), min(_MOST_BYTES, (budget - fixed) * 9 // 10))
        if not found:
            return None, through
        material = guide.material(guide.known(self._store, session["project"], found), found)
        most = model.most_tokens(instructions, material)
        return Question(session["native_id"], model.address, most, instructions, material), through

    def _reflect(self, model: Model, session: UnreadSessionRow, done: Reflected) -> Reflected:
        question, through = self._question(model, session)
        if not question:
            ReflectionQueries(self._store).mark_read(session, through, "llm")
            return done
        if not (call := self._reserve(session, question.most_tokens)):
            return done
        tokens = question.most_tokens  # stands for a call that timed out or went uncounted, and may have been billed
        try:
            answer = model.ask(question.instructions, question.material)
            tokens = answer.tokens or tokens
            if answer.fault:
                raise InvalidInput(answer.fault)
            entries = batches.in_answer(answer.text)
        except InvalidInput as error:
            raise self._failed(call, tokens, f"{model.address} gave an answer of no use: {error}.") from None
        except http.Refused as error:
            raise self._failed(call, 0, str(error), error.wait) from None
        except ProviderError as error:
            raise self._failed(call, 0 if isinstance(error, http.Unreachable) else tokens, str(error)) from None
        ReflectionQueries(self._store).end_call(call, tokens)
        run = LearningRun(self._store, self._config, session["project"], time.time(), self._embedder)
        batch = recording.from_llm(run, entries[: guide.MOST_CLAIMS], session)
        ReflectionQueries(self._store).mark_read(session, through, "llm")
        stored, rejected = done.stored + batch.stored, done.rejected + batch.rejected
        return replace(done, sessions=done.sessions + 1, stored=stored, rejected=rejected)

    def _reserve(self, session: UnreadSessionRow, most: int) -> int | None:
        """Books the call before it is made, so that neither a crash nor a second machine overruns the budget."""
        store, now = self._store, time.time()
        with store.transaction():
            if (used := model_budget.spent(store, now)) + most > self._config.llm_daily_tokens:
                raise _Paused(model_budget.too_dear(self._config, used, most))
            if not ReflectionQueries(store).take(
                session, now + model_budget.back_off(session["tries"] + 1, _SESSION_WAIT)
            ):
                return None
            return ReflectionQueries(store).begin_call(now, model_budget.settings_mark(self._config), most)

    def _failed(self, call: int, tokens: int, error: str, asked_wait: float = 0) -> _Paused:
        before = model_budget.last_failure(self._store, self._config)
        failures = before["failures"] + 1 if before else 1
        retry_at = time.time() + max(model_budget.back_off(failures, _SERVICE_WAIT), min(asked_wait, model_budget.DAY))
        ReflectionQueries(self._store).end_call(call, tokens, error, failures, retry_at)
        return _Paused(model_budget.failed(error, retry_at))
