"""Decides which project a place belongs to, by what git says of it.

A project is known by keys: its remotes, its clones on this disk and their folders. A place that has keys of two
projects shows that they are one, unless a person has split them. Names never count here, so two repositories called
`app` stay apart. What can only be inferred, about folders that are gone, is left to `capture.joining`.
"""

import posixpath
from collections.abc import Sequence

from hardwon import wiring
from hardwon.capture import git_files, places, worktrees
from hardwon.capture.places import ancestors, folder_key, holds_work, hosted, keys, locate
from hardwon.capture.project_queries import BIRTH, FORMER_ID, FORMER_REMOTE, NAMED, Project, ProjectQueries
from hardwon.capture.remotes import bare_name, different_repositories, remote_name
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.loading import load
from hardwon.core.model import Place
from hardwon.store import Store
from hardwon.text.plain import clean

BY_HAND = "merged by hand"


def find(store: Store, place: Place) -> Project | None:
    """Only reads."""
    return next(iter(_matches(store, place)[0]), None)


def called(store: Store, text: str) -> list[Project]:
    """The projects with this id, name or remote. An id that was merged away still names its project."""
    text = clean(text).strip()
    known = ProjectQueries(store).by_key([FORMER_ID + text, f"remote:{remote_name(text) or text.lower()}"])
    if found := ProjectQueries(store).get(text) or next(iter(known.values()), None):
        return [found]
    alike = [one for one in ProjectQueries(store).all() if one.name.casefold() == text.casefold()]
    return [one for one in alike if one.name == text] or alike


def place_of(store: Store, id: str, root: str) -> Place:
    """A folder of the project on this disk, or else a place that only stands for it."""
    for folder in filter(posixpath.isabs, [root, *ProjectQueries(store).folders(id)]):
        if (place := locate(folder)).exists and (found := find(store, place)) and found.id == id:
            return place
    project = ProjectQueries(store).get(id)
    return Place(root, remote=project.remote if project else "", exists=False, project=project.id if project else "")


def clones(store: Store, project: str) -> list[Place]:
    """Those that are on this disk, in the folders where they were last seen."""
    known = ProjectQueries(store).keys_of(project, "checkout:")
    found = map(locate, filter(posixpath.isabs, ProjectQueries(store).folders(project) if known else ()))
    return list({place.checkout: place for place in found if place.checkout in known}.values())


def is_settled(store: Store, place: Place) -> bool:
    """Whether `ensure` would learn nothing from this place."""
    projects, known = _matches(store, place)
    return len(projects) == 1 and not _new_keys(projects[0], place, known)


def ensure(store: Store, place: Place) -> Project:
    with store.transaction():
        _follow_remote(store, place)
        projects, known = _matches(store, place)
        if projects:
            project, *others = projects
            if others:
                merge(store, dict.fromkeys(others, "the same remote, clone or folder"), project)
                known = ProjectQueries(store).by_key(list(known))
            if not place.exists and (place.project or not place.remote):
                return project
        else:
            own = keys(place)
            id = ProjectQueries(store).unused_id(own[-2] if place.remote and len(own) > 1 else own[-1], *own)
            project = Project(id, 0, places.name_of(place), place.repository or place.root, "", 0)
        new = _new_keys(project, place, known)
        updated = project._replace(
            root=place.repository if place.checkout else project.root,
            remote=_remote(store, project, place, new, known),
            is_repository=int(bool(project.is_repository or place.repository)),
        )
        project = ProjectQueries(store).save(updated, new)
        if place.repository and folder_key(place.repository) not in known:
            _adopt_subfolders(store, project, place.repository)
        return project


def merge(store: Store, reasons: dict[Project, str], target: Project) -> None:
    ProjectQueries(store).merge(reasons, target)
    SessionQueries(store).offer_again(target.id, 1)  # what each had learned is weighed together
    SessionQueries(store).unsettle(target.id)


