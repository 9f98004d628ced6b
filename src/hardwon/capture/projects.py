"""Decides which project a place belongs to.

A project is known by keys: its remotes, its clones on this disk and their folders. A place that has keys of two
projects shows that they are one. Names never count, so two repositories called `app` stay apart.
"""

import posixpath

from hardwon.capture.places import ancestors, different_repositories, folder_key, holds_work, keys, locate, remote_name
from hardwon.model import Place, digest
from hardwon.store import Store
from hardwon.store.projects import FORMER_ID, Project
from hardwon.text.plain import clean


def find(store: Store, place: Place) -> Project | None:
    """Only reads."""
    return next(iter(_matches(store, place)[0]), None)


def called(store: Store, text: str) -> list[Project]:
    """The projects with this id, name or remote. An id that was merged away still names its project."""
    text = clean(text).strip()
    known = store.projects.by_key([FORMER_ID + text, f"remote:{remote_name(text) or text.lower()}"])
    if found := store.projects.get(text) or next(iter(known.values()), None):
        return [found]
    alike = [one for one in store.projects.all() if one.name.casefold() == text.casefold()]
    return [one for one in alike if one.name == text] or alike


def place_of(store: Store, id: str, root: str) -> Place:
    """A folder of the project on this disk, or else a place that only stands for it."""
    for folder in filter(posixpath.isabs, [root, *store.projects.folders(id)]):
        if (place := locate(folder)).exists and (found := find(store, place)) and found.id == id:
            return place
    project = store.projects.get(id)
    return Place(root, remote=project.remote if project else "", exists=False, project=project.id if project else "")


def is_settled(store: Store, place: Place) -> bool:
    """Whether `ensure` would learn nothing from this place."""
    projects, known = _matches(store, place)
    return len(projects) == 1 and all(known.get(key) == projects[0] for key in keys(place))


def ensure(store: Store, place: Place) -> Project:
    with store.transaction():
        projects, known = _matches(store, place)
        own = keys(place)
        if projects:
            project = projects[0]
            for other in projects[1:]:
                store.projects.merge(other, project)
        else:
            folder = place.repository or place.root
            name = (place.remote or folder).rpartition("/")[2].removesuffix(".git") or folder or "unfiled"
            id = "p" + digest(own[-1] if not place.remote else own[0])
            # The id's usual owner can be a repository that once stood in this folder.
            project = Project(id if not store.projects.get(id) else "p" + digest(*own), 0, name, folder, "", 0)
        if not place.exists and (place.project or not place.remote) and projects:
            return project
        updated = project._replace(
            root=place.repository if place.checkout else project.root,
            remote=place.remote if place.remote and (place.exists or not project.remote) else project.remote,
            is_repository=int(bool(project.is_repository or place.repository)),
        )
        # A log of the folder's former tenant must not take the folder from the present one.
        own = [key for key in own if place.exists or key not in known]
        project = store.projects.save(updated, own)
        if place.repository and folder_key(place.repository) not in known:
            _adopt_subfolders(store, project, place.repository)
        return project


def _matches(store: Store, place: Place) -> tuple[list[Project], dict[str, Project]]:
    if named := place.project and store.projects.get(place.project):
        return [named], {}
    own = keys(place)
    above = [] if place.checkout else [folder_key(folder) for folder in ancestors(place.root)]
    known = store.projects.by_key(own + above)
    found = [known[key] for key in own[:-1] if key in known]
    if (tenant := known.get(own[-1])) and not _is_other(tenant, place):
        found.append(tenant)
    if not found:
        enclosing = (known[key] for key in above if key in known and not _is_other(known[key], place))
        found = [
            project for project in enclosing if project.is_repository or (place.exists and holds_work(project.root))
        ][:1]
    return list(dict.fromkeys(found)), known


def _is_other(project: Project, place: Place) -> bool:
    if place.checkout and place.remote and project.remote and place.remote != project.remote:
        return True  # a moved remote is recognised by its checkout, so this is a new clone in an old folder
    return different_repositories(project.remote, place.remote)


def _adopt_subfolders(store: Store, project: Project, folder: str) -> None:
    """Logs can name a vanished repository's subfolder before they name its top."""
    for other in store.projects.all():
        inside = folder_key(folder) in map(folder_key, ancestors(other.root))
        if (
            inside
            and other.id != project.id
            and not posixpath.exists(other.root)
            and other.remote in ("", project.remote)
        ):
            store.projects.merge(other, project)
