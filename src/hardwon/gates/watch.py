"""One hook call, as the gates see it: which are armed, what the session has on record, and the log."""

import contextlib
import time
from collections.abc import Sequence
from functools import cached_property, partial

from hardwon.agents.base import Advice
from hardwon.capture.session_state import SessionState
from hardwon.core.home import Home
from hardwon.core.model import SessionRef, ToolCall, digest
from hardwon.gates import session_gates, verdicts
from hardwon.gates.gate import CompiledGate
from hardwon.gates.location import CallLocation
from hardwon.gates.snapshot import SNAPSHOT, Armed
from hardwon.gates.verdicts import Ruling
from hardwon.runtime import snapshots
from hardwon.runtime.hook_context import HookContext
from hardwon.text.plain import marked

PASSED = "gates.passed"  # in the session's state: checks, since the last edit


class Watch:
    def __init__(self, hook: HookContext) -> None:
        self.hook, self.call, self.home = hook, hook.call, hook.config.home
        session = hook.call.session
        # A subagent with a session of its own works for its parent, under the same rules.
        self.session = SessionRef(session.agent, session.parent) if session.parent else session
        self.state = SessionState(self.home, self.session, hook.state.sent_at) if session.parent else hook.state

    @cached_property
    def books(self) -> list[Armed]:
        """The lasting gates, and the session's. Either may be empty."""
        return [self._lasting(), session_gates.read(self.home, self.session.key)]

    def gate(self, id: str) -> CompiledGate | None:
        return next((book.gate(book.ids[id]) for book in self.books if id in book.ids), None)

    def rulings(self, call: ToolCall) -> list[Ruling]:
        site, passed = self.site(call), self.state.marks.get(PASSED, ())
        hits = (hit for book in self.books if book for hit in book.hits(call, site, passed))
        found = verdicts.ruled(hits, self.session.key)
        return [one for one in found if one.decision != "warn" or not self.hook.only_guards]

    def site(self, call: ToolCall) -> CallLocation:
        folder = self.call.cwd or self.call.session.folder
        return CallLocation(self.hook.place, folder, partial(snapshots.project_at, self.home)).of_call(call)

    def reminder(self, gates: Sequence[CompiledGate]) -> Advice:
        if not gates or self.hook.only_guards:
            return Advice()
        text, ids = marked(verdicts.reminder(gates)), [gate.id for gate in gates]
        self.hook.state.tell(ids, self.call.subagent)
        with contextlib.suppress(OSError):
            self.hook.log("gate", "", text, ids)
        return Advice(text, f"Hardwon warned the agent. To stop that: `hardwon gate off {ids[0]}`.")

    def log(self, gate: str | None, action: str, subject: str, occasion_key: str = "") -> None:
        """The gate holds whether or not this can be written."""
        session, now = self.call.session, time.time()
        moment = occasion_key or f"{subject} {now // 5 if self.call.repeats else now}"
        entry = {
            "id": "g" + digest(gate or "", action, session.key, moment),
            "gate": None if gate in self.books[1].ids else gate,  # the store has no session's gates
            "agent": session.agent,
            "session": session.id,
            "at": now,
            "action": action,
            "subject": subject,
        }
        with contextlib.suppress(OSError):
            self.hook.spool.put("gate", entry=entry, place=self.hook.place)

    def _lasting(self) -> Armed:
        """A snapshot is only a copy, so one that is lost is made again. If that fails, the user is told."""
        armed, config = SNAPSHOT.read(self.home), self.hook.config
        if armed.is_built and (not armed.has_projects or snapshots.knows_projects(self.home)):
            return armed
        if config.database_url or Home(self.home).store.exists():
            with self.hook.guarding():
                snapshots.restore(self.hook.host.runtime().store, self.home, SNAPSHOT)
        return SNAPSHOT.read(self.home)
