"""Finds an export's project in this store, where it may have other paths and another id.

Two stores that meet settle on the least of a project's ids, and keep the others as keys, so that from then on the
same words get the same id in both.
"""

from hardwon.capture import places, remotes
from hardwon.capture.project_queries import FORMER_ID, Project, ProjectQueries
from hardwon.capture.projects import times_named
from hardwon.core.model import Json, Place
from hardwon.store import Store


def place_of(row: Json) -> Place:
    return Place(row["root"], row["root"] * bool(row["is_repository"]), _canonical(row["remote"]), exists=False)


def adopt(store: Store, row: Json, chosen: str | None, *, trusted: bool) -> Project:
    """`chosen` is a project that the user says it is. Someone else's export joins no two projects, and renames none."""
    row = row | {"remote": _canonical(row["remote"])}
    keys = [one["key"] for one in row["project_keys"]]
    keys = [f"remote:{_canonical(key[7:])}" if key.startswith("remote:") else key for key in keys]
    known = ProjectQueries(store).by_key([*keys, FORMER_ID + row["id"]])
    ids = [chosen or "", row["id"], *(key.removeprefix(FORMER_ID) for key in keys if key.startswith(FORMER_ID))]
    by_key = [project for key, project in sorted(known.items()) if not _is_other(key, project, row)]
    same = list(dict.fromkeys([*filter(None, map(ProjectQueries(store).get, ids)), *by_key]))
    same = [one for one in same if one.id == chosen or not _stays_apart(store, one, row, known)]
    given = Project(row["id"], 0, row["name"], row["root"], row["remote"], row["is_repository"])
    if ProjectQueries(store).get(given.id) not in (None, *same) or known.get(FORMER_ID + given.id) not in (None, *same):
        given = given._replace(id=same[0].id if same else ProjectQueries(store).unused_id(f"remote:{given.remote}"))
    same = [one for one in same if not ProjectQueries(store).are_split(one.id, same[0].id)]
    here = same[0] if same else given
    id = min(one.id for one in (given, *same)) if trusted else here.id
    project = next((one for one in same if one.id == id), here._replace(id=id, number=0))
    project = project._replace(root=here.root, remote=here.remote or given.remote)
    new_keys = [key for key in [*keys, FORMER_ID + given.id] if key not in known and key != FORMER_ID + id]
    ours = max((times_named(ProjectQueries(store).keys_of(one.id)), one.name) for one in (here, *same))
    naming = max(ours, (times_named(keys), row["name"]))  # the last name that a person gave it stands
    project = ProjectQueries(store).save(project, new_keys if trusted or not same else _former(store, new_keys))
    if others := [other for other in same if trusted and other.id != id]:
        ProjectQueries(store).merge(dict.fromkeys(others, "the same project in an export"), project)
    if trusted and naming[0]:
        ProjectQueries(store).rename(project.id, naming[1])
    return project


def _stays_apart(store: Store, project: Project, row: Json, known: dict[str, Project]) -> bool:
    """An id, once a template's, can have gone two ways. Two remotes are one project only if a clone had both."""
    if ProjectQueries(store).are_split(project.id, row["id"]):
        return True
    shared = [key for key, one in known.items() if one == project and key.startswith(("remote:", "checkout:"))]
    ours, theirs = places.hosted(project.remote), places.hosted(row["remote"])
    return bool(ours and theirs) and ours != theirs and not shared


def _canonical(remote: str) -> str:
    """An earlier release wrote it as it was spelled."""
    return places.hosted(remote) and remotes.respelled(remote)


def _is_other(key: str, project: Project, row: Json) -> bool:
    """Two machines can have different repositories at one path."""
    return key.startswith("folder:") and remotes.different_repositories(project.remote, row["remote"])


def _former(store: Store, keys: list[str]) -> list[str]:
    return [
        key for key in keys if key.startswith(FORMER_ID) and not ProjectQueries(store).get(key.removeprefix(FORMER_ID))
    ]
