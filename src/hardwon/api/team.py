"""Rules and gates that a team shares through a file in its repository."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.api.core import Folder
from hardwon.api.memories import Memories
from hardwon.capture import places
from hardwon.errors import InvalidInput, NotConfirmed, NotFound
from hardwon.files import write_atomically
from hardwon.model import RULES_FILE, digest
from hardwon.results import TeamRules

if TYPE_CHECKING:
    from hardwon.exchange.rules_file import Rule


class Team(Memories):
    def team_rules(self, *, project: Folder = None) -> TeamRules:
        """What trusting the project's rules file, and teammates' rules, would change. It changes nothing."""
        path, _, rules = self._rules_file(project)
        return self._with_teammates(self._compared(path, scope := self._scope(project, False) or "", rules), scope)

    def trust_team_rules(self, *, project: Folder = None, version: str | None = None) -> TeamRules:
        """Put the file's and teammates' rules in force, and retire those that have been dropped.

        With the `version` from `team_rules`, it refuses rules that have changed since they were shown.
        """
        from hardwon.exchange import team
        from hardwon.teams import trust

        path, _, rules = self._rules_file(project)
        with self.store.transaction():
            owner = self._own_project(project)
            found = self._with_teammates(self._compared(path, owner, rules), owner)
            if version not in (None, found.version):
                raise NotConfirmed(f"{path} or a teammate's rule has changed since it was shown. Nothing was trusted.")
            trust.accept(self.store, owner, time.time())
            team.trust(self.store, owner, rules, time.time())
        self.refresh_snapshot()
        return replace(found, trusted=len(rules))

    def share_rules(self, ids: Sequence[str] = (), *, project: Folder = None) -> TeamRules:
        """Add memories to the rules file: by default, the user's rules and decisions, and whatever blocks."""
        from hardwon.capture.notes.reading import words
        from hardwon.exchange import rules_file, team

        self._catch_up_learning()
        self._refresh_gates()
        store, now, (path, document, rules) = self.store, time.time(), self._rules_file(project)
        with store.transaction():
            owner = self._own_project(project)
            if path.exists() and self._compared(path, owner, rules).changes:
                raise InvalidInput(f"{path} has changes that you have not trusted. Run `hardwon team trust` first.")
            sources = [self._memory(id) for id in ids] or team.worth_sharing(store, owner)
            if odd := [row for row in sources if row["project"] not in (owner, "") or row["status"] != "active"]:
                raise InvalidInput(f"{odd[0]['id']} is not in force in this project, so it cannot be shared.")
            if not (sources or rules):
                raise NotFound(
                    'There is no rule or decision to share. `hardwon remember --kind rule "Never ..."` makes one.'
                )
            known = {words(rule.text): rule for rule in rules}
            wanted = [team.rule_of(store, row) for row in sources]
            new = [rule for rule in wanted if team.differs(rule, known.get(words(rule.text)))]
            with _blaming(path):
                document = rules_file.with_rules(document, new) if new else document
                rules = rules_file.parse(document)
            changes = team.differences(known, rules)
            team.trust(store, owner, rules, now)
            team.retire_sources(store, owner, sources, now)
            if new:
                write_atomically(path, document.encode(), mode=0o644)
        self.refresh_snapshot()
        return TeamRules(str(path), True, team.version(rules), len(rules), tuple(changes))

    def _rules_file(self, folder: Folder) -> tuple[Path, str, list["Rule"]]:
        from hardwon.exchange import rules_file

        if not (place := self._place(folder)).exists:
            raise NotFound(f"There is no folder {place.root}.")
        path = Path(places.on_disk(place.root), RULES_FILE)
        with _blaming(path):
            document = rules_file.read(path) if os.path.lexists(path) else ""
            return path, document, rules_file.parse(document)

    def _with_teammates(self, found: TeamRules, project: str) -> TeamRules:
        from hardwon.teams import trust

        if not (theirs := trust.waiting(self.store, project)):
            return found
        return replace(found, version=digest(found.version, repr(theirs)), changes=(*found.changes, *theirs))

    def _compared(self, path: Path, project: str, rules: Sequence["Rule"]) -> TeamRules:
        from hardwon.exchange import team

        before = team.trusted(self.store, project)
        changes = tuple(team.differences(before, rules))
        return TeamRules(str(path), path.exists(), team.version(rules), len(before), changes)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from error
