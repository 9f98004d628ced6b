"""Seeing and correcting how work is grouped into projects."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from hardwon.api.core import Core, Folder
from hardwon.capture import places, projects
from hardwon.capture.sanitise import safe_text
from hardwon.errors import InvalidInput, NotFound, StoreError
from hardwon.files import locked
from hardwon.model import Place
from hardwon.results import KnownProject, MergedProject, Moved, Regrouped, iso
from hardwon.store.database import Row
from hardwon.store.projects import NAMED, SPLIT, Project
from hardwon.text.plain import one_line

_LONGEST_NAME = 100


class Projects(Core):
    def projects(self, *, look: bool = False) -> list[KnownProject]:
        """The latest worked on first. With `look`, each clone on this disk is first checked for a new remote."""
        self._catch_up()
        if look:
            self._note_clones()
        store, merged = self.store, dict[str, list[MergedProject]]()
        for row in store.projects.merges():
            merged.setdefault(row["project"], []).append(
                MergedProject(row["id"], row["name"], row["root"], row["reason"])
            )
        return [
            KnownProject(
                row["id"],
                row["name"],
                row["root"],
                row["sessions"],
                iso(row["last_at"]) if row["last_at"] else None,
                places.hosted(row["remote"]) or None,
                tuple(merged.get(row["id"], ())),
            )
            for row in store.browsing.projects()
        ]

    def known_project(self, project: Folder = None) -> KnownProject | None:
        """The project of a folder, if it has one yet."""
        found = self._project(project)
        return next((one for one in self.projects() if found and one.id == found.id), None)

    def project_folders(self, project: Folder = None) -> list[str]:
        """Its clones, and the other folders that it is known by. Some may be gone."""
        return list(filter(None, self.store.projects.folders(self._existing(project).id)))

    def merge_projects(self, sources: Folder | Sequence[Folder], into: Folder = None) -> Regrouped:
        """Make the sources part of another project, which keeps its name and remote. `split_project` undoes it."""
        named = sources if isinstance(sources, Sequence) and not isinstance(sources, str) else [sources]
        found = list(dict.fromkeys(map(self._existing, named)))
        known = self._project(into)
        if known in found:
            raise InvalidInput(f"{known.name if known else into} is one project already.")
        with self._regrouping():
            store = self.store
            target = self._current(known.id if known else self._own_project(into))
            found = [self._current(one.id) for one in found]
            sessions = sum(len(store.regrouping.sessions(one.id)) for one in found)
            projects.merge(store, dict.fromkeys(found, projects.BY_HAND), target)
            ids = {target.id, *store.projects.former_ids(target.id)}
            pairs = store.projects.keys_of(target.id, SPLIT)
            store.projects.drop_keys([SPLIT + pair for pair in pairs if set(pair.split()) <= ids])
        return Regrouped(self._known(target.id), sessions, tuple(one.id for one in found))

    def split_project(self, part: str | os.PathLike[str]) -> Regrouped:
        """Undo a merge, or make a project of one clone or folder. They are never joined again, except by hand.

        `part` is the id, name or folder of a project that was merged, or any other folder of a project.
        """
        from hardwon.capture import parting

        self._catch_up()
        text = os.fspath(part)
        is_here = os.path.isdir(os.path.expanduser(text))
        place = self._place(os.path.abspath(os.path.expanduser(text))) if is_here else None
        if place:
            self.project_at(place)
        with self._regrouping():
            if merge := self._merge_of(text, place):
                old, new = merge["project"], parting.undo(self.store, merge)
            else:
                whole, place = self._holding(text, place)
                old, new = whole.id, parting.take_out(self.store, whole, place, by_hand=True)
        described = self._known(new.id)
        return Regrouped(described, described.sessions, (old,))

    def rename_project(self, name: str, *, project: Folder = None) -> KnownProject:
        name, found = one_line(safe_text(name)), self._existing(project)
        if not name.strip(".") or len(name) > _LONGEST_NAME or name[0] in "-~" or {"/", "\\"} & set(name):
            raise InvalidInput(
                f"A name has 1 to {_LONGEST_NAME} characters, and must not look like a path or an option."
            )
        with self._regrouping():
            if others := [one for one in projects.called(self.store, name) if one.id != found.id]:
                raise InvalidInput(f"{name} already names the project {others[0].id}, in {others[0].root}.")
            self.store.projects.save(self._current(found.id), [NAMED + found.id])
            self.store.projects.rename(found.id, name)
        return self._known(found.id)

    def _join_vanished(self) -> None:
        from hardwon.upkeep.joining import joiner

        with suppress(StoreError):  # the next import tries again
            joiner.join_all(self.store)

    def _watch_moves(self) -> Callable[[], tuple[Moved, ...]]:
        """Returns a function that says which sessions have changed project since, and makes that undoable."""
        from hardwon.capture.parting import IMPORTED

        store = self.store
        before = {row["id"]: row["project"] for row in store.regrouping.sessions()}

        def moves() -> tuple[Moved, ...]:
            counts = Counter[tuple[Project, Project]]()
            known = {one.id: one for one in store.projects.all()}
            with store.transaction():
                for row in store.regrouping.sessions():
                    if (old := known.get(before.get(row["id"], ""))) and old.id != row["project"]:
                        store.projects.note_origin(row["project"], old.id, [row["id"]])
                        counts[old, known[row["project"]]] += 1
                for old, new in counts:
                    store.projects.note_merge(old, new.id, IMPORTED)
            return tuple(Moved(count, old.name, old.id, new.name) for (old, new), count in counts.items())

        return moves

    @contextmanager
    def _regrouping(self) -> Iterator[None]:
        # A learner would write under the project that it had read.
        with locked(self.config.home / "run" / "learning.lock"), self.store.transaction():
            yield
        self.refresh_snapshot()

    def _existing(self, project: Folder) -> Project:
        if not (found := self._project(project)):
            raise NotFound(f"Nothing is stored about {self._place(project).root}.")
        return found

    def _current(self, id: str) -> Project:
        if not (found := self.store.projects.get(id)):
            raise NotFound(f"The project {id} has just been merged with another. Try again.")
        return found

    def _known(self, id: str) -> KnownProject:
        return next(one for one in self.projects() if one.id == id)

    def _merge_of(self, text: str, place: Place | None) -> Row | None:
        merges = self.store.projects.merges()
        folder = (place.repository or place.root) if place else places.normal(os.path.expanduser(text))
        found = [row for row in merges if text == row["id"] or (folder and folder == row["root"])]
        found = found or [row for row in merges if not place and row["name"].casefold() == text.casefold()]
        if len({row["id"] for row in found}) > 1:
            choices = ", ".join(f"{row['id']} ({row['root']})" for row in found)
            raise InvalidInput(f"{len(found)} merged projects fit {text}. Give one of: {choices}.")
        return found[0] if found else None

    def _holding(self, text: str, place: Place | None) -> tuple[Project, Place]:
        """The project that has more than this folder, and the folder's place."""
        store, folder = self.store, places.normal(os.path.expanduser(text))
        if place and place.root != place.repository != "":
            raise InvalidInput(f"{place.root} is a worktree of {place.repository}, and cannot be split from it.")
        place = place or Place(folder, folder, exists=False)
        ran_here = [row["project"] for row in store.regrouping.sessions() if row["root"] == place.root != ""]
        key = places.folder_key(place.root)
        whole = store.projects.by_key([key]).get(key) or (store.projects.get(ran_here[0]) if ran_here else None)
        if not whole:
            raise NotFound(f"{text} is no merged project, and no folder of one. `hardwon projects show` lists them.")
        if [*map(places.folder_key, store.projects.folders(whole.id))] == [key]:
            raise InvalidInput(f"{place.root} is all there is of the project {whole.name}.")
        return whole, place
