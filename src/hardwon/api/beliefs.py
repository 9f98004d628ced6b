"""Looking into what was learned from people's words, and ruling on it."""

import time
from collections.abc import Sequence

from hardwon.api.core import Folder, count, one_of
from hardwon.api.memories import Memories
from hardwon.capture import memories, projects
from hardwon.errors import InvalidInput, NotFound
from hardwon.learning.study import Study
from hardwon.model import CURRENT_STATUSES, MEMORY_KINDS
from hardwon.results import Belief, Memory, Pattern, Scan, Why

# Learning's modules load numpy, so each method imports what it needs.


class Beliefs(Memories):
    def why(self, id: str) -> Why:
        """The grounds and the history of any memory."""
        from hardwon.learning.beliefs import accounts

        self._catch_up_learning()
        return accounts.why(self.store, self._memory(id))

    def beliefs(self, *, project: Folder = None, all_projects: bool = False) -> list[Belief]:
        """What was inferred from statements and is in force: the promoted first, then the best founded."""
        from hardwon.learning.beliefs import accounts

        self._catch_up_learning()
        rows = self.store.memories.listed(self._scope(project, all_projects), ["active"], MEMORY_KINDS)
        standings = self.store.standings.of([row["id"] for row in rows])
        found = accounts.beliefs(self.store, [row for row in rows if row["id"] in standings])
        return sorted(found, key=lambda one: (-standings[one.id]["promoted"], -(one.support or 0)))

    def review(self, *, project: Folder = None, all_projects: bool = False, limit: int | None = None) -> list[Belief]:
        """What no person has ruled on: conflicts, then what is already in force, then the other candidates."""
        from hardwon.learning.beliefs import accounts

        self._catch_up_learning()
        rows = self.store.memories.listed(self._scope(project, all_projects), CURRENT_STATUSES, MEMORY_KINDS)
        found = accounts.beliefs(self.store, [row for row in rows if row["author"] != "user" and not row["received"]])
        found.sort(key=lambda one: (not one.conflicts, one.status != "active", -one.quality))
        return found[: count("limit", 2**31 if limit is None else limit)]

    def accept(self, id: str, *, text: str | None = None, kind: str | None = None) -> Memory:
        """Make a memory the user's own word, as it is or with other words or another kind. A rule can then block."""
        return self.rule_on(accept=[(id, text)], kind=kind)[0]

    def reject(self, id: str) -> Memory:
        """Archive a memory, and never learn it again, in these words or others."""
        return self.rule_on(reject=[id])[0]

    def rule_on(
        self, *, accept: Sequence[tuple[str, str | None]] = (), reject: Sequence[str] = (), kind: str | None = None
    ) -> list[Memory]:
        """Several verdicts, all or none. `accept` holds each id with its new words, or with None."""
        from hardwon.learning.beliefs import review
        from hardwon.learning.beliefs.settling import settle

        store, now, done = self.store, time.time(), []
        kind = kind and one_of("kind", kind, MEMORY_KINDS)
        with store.transaction():
            if both := {self._memory(id)["id"] for id, _ in accept} & {self._memory(id)["id"] for id in reject}:
                raise InvalidInput(f"{min(both)} cannot be both accepted and rejected.")
            for id, text in accept:
                row = self._spare_teammates_rule(self._memory(id))
                wanted = row["text"] if text is None else memories.checked_text(text), kind or row["kind"]
                unchanged = wanted == (row["text"], row["kind"])
                done.append(review.accept(store, row, now) if unchanged else review.edit(store, row, *wanted, now))
            done += [review.reject(store, self._spare_teammates_rule(self._memory(id)), now) for id in reject]
            for project in {row["project"] for row in done}:
                settle(store, project)
        self.refresh_snapshot()
        return store.memories.described(done)

    def scan(self, *, project: Folder = None) -> Scan:
        """What `learn` would make of the stored prompts, in one project or by default in all. It writes nothing."""
        from hardwon.learning.beliefs.scan import scan

        chosen = self.store.projects.all()
        if project is not None:
            place = self._place(project)
            chosen = list(filter(None, [projects.find(self.store, place)]))
            if not chosen and not place.exists:
                raise NotFound(f"There is no folder {place.root}, and no project was recorded there.")
        sessions, prompts, patterns = 0, 0, list[Pattern]()
        for one in chosen:
            found = scan(Study(self.store, self.config, one.id, time.time(), self._learning_embedder), one.name)
            sessions, prompts, patterns = sessions + found[0], prompts + found[1], patterns + found[2]
        return Scan(sessions, prompts, tuple(patterns))