def times_named(keys: Sequence[str]) -> int:
    counts = (key.partition(" ")[2] for key in keys if key.startswith(NAMED))
    return max(map(int, filter(str.isdecimal, counts)), default=0)


def note_written(store: Store, project: str, place: Place, items: Sequence[str]) -> None:
    """Should its clones part, these stay with the one in which they were written."""
    if project and place.exists:
        ProjectQueries(store).note_origin(project, keys(place)[0 if place.checkout else -1], items)


def _matches(store: Store, place: Place) -> tuple[list[Project], dict[str, Project]]:
    """The projects that this place shows to be one, the one to keep first, and the keys that were looked up."""
    if named := place.project and ProjectQueries(store).get(place.project):
        return [named], {}
    own = keys(place)
    above = [] if place.checkout else [folder_key(folder) for folder in ancestors(place.root)]
    former = f"{FORMER_REMOTE}{place.remote} {place.repository}"
    known = ProjectQueries(store).by_key([*own, *above, former, *_births(place)])
    if not place.exists and former in known:
        return [known[former]], known
    by_clone = known.get(own[0]) if place.checkout else None
    by_remote = known.get(own[-2]) if place.remote and len(own) > 1 else None
    tenant = known.get(own[-1])
    if tenant and tenant not in (by_clone, by_remote) and _has_left(store, tenant, place, by_clone or by_remote):
        tenant = None
    found = list(dict.fromkeys(filter(None, [by_clone, tenant, by_remote])))
    found = [one for one in found if not ProjectQueries(store).are_split(one.id, found[0].id)]
    if by_clone and by_clone.remote and not hosted(place.remote):  # a remote that is a path does not outrank its own
        found = [by_clone]
    if not found and place.checkout:
        found = _moved_here(store, place)
    if not found:
        enclosing = (known[key] for key in above if key in known and _may_hold(known[key], place))
        found = [
            project for project in enclosing if project.is_repository or (place.exists and holds_work(project.root))
        ][:1]
    return sorted(found, key=lambda one: one != by_remote), known


def _may_hold(project: Project, place: Place) -> bool:
    return not (project.remote and place.remote) or project.remote == place.remote


def _has_left(store: Store, tenant: Project, place: Place, other: Project | None) -> bool:
    """Whether the project that is known by this folder is not the one that is in it now."""
    if different_repositories(tenant.remote, hosted(place.remote)):
        return True
    was_here = bool(ProjectQueries(store).keys_of(tenant.id, "checkout:"))
    if not place.checkout:  # a log may show that a remote moved, but not that two living clones are one
        return was_here and bool(
            other and other.remote != tenant.remote and ProjectQueries(store).keys_of(other.id, "checkout:")
        )
    # A clone whose remote has moved is recognised by its checkout, so this is another clone in an old folder.
    if tenant.remote and tenant.remote != place.remote:
        return was_here or bool(hosted(place.remote))
    return was_here and bool(other and ProjectQueries(store).by_key(keys(place)[:1]))


def _new_keys(project: Project, place: Place, known: dict[str, Project]) -> list[str]:
    """A log of a folder's former tenant must not take the folder from the present one."""
    own = [*keys(place), *_births(place)]
    if f"{FORMER_REMOTE}{place.remote} {place.repository}" in known and not place.exists:
        return []
    mine = {folder_key(place.repository or place.root)} if place.exists else set()
    return [key for key in own if key not in known or (key in mine and known[key].id != project.id)]


def _remote(store: Store, project: Project, place: Place, new: list[str], known: dict[str, Project]) -> str:
    """A clone on this disk knows better than an old log, but not better than the clones before it."""
    key = f"remote:{place.remote}"
    if place.remote == project.remote or not (key in new or (key in known and known[key].id == project.id)):
        return project.remote
    if project.remote and (not place.exists or any(one.remote == project.remote for one in clones(store, project.id))):
        return project.remote
    return place.remote


