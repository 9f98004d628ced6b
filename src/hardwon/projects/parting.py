"""Takes a part out of a project: a clone or folder, or a project that was merged into it.

Sessions go by where they ran, and the rest by where it was written. What a person wrote is never dropped: where nothing
says which side it belongs to, both keep it.
"""

import time
from collections.abc import Collection
from functools import cache

from hardwon.capture import places
from hardwon.capture.project_queries import (
    BIRTH,
    FORMER_ID,
    FORMER_REMOTE,
    PARTED,
    SPLIT,
    MergeRow,
    Project,
    ProjectQueries,
)
from hardwon.capture.regrouping_queries import RegroupingQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.model import CURRENT_STATUSES, Place
from hardwon.memories import writing
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow
from hardwon.projects.queries import PartingQueries
from hardwon.store import Store

IMPORTED = "moved by import --project"


def take_out(store: Store, project: Project, place: Place, *, by_hand: bool, shares_rules: bool = False) -> Project:
    """Make a project of a clone or a folder. With `shares_rules`, it keeps a copy of all that people wrote."""
    folder = place.repository or place.root
    keys = _keys_of_folders(store, project, [folder]) | {places.folder_key(folder)}
    left = [one for one in ProjectQueries(store).folders(project.id) if places.folder_key(one) not in keys]
    remote = places.hosted(place.remote)
    owner = ProjectQueries(store).by_key([f"remote:{remote}"]).get(f"remote:{remote}")
    is_own = remote != project.remote and owner in (None, project)
    keys |= {f"remote:{remote}"} if remote and is_own else set()
    name = places.name_of(place if is_own or not by_hand else Place(place.root, folder, exists=place.exists))
    id = ProjectQueries(store).unused_id(
        f"remote:{remote}" if remote and is_own else places.folder_key(folder), *sorted(keys)
    )
    part = Project(id, 0, name, folder, remote if is_own else "", int(bool(place.repository)))
    part = ProjectQueries(store).save(part, [*keys, f"{SPLIT if by_hand else PARTED}{id} {project.id}"])
    sessions = _sessions_in(store, project, [folder], left)
    _divide(store, project, part, sessions | keys, copies="all" if shares_rules else "doubtful")
    return part


def undo(store: Store, merge: MergeRow) -> Project:
    """Give a merged project back what it had, and what has been done in its folders since."""
    project = ProjectQueries(store).get(merge["project"])
    assert project
    had = {item for item, origins in PartingQueries(store).origins(project.id).items() if merge["id"] in origins}
    PartingQueries(store).drop_merge(merge["id"], project.id)
    if part := ProjectQueries(store).get(merge["id"]):  # only sessions had left it
        _divide(store, project, part, had, copies="none")
        return part
    had |= {FORMER_ID + id for id in had} & set(ProjectQueries(store).keys_of(project.id))
    folders = [one for one in ProjectQueries(store).folders(project.id) if places.folder_key(one) in had]
    left = [one for one in ProjectQueries(store).folders(project.id) if one not in folders]
    had |= _keys_of_folders(store, project, folders) | _sessions_in(
        store, project, folders, left, merge["last_session"]
    )
    remote = merge["remote"] if f"remote:{merge['remote']}" in had else ""
    ProjectQueries(store).drop_keys([FORMER_ID + merge["id"]])
    part = Project(merge["id"], 0, merge["name"], merge["root"], remote, merge["is_repository"])
    part = ProjectQueries(store).save(part, [f"{SPLIT}{part.id} {project.id}"])
    _divide(store, project, part, had, copies="none")
    return part


def _keys_of_folders(store: Store, project: Project, folders: Collection[str]) -> set[str]:
    clones = {place.checkout for place in map(places.locate, folders) if place.repository in folders} - {""}
    wanted = {*map(places.folder_key, folders), *(f"checkout:{clone}" for clone in clones)}
    return {
        key
        for key in ProjectQueries(store).keys_of(project.id)
        if key in wanted
        or (key.startswith((BIRTH, FORMER_REMOTE)) and key.endswith(tuple(f" {one}" for one in (*clones, *folders))))
    }


