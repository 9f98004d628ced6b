"""What is new in a store, and what may not leave it. Syncing with a folder and with a team both go by this."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from glob import escape, glob

from hardwon.capture import places, projects
from hardwon.capture.project_queries import Project
from hardwon.core import globs
from hardwon.core.model import Place, digest
from hardwon.store import Store, catalogue
from hardwon.store.database import AnyRow

_QUIET_SECONDS = 600  # some work falls due by time alone
_DEPTH = 4  # of the folders that are looked through for clones


def session_version(row: AnyRow) -> str:
    """It changes whenever the session, its events or what was learned from them may have."""
    return digest(
        *(str(row[name]) for name in (*catalogue.table("sessions").travelling, "revision", "learned", "closed"))
    )


class Exclusions:
    def __init__(self, store: Store, patterns: tuple[str, ...]) -> None:
        self._store, self._patterns = store, patterns
        self._covers = cache(lambda place, folder: places.is_excluded(place, folder, patterns))

    def has_project(self, project: Project) -> bool:
        """Its root may be another machine's, so its clones on this one count too."""
        if not self._patterns:
            return False
        clones = projects.clones(self._store, project.id)
        place = Place(project.root, project.root * project.is_repository, project.remote, exists=False)
        is_covered = all(self._covers(one, "") for one in clones) if clones else project.remote in self._remotes
        return is_covered or self._covers(place, "")

    @cached_property
    def _remotes(self) -> set[str]:
        """Of the clones in excluded folders. Nothing was recorded there, so only the disk knows them."""
        patterns = (os.path.expanduser(one) for pattern in self._patterns for one in globs.alternatives(pattern))
        folders = [found for one in patterns if os.path.isabs(one) for found in (one, *glob(one))]
        found = set()
        for _ in range(_DEPTH):
            remotes = {one: places.locate(one).remote for one in folders if os.path.exists(f"{one}/.git")}
            found |= set(map(places.hosted, remotes.values()))
            folders = [inner for one in folders if one not in remotes for inner in glob(f"{escape(one)}/*/")]
        return found - {""}

    def has_session(self, row: AnyRow) -> bool:
        """One clone or folder of a project may be excluded."""
        return self._covers(Place(row["root"]), row["folder"])


@dataclass(slots=True)
class Work:
    is_done: bool


class Quiet:
    """Spares a process that looks again and again from reading a store in which nothing has changed."""

    def __init__(self) -> None:
        self._done: object = None  # how things stood when the work was last done
        self._due = 0.0

    @contextmanager
    def unless_unchanged(self, store: Store, *also: object) -> Iterator[Work]:
        """The work starts as done if it was done before, and neither the store nor `also` has changed since."""
        state = store.version(), also
        yield (work := Work(was_done := state == self._done and time.monotonic() < self._due))
        if work.is_done and not was_done:
            self._done, self._due = state, time.monotonic() + _QUIET_SECONDS
