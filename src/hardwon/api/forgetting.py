"""Deleting for good."""

import time
from collections import Counter
from typing import TYPE_CHECKING

from hardwon.api.core import Core, Folder
from hardwon.capture.drain import drain
from hardwon.errors import InvalidInput, NotFound, StoreError
from hardwon.files import locked
from hardwon.recall import items
from hardwon.results import Forgotten

if TYPE_CHECKING:
    from hardwon.upkeep.forgetting.selection import Selection


class Forgetting(Core):
    """No import of logs or of an export brings back what these remove. With `preview` they change nothing.

    In a shared store they leave what is a teammate's, unless `everyone` is set.
    """

    def forget(self, id: str, *, preview: bool = False, everyone: bool = False) -> Forgotten:
        """Delete whatever has this id: a memory, a note, an event, an output, a task or a whole session."""
        from hardwon.upkeep.forgetting import selection

        drain(self.store, self.config)
        kind, row = items.resolve(self.store, id)
        if kind == "memory" and not everyone:
            self._spare_teammates_rule(row)
        chosen = selection.of_item(self.store, kind, row, everyone=everyone)
        return self._forget(row["native_id" if kind == "session" else "id"], kind, chosen, preview)

    def forget_session(self, session: str, *, preview: bool = False, everyone: bool = False) -> Forgotten:
        drain(self.store, self.config)
        if (kind := items.resolve(self.store, session)[0]) != "session":
            raise InvalidInput(f"{session} is not the id of a session, but of a recorded {kind}.")
        return self.forget(session, preview=preview, everyone=everyone)

    def forget_project(self, project: Folder = None, *, preview: bool = False, everyone: bool = False) -> Forgotten:
        """All that is stored about a project. New work in it is still captured, unless it is excluded."""
        from hardwon.upkeep.forgetting import selection

        drain(self.store, self.config)
        self._note_clones()  # one that has gone its own way is not forgotten with the rest
        if not (found := self._project(project)):
            raise NotFound(f"Nothing is stored about {self._place(project).root}.")
        return self._forget(found.name, "project", selection.of_project(self.store, found, everyone=everyone), preview)

    def forget_matching(
        self,
        pattern: str,
        *,
        regex: bool = False,
        project: Folder = None,
        preview: bool = False,
        everyone: bool = False,
    ) -> Forgotten:
        """Every item that holds `pattern`, in any letter case: in all projects, unless `project` names one."""
        from hardwon.upkeep.forgetting import selection

        wanted = selection.compiled(pattern, regex=regex)
        drain(self.store, self.config)
        found = self._project(project) if project is not None else None
        if project is not None and not found:
            raise NotFound(f"Nothing is stored about {self._place(project).root}.")
        chosen = selection.of_pattern(self.store, wanted, found.id if found else None, everyone=everyone)
        return self._forget(pattern, "pattern", chosen, preview)

    def honour_tombstones(self) -> Forgotten:
        """Remove all that has a tombstone and is stored nonetheless. A merge with another store ends with this."""
        from hardwon.upkeep.forgetting import selection

        chosen = selection.of_tombstones(self.store)
        return self._forget("", "tombstones", chosen, preview=not (chosen or self.store.traces.quoting_the_forgotten()))

    def _copies_with_team(self) -> list[str]:
        if not self.config.team_url:
            return []
        from hardwon.teams import whole_store

        try:
            self._team.send(wait=True, stop=lambda: False)
            is_exposed = bool(whole_store.exposed(self._team_server))
        except StoreError as error:
            return [f"If it was shared, the team's database has it until that can be reached. {error}"]
        return ["The team's database has your old store. Run `hardwon team withdraw --old`."] * is_exposed

    def _forget(self, id: str, kind: str, chosen: "Selection", preview: bool) -> Forgotten:
        from hardwon.upkeep.forgetting import leftovers
        from hardwon.upkeep.forgetting.erasing import Eraser

        store, home, remains = self.store, self.config.home, []
        if preview:
            counts = Counter({kind.replace("section", "note"): len(ids) for kind, ids in chosen.ids.items() if ids})
            counts["event"] += sum(map(store.events.count_in_session, chosen.ids["session"]))
        else:
            with locked(home / "run" / "learning.lock"):  # a learner would write what it had read before
                eraser = Eraser(store, time.time())
                eraser.erase(chosen)
            counts = eraser.counts
            leftovers.clear(store, home, chosen, eraser)
            self._search = None  # it holds the old index
            self.refresh_snapshot()
            remains = store.db.scrub() + self._copies_with_team()
        counts["quote"] = len({cell[:2] for cell in chosen.cells})
        return Forgotten(
            id=id,
            kind=kind,
            items=sum(count for name, count in counts.items() if name not in ("quote", "session", "project")),
            counts=dict(+counts),
            preview=preview,
            examples=tuple(
                f"{item}  {words}" if kind == "pattern" else words for item, words in chosen.examples.items() if preview
            ),
            teammates=dict(Counter(kind for kind, _ in chosen.teammates)),
            remains=(*remains, *leftovers.copies(store, home, chosen.pattern)),
        )
