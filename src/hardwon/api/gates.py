"""Checking a command against the gates, and adding, lifting and listing them."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from hardwon.api.core import Folder, count, one_of
from hardwon.api.memories import Memories
from hardwon.capture import memories, projects, snapshots
from hardwon.capture.drain import drain
from hardwon.capture.sanitise import safe_text
from hardwon.errors import InvalidInput, NotFound, StoreError
from hardwon.gates import arming, lifts, replay, standing, starter, typed, verdicts, voices
from hardwon.gates.site import Site
from hardwon.gates.snapshot import SNAPSHOT
from hardwon.model import SessionRef, ToolCall
from hardwon.results import Gate, GateEntry, Lift, Verdict, iso
from hardwon.store.database import Row
from hardwon.text.plain import clean

_LEADS = {"block": "Blocked", "warn": "Warned about"}


class Gates(Memories):
    def check(self, command: str, *, project: Folder = None, session: str | None = None) -> Verdict:
        """What the gates say to a shell command. Without `session`, those that depend on its history are skipped."""
        place, home = self._place(project), self.config.home
        folder = self._folder(project)
        with suppress(StoreError):  # the snapshot then answers, as it does for the hooks
            self._catch_up_learning()
            self._project(project)
            self._refresh_gates()
        key, passed = self._checks_passed(session) if session else ("", None)
        site = Site(place, folder, partial(snapshots.project_at, home), live=not place.project)
        hits = SNAPSHOT.read(home).hits(ToolCall("", "shell", command), site, passed)
        for ruling in verdicts.ruled(
            (hit for hit in hits if not lifts.is_granted(home, hit.gate.id, time.time())), key
        ):
            reason, gate = verdicts.explained(ruling, _LEADS[ruling.decision]), ruling.hit.gate
            return Verdict(ruling.decision, gate.rule, reason, gate.id, ruling.hit.destructive)
        return Verdict("allow")

    def gates(self, *, project: Folder = None, all_projects: bool = False) -> list[Gate]:
        """The project's and the global ones, the oldest first, and the rules that could not be compiled."""
        self._catch_up_learning()
        scope = self._scope(project, all_projects)
        self._refresh_gates()
        return [standing.described(row) for row in self.store.gates.active(scope) if standing.is_listed(row)]

    def add_gate(
        self,
        command: str = "",
        *,
        branches: Sequence[str] = (),
        unless: Sequence[str] = (),
        paths: Sequence[str] = (),
        access: Sequence[str] = (),
        tools: Sequence[str] = (),
        needs: Sequence[str] = (),
        rule: str = "",
        instead: str = "",
        project: Folder = None,
        is_global: bool = False,
        author: str = "user",
    ) -> Gate:
        """Forbid a command, changes to paths, or tools. `rule` is the wording that agents are given."""
        from hardwon.gates import exact

        form = exact.form(
            safe_text(command).strip(),
            branches=_texts(branches),
            unless=_texts(unless),
            paths=_texts(paths),
            access=[one_of("access", name, exact.ACCESSES) for name in _texts(access)],
            tools=_texts(tools),
            needs=_texts(needs),
            instead=safe_text(instead).strip(),
        )
        text, now = memories.checked_text(rule or f"Not allowed: {form}."), time.time()
        with self.store.transaction():
            row = memories.write(
                self.store,
                project="" if is_global else self._own_project(project),
                kind="rule",
                text=text,
                author=one_of("author", author, ("user", "agent")),
                evidence=[{"event": "", "session": "", "at": now, "quote": text}],
                now=now,
            )
            projects.note_written(self.store, row["project"], self._place(project), [row["id"]])
            if author == "user" or not (memories.is_users(row) or self.store.gates.get(row["id"])):
                self._spare_teammates_rule(row)
                arming.attach(self.store, row, form, "exact", now)
        gate = arming.after_writing(self.store, row, now, by_user=author == "user")
        self.refresh_snapshot()
        return gate or standing.described(self._gate(row["id"]))

    def add_starter_gates(self, *, project: Folder = None, is_global: bool = False, author: str = "user") -> list[Gate]:
        """Rules against common disasters."""
        add = partial(self.remember, kind="rule", project=project, is_global=is_global, tags=["starter"], author=author)
        return [gate for rule in starter.RULES if (gate := add(rule).gate)]

    def gate_off(self, id: str) -> Gate:
        """For good. The rule stays, as advice."""
        return self._switch(id, "off", "turned off")

    def gate_on(self, id: str) -> Gate:
        """Undo `gate_off`, `confirm_gate` and any lift."""
        return self._switch(id, "", "turned on")

    def confirm_gate(self, id: str) -> Gate:
        """Make a learned gate always block."""
        return self._switch(id, "firm", "made firm")

    def lift_gate(self, id: str, *, duration: str | None = None) -> Lift:
        """Let one call through, or all for a `duration` such as "2h". It works without the database."""
        now = time.time()
        until = now + (lifts.ONCE_WITHIN if duration is None else lifts.seconds(duration))
        try:
            with self.store.transaction():
                row = self._gate(id)
                gate = standing.gate_of(row)
                arming.note(self.store, row, "lifted" if gate.firm else "overridden", now)
            self._refresh_gates()
        except StoreError:
            if self.read_only:
                raise
            armed, start = SNAPSHOT.read(self.config.home), id.strip().lower()
            if len(found := [number for name, number in armed.ids.items() if name.startswith(start)]) != 1:
                raise
            gate = armed.gate(found[0])
        lifts.grant(self.config.home, gate.id, until, once=duration is None)
        return Lift(gate.id, gate.rule, iso(until), duration is None)

    def end_lift(self, id: str) -> Gate:
        """Unlike `gate_on`, it leaves a confirmed gate confirmed."""
        with self.store.transaction():
            row = self._gate(id)
            arming.note(self.store, row, "restored", time.time())
        lifts.revoke(self.config.home, row["memory"])
        return standing.described(row)

    def gate_log(
        self, id: str | None = None, *, project: Folder = None, all_projects: bool = False, limit: int = 50
    ) -> list[GateEntry]:
        """What gates stopped or warned about, and what people did about them. The newest first."""
        scope = self._scope(project, all_projects or id is not None)
        rows = self.store.gates.entries(scope, "" if id is None else self._gate(id)["memory"], count("limit", limit))
        return [standing.entry_of(row) for row in rows]

    def speaker(self, arguments: Sequence[str]) -> str:
        """Who runs `hardwon` with these arguments: "agent" if a hook has just seen one ask to, and else "user"."""
        return "agent" if voices.is_agent(self.config.home, arguments) else "user"

    def take_typed_feedback(self, session: SessionRef) -> list[Gate]:
        """For the prompt hook, so that a thumb holds from the agent's very next call."""
        drain(self.store, self.config, wait=self._wait, logs=False)
        rows = typed.take(self.store, self.store.events.of_session(session.key), time.time())
        self._refresh_gates()
        return [standing.described(row) for row in rows]

    def announce_gates(self, project: str) -> list[Gate]:
        """The armed gates that the user has not been told of. They now count as told."""
        rows = [row for row in self.store.gates.active(project) if not row["announced"]]
        if new := [gate for gate in map(standing.described, rows) if gate.undo]:
            with self.store.transaction():
                self.store.gates.mark_announced([gate.id for gate in new])
            self._refresh_gates()
        return new

    def _switch(self, id: str, switch: str, action: str) -> Gate:
        try:
            with self.store.transaction():
                row = self._gate(id)
                gates, memory = self.store.gates, row["memory"]
                if row["is_teammates"]:
                    (gates.distrust if switch == "off" else gates.trust)(memory)
                if not self._is_joint(self._memory(memory)):
                    gates.set_switch(memory, switch)
                    gates.mark_announced([memory])
                    if switch != "off":
                        gates.drop_overrides(memory)
                arming.note(self.store, row, action, time.time())
        except StoreError as error:
            raise StoreError(f"{error} Meanwhile, `hardwon gate lift ID --for 1d` works without it.") from error
        lifts.revoke(self.config.home, row["memory"])
        self._refresh_gates()
        self._send_to_team()
        return standing.described(self._gate(row["memory"]))

    def _gate(self, id: str) -> Row:
        memory = self._memory(id)
        row = self.store.gates.get(memory["id"])
        if not row or not standing.gate_of(row).form.patterns:
            raise NotFound(f"{memory['id']} has no gate. `hardwon gate list` shows the gates.")
        return row

    def _checks_passed(self, session: str) -> tuple[str, list[str]]:
        if not (rows := self.store.sessions.named(clean(session))):
            raise InvalidInput(f"There is no session {session!r}. `hardwon sessions` lists them.")
        return rows[0]["id"], sorted(
            replay.passed(SNAPSHOT.read(self.config.home), rows[0], self.store.events.of_session(rows[0]["id"]))
        )


def _texts(values: Sequence[str]) -> list[str]:
    return [safe_text(value).strip() for value in ([values] if isinstance(values, str) else values)]
