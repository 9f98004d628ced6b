"""One hook call, as each adviser sees it: where it is, what the agent already knows, and what may still be said."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol

from hardwon import wiring
from hardwon.agents.base import HookCall, Hooks
from hardwon.capture.session_state import SessionState
from hardwon.capture.spool import Spool
from hardwon.core import diagnostics
from hardwon.core.config import Config
from hardwon.core.loading import load
from hardwon.core.model import Place, ToolCall
from hardwon.text.plain import estimate_tokens, marked
from hardwon.told.logging import log_recall

if TYPE_CHECKING:
    from hardwon.runtime.runtime import Runtime

Line = tuple[Sequence[str], str]  # the ids that it tells of, and its text

UNGUARDED = "Hardwon could not check your gates, so they may not hold in this session. `hardwon doctor` says why."


class Host(Protocol):
    """What differs between the worker and a hook on its own."""

    config: Config
    patience: float  # seconds that one hook may spend on the store
    retry_after: float  # seconds for which hooks leave it alone once it has been too slow

    def runtime(self) -> "Runtime": ...

    def catch_up(self, call: HookCall) -> None:
        """Move the spool into the store, as far as this moment needs and can afford."""

    def meanwhile(self, job: Callable[[], None]) -> None:
        """Have a job done soon. The answer waits for it only where the process would not outlive the answer."""


class HookContext:
    def __init__(self, host: Host, hooks: Hooks, call: HookCall, place: Place, state: SessionState) -> None:
        self.host, self.config = host, host.config
        self.hooks, self.call, self.place, self.state = hooks, call, place, state
        self.spool = Spool(self.config.home)
        self.host_tokens = hooks.CONTEXT_LIMIT // 4  # what the host will still pass on in this answer
        self.unasked_tokens = self.config.prompt_tokens  # what this answer may still spend on recall
        self.started = time.time()
        self.spooled = False  # whether the call's events are safely on disk
        self.unmasked: ToolCall | None = None  # the finished call as the host sent it: for the agent, never for disk
        self.only_guards = False  # in an excluded project, or when the exclusions are unknown: nothing may be stored
        self.faults: list[str] = []  # what the user should know has gone wrong

    @contextmanager
    def guarding(self) -> Iterator[None]:
        """No fault of ours opens a gate in silence."""
        try:
            yield
        except Exception as error:
            self.faults.append(UNGUARDED)
            diagnostics.report(self.config.home, "checking the gates", error)

    @property
    def typed(self) -> str:
        """What the person has just typed, if anything."""
        return next((event.text for event in self.call.events if event.kind == "prompt"), "")

    @property
    def asked(self) -> str:
        """The same, or the task of a headless run."""
        return next((event.text for event in self.call.events if event.headless), self.typed)

    @property
    def told(self) -> set[str]:
        return self.state.told(self.call.subagent)

    def budget(self) -> int:
        if not self.call.takes_context:
            return 0
        return min(self.unasked_tokens, self.config.session_tokens - self.state.spent, self.host_tokens)

    def tell(
        self, source: str, query: str, heading: str, lines: Iterable[Line], paths: Iterable[str] = ()
    ) -> tuple[str, list[Line]]:
        """The text for as many whole, new lines as the budgets allow. They are counted as told, and logged."""
        text, told = "", list[Line]()
        for line in lines:
            if not load(wiring.MUTED).read(self.config.home).isdisjoint(line[0]):
                continue
            longer = marked("\n".join([heading, *(words for _, words in [*told, line])]))
            if line[0][0] not in self.told and estimate_tokens(longer) <= self.budget():
                text = longer
                told.append(line)
        ids, tokens = [id for ids, _ in told for id in ids], estimate_tokens(text)
        if told:
            self.state.tell(ids, self.call.subagent, tokens)
            self.unasked_tokens -= tokens
        if withheld := self.withhold(source, ids):  # still counted above, so that the two arms differ in nothing else
            told = [line for line in told if line[0][0] not in withheld]
            text = marked("\n".join([heading, *(words for _, words in told)])) if told else ""
            ids = [id for ids, _ in told for id in ids]
        if told or self.call.moment == "prompt":  # a tool call that gets nothing was no query
            self.log(source, query, text, ids, paths if told else ())
        return text, told

    def withhold(self, source: str, ids: Sequence[str]) -> set[str]:
        """Of what is about to be told, the lessons that the trial keeps from this session."""
        withheld: set[str] = load(wiring.WITHHOLD)(self.config, self.call.session, source, ids) if ids else set()
        if withheld:
            self.state.tell(withheld, self.call.subagent)
        return withheld

    def log(self, source: str, query: str, text: str, ids: Sequence[str], paths: Iterable[str] = ()) -> None:
        session = self.call.session
        log_recall(self.spool, source, self.place, self.started, session, ids, paths, query=query, text=text)