def _follow_remote(store: Store, place: Place) -> None:
    """A known clone has a new remote. The project moves with it, unless another of its clones stays behind."""
    clone, remote = f"checkout:{place.checkout}", f"remote:{hosted(place.remote)}"
    known = ProjectQueries(store).by_key([clone, remote]) if place.checkout and hosted(place.remote) else {}
    project, owner = known.get(clone), known.get(remote)
    if not project or (owner and (owner == project or ProjectQueries(store).are_split(project.id, owner.id))):
        return
    staying = [
        one for one in clones(store, project.id) if one.checkout != place.checkout and one.remote != place.remote
    ]
    if not project.remote:  # it may have been cloned from a folder in which no agent has worked
        sources = map(locate, filter(posixpath.isabs, ProjectQueries(store).folders(project.id)))
        staying += [one for one in sources if one.checkout and not one.remote]
    if staying and not any(one["reason"] == BY_HAND for one in ProjectQueries(store).merges(project.id)):
        part_from(store, project, place)
    elif project.remote and all(one.remote != project.remote for one in staying):
        leave_remote(store, project, place)


def part_from(store: Store, project: Project, place: Place) -> Project:
    """A fork, or a move to another owner or host, is still the same code, and keeps its rules."""
    left = [project.remote] if project.remote else set(ProjectQueries(store).folders(project.id)) - {place.repository}
    same = bare_name(place.remote) in map(bare_name, left)
    part: Project = load(wiring.SPLIT_PROJECT)(store, project, place, by_hand=False, shares_rules=same)
    return ProjectQueries(store).save(
        part, [f"{FORMER_REMOTE}{project.remote} {place.repository}"] if project.remote else []
    )


def leave_remote(store: Store, project: Project, place: Place) -> None:
    """The old remote then stands only for this clone's old logs: a new clone of a template is not this project."""
    old = [one for one in ProjectQueries(store).keys_of(project.id, "remote:") if one != place.remote]
    ProjectQueries(store).drop_keys([f"remote:{one}" for one in old])
    ProjectQueries(store).save(project._replace(remote=""), [f"{FORMER_REMOTE}{one} {place.repository}" for one in old])
    is_outdated = bare_name(project.name) in {*map(bare_name, old)} - {bare_name(place.remote)}
    if is_outdated and not ProjectQueries(store).by_key([NAMED + project.id]):
        ProjectQueries(store).rename(project.id, places.name_of(place))


def _births(place: Place) -> list[str]:
    """A repository with no remote has nothing else that survives a move to another disk."""
    if not place.checkout or place.remote:
        return []
    marks = [place.checkout.partition(":")[2], git_files.first_move(places.on_disk(place.repository))]
    return [f"{BIRTH}{mark} {place.checkout}" for mark in marks if mark]


def _moved_here(store: Store, place: Place) -> list[Project]:
    """A copy of a repository that is still there is a new one."""
    alike = {
        project
        for birth in _births(place)
        for project in ProjectQueries(store).starting_with(birth.partition(" ")[0] + " ").values()
    }
    gone = [project for project in alike if not clones(store, project.id) and not project.remote]
    return gone if len(gone) == 1 else []


def _adopt_subfolders(store: Store, project: Project, folder: str) -> None:
    """Logs can name a vanished repository's subfolder before they name its top."""
    inside = {
        other: "a folder inside it"
        for other in ProjectQueries(store).starting_with(f"{folder_key(folder)}/").values()
        if folder_key(other.root).startswith(f"{folder_key(folder)}/") and not worktrees.is_home_or_above(folder)
        if other.id != project.id and not posixpath.exists(places.on_disk(other.root))
        if other.remote in ("", project.remote) and not ProjectQueries(store).keys_of(other.id, "checkout:")
        if not ProjectQueries(store).are_split(other.id, project.id)
    }
    if inside:
        merge(store, inside, project)
