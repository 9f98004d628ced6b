"""What every action is handed: a store that keeps itself fresh, and the projects that the caller names."""

import os
from contextlib import suppress

from hardwon.capture import places, projects
from hardwon.capture.project_queries import Project, ProjectQueries
from hardwon.capture.records import KnownProject
from hardwon.core.errors import InvalidInput, NotFound, StoreError
from hardwon.core.model import Place
from hardwon.runtime.deadlines import BRIEF_WAIT
from hardwon.runtime.freshness import Fresh, FreshStore

Folder = str | os.PathLike[str] | None


class Runtime(FreshStore):
    def named(self, folder: Folder) -> Folder:
        """Text that is no folder may be a project's name, id or remote."""
        if not isinstance(folder, str) or folder in ("", ".", "..") or folder.startswith("/"):
            return folder
        if folder.startswith(("~", "./", "../")):
            return self.unmistaken(folder)
        here = places.locate(folder) if os.path.isdir(folder) else None
        if here and (os.sep in folder or here.root == places.normal(os.path.realpath(folder))):
            return folder
        with self.acting(Fresh.CAPTURED):  # its first session may still be in the spool
            found = projects.called(self.store, folder)
        if here and found and projects.find(self.store, here) not in found:
            raise InvalidInput(
                f"{folder} is both a folder here and another project. Write ./{folder}, or the id {found[0].id}."
            )
        if here or not found:
            return self.unmistaken(folder)
        if len(found) > 1:
            choices = ", ".join(f"{one.id} ({one.remote or one.root})" for one in found)
            raise InvalidInput(f"{len(found)} projects are called {folder}. Give a folder, or one of: {choices}.")
        return KnownProject(found[0].id, found[0].name, found[0].root, 0, None)

    def unmistaken(self, folder: Folder) -> Folder:
        """A mistyped name is a path inside the current repository, and would be taken for that project."""
        if folder is None or isinstance(folder, KnownProject) or os.path.exists(path := os.path.expanduser(folder)):
            return folder
        is_elsewhere = os.name != "nt" and places.is_windows(places.normal(path))
        if not is_elsewhere and places.locate(path).repository:
            raise NotFound(f"There is no folder {path}, and no such project. `hardwon projects` lists them.")
        return folder

    def folder(self, folder: Folder) -> str:
        """The folder from which a call's relative paths start."""
        if isinstance(folder := self.named(folder), KnownProject):
            return self.place(folder).root
        return places.normal(os.path.realpath(os.path.expanduser(folder or ".")))

    def place(self, folder: Folder) -> Place:
        if isinstance(folder := self.named(folder), KnownProject):
            return projects.place_of(self.store, folder.id, folder.root)
        try:
            return places.locate(os.path.expanduser(folder) if folder is not None else os.getcwd())
        except FileNotFoundError as error:
            raise NotFound("The current folder no longer exists. Change to another, or name a project.") from error

    def project(self, folder: Folder) -> Project | None:
        """The project of a folder, which may be one that only the logs remember."""
        if isinstance(folder := self.named(folder), KnownProject):
            if not (known := ProjectQueries(self.store).get(folder.id)):
                raise NotFound(f"The project {folder.name} is gone, or has been merged with another.")
            return known
        name = os.fspath(folder) if folder is not None else ""
        gone = places.is_windows(places.normal(name)) and not os.path.isdir(name)
        place = Place(places.normal(name), exists=False) if gone else self.place(folder)
        project = self.project_at(place)
        if not project and not place.exists:
            raise NotFound(f"There is no folder {name}, and no such project. `hardwon projects` lists them.")
        return project

    def stored_project(self, folder: Folder) -> Project:
        if not (found := self.project(folder)):
            raise NotFound(f"Nothing is stored about {self.place(folder).root}.")
        return found

    def project_at(self, place: Place) -> Project | None:
        """Looking notes a new clone or folder of a known project. It makes one only to hold its vanished worktrees."""
        from hardwon.capture.joining import joiner

        store, wait = self.store, min(self.wait, BRIEF_WAIT)
        project = projects.find(store, place)
        if place.checkout and not self.read_only:
            with suppress(StoreError):  # it is noted the next time
                if project and not projects.is_settled(store, place):
                    with store.transaction(wait):
                        project = projects.ensure(store, place)
                    self.publish()
                if joiner.offer(store, place, project, wait):
                    project = projects.find(store, place)
                    self.publish()
        return project

    def own_project(self, folder: Folder) -> str:
        """The id of the project that a new memory goes to, which is made if need be."""
        place = self.place(folder)
        if not (place.exists or place.project):
            raise NotFound(f"There is no folder {place.root}, and no such project. `hardwon projects` lists them.")
        if places.is_excluded(place, "", self.config.exclude):
            raise InvalidInput(f"{place.root} is excluded. `hardwon exclude --remove` includes it again.")
        with self.store.transaction():
            return projects.ensure(self.store, place).id

    def scope(self, folder: Folder, all_projects: bool) -> str | None:
        """A project's id for the store's queries: None for all, and '' where there is no project yet."""
        project = self.project(None if all_projects else folder)
        return None if all_projects else project.id if project else ""

    def note_clones(self) -> None:
        """A clone may have got another remote since an agent was last in it."""
        for one in ProjectQueries(self.store).all():
            for clone in projects.clones(self.store, one.id):
                self.project_at(clone)