def _sessions_in(store: Store, project: Project, folders: list[str], others: list[str], after: int = 0) -> set[str]:
    """Those that ran in these folders or their worktrees, and not in one of the `others` that lies inside."""
    inside = dict.fromkeys(map(places.folder_key, others), False) | dict.fromkeys(map(places.folder_key, folders), True)

    @cache
    def is_theirs(root: str) -> bool:
        place = places.locate(root) if root.startswith("/") else Place(root)
        nearest = map(places.folder_key, [root, place.repository or root, *places.ancestors(root)])
        return next((inside[key] for key in nearest if key in inside), False)

    rows = RegroupingQueries(store).sessions(project.id)
    return {row["id"] for row in rows if row["number"] > after and is_theirs(row["root"])}


def _divide(store: Store, project: Project, part: Project, going: set[str], copies: str) -> None:
    """`going` is the ids and keys that are known to go. `copies` is of which memories: none, doubtful or all."""
    origins, sources = PartingQueries(store).origins(project.id), PartingQueries(store).sources(project.id)
    rows = MemoryQueries(store).by_ids(list(sources))
    # For each item, whether each clone or session that it came from goes.
    sides = {}
    for item, sessions in sources.items():
        clones = {origin for origin in origins.get(item, ()) if ":" in origin}
        sides[item] = {True} if item in going else {one in going for one in clones or sessions}
    for row in sorted(rows.values(), key=lambda row: row["updated_at"]):  # a correction follows what it corrects
        if (successor := row["superseded_by"]) in sides and not sides[successor]:
            sides[successor] = sides[row["id"]]
    going = going | {item for item, side in sides.items() if side == {True}}
    PartingQueries(store).move(going, project, part)
    _rest_elsewhere(store, project, part)
    for id, row in rows.items():
        is_doubtful = len(sides[id]) == 2 or (not sides[id] and copies == "doubtful")
        if row["superseded_by"] in rows and (id in going) != (row["superseded_by"] in going):
            if row["author"] != "learned":  # the other side's word had replaced it
                row = row | {"project": part.id if id in going else project.id}
                writing.set_status(store, row, "active", time.time())
        elif (is_doubtful or (copies == "all" and id not in going)) and _is_written(row):
            _copy(store, row, project if id in going else part)
    PartingQueries(store).cut_ties(project.id, part.id)
    for one in (project, part):
        SessionQueries(store).offer_again(one.id, 1)
        SessionQueries(store).unsettle(one.id)


def _is_written(row: MemoryRow) -> bool:
    """What was only learned is learned again, from each side's own sessions. A teammate's stays with the team."""
    return row["author"] != "learned" and not row["received"] and row["status"] in CURRENT_STATUSES


def _copy(store: Store, row: MemoryRow, project: Project) -> None:
    id = writing.id_in(store, project.id, row["kind"], row["text"])
    if not MemoryQueries(store).by_ids([id]):
        writing.save(store, row | {"id": id, "project": project.id}, ())
        PartingQueries(store).copy_parts(row["id"], id)


def _rest_elsewhere(store: Store, project: Project, part: Project) -> None:
    """The folder or remote by which it was shown may have gone with the part."""
    folders, remotes = ProjectQueries(store).folders(project.id), ProjectQueries(store).keys_of(project.id, "remote:")
    root = project.root
    if places.folder_key(root) not in map(places.folder_key, folders):
        root = max(folders, key=lambda folder: places.locate(folder).exists, default=root)
    remote = project.remote if project.remote in remotes else next(iter(remotes), "")
    ProjectQueries(store).save(project._replace(root=root, remote=remote), [f"{PARTED}{project.id} {part.id}"])
