"""Rules and gates that a team shares through a file in its repository."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.capture import places
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput, NotConfirmed, NotFound
from hardwon.core.files import write_atomically
from hardwon.core.model import RULES_FILE, digest
from hardwon.memories.lookup import find_memory
from hardwon.runtime.action import USER_ONLY, Fresh, reads, writes
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.teams.records import TeamRules

if TYPE_CHECKING:
    from hardwon.teams.rules_file import Rule


@reads()
def team_rules(runtime: Runtime, *, project: Folder = None) -> TeamRules:
    """What trusting the project's rules file, and teammates' rules, would change. It changes nothing."""
    path, _, rules = _rules_file(runtime, project)
    return _with_teammates(
        runtime, _compared(runtime, path, scope := runtime.scope(project, False) or "", rules), scope
    )


@writes(USER_ONLY)
def trust_team_rules(
    runtime: Runtime, actor: Actor, *, project: Folder = None, version: str | None = None
) -> TeamRules:
    """Put the file's and teammates' rules in force, and retire those that have been dropped.

    With the `version` from `team_rules`, it refuses rules that have changed since they were shown.
    """
    from hardwon.teams import rules as team
    from hardwon.teams import trust

    path, _, rules = _rules_file(runtime, project)
    with runtime.store.transaction():
        owner = runtime.own_project(project)
        found = _with_teammates(runtime, _compared(runtime, path, owner, rules), owner)
        if version not in (None, found.version):
            raise NotConfirmed(f"{path} or a teammate's rule has changed since it was shown. Nothing was trusted.")
        trust.accept(runtime.store, owner, time.time())
        team.trust(runtime.store, owner, rules, time.time())
    return replace(found, trusted=len(rules))


@writes(USER_ONLY, Fresh.PUBLISHED)
def share_rules(runtime: Runtime, actor: Actor, ids: Sequence[str] = (), *, project: Folder = None) -> TeamRules:
    """Add memories to the rules file: by default, the user's rules and decisions, and whatever blocks."""
    from hardwon.notes.reading import words
    from hardwon.teams import rules as team
    from hardwon.teams import rules_file

    store, now, (path, document, rules) = runtime.store, time.time(), _rules_file(runtime, project)
    with store.transaction():
        owner = runtime.own_project(project)
        if path.exists() and _compared(runtime, path, owner, rules).changes:
            raise InvalidInput(f"{path} has changes that you have not trusted. Run `hardwon team trust` first.")
        sources = [find_memory(runtime, id) for id in ids] or team.worth_sharing(store, owner)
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
    return TeamRules(str(path), True, team.version(rules), len(rules), tuple(changes))


def _rules_file(runtime: Runtime, folder: Folder) -> tuple[Path, str, list["Rule"]]:
    from hardwon.teams import rules_file

    if not (place := runtime.place(folder)).exists:
        raise NotFound(f"There is no folder {place.root}.")
    path = Path(places.on_disk(place.root), RULES_FILE)
    with _blaming(path):
        document = rules_file.read(path) if os.path.lexists(path) else ""
        return path, document, rules_file.parse(document)


def _with_teammates(runtime: Runtime, found: TeamRules, project: str) -> TeamRules:
    from hardwon.teams import trust

    if not (theirs := trust.waiting(runtime.store, project)):
        return found
    return replace(found, version=digest(found.version, repr(theirs)), changes=(*found.changes, *theirs))


def _compared(runtime: Runtime, path: Path, project: str, rules: Sequence["Rule"]) -> TeamRules:
    from hardwon.teams import rules as team

    before = team.trusted(runtime.store, project)
    changes = tuple(team.differences(before, rules))
    return TeamRules(str(path), path.exists(), team.version(rules), len(before), changes)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from error
