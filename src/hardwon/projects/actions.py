"""Seeing and correcting how work is grouped into projects, and keeping Hardwon out of one."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from hardwon import wiring
from hardwon.capture import places, projects
from hardwon.capture.imported import Moved
from hardwon.capture.listing import known_projects
from hardwon.capture.project_queries import NAMED, SPLIT, MergeRow, Project, ProjectQueries
from hardwon.capture.records import KnownProject
from hardwon.capture.regrouping_queries import RegroupingQueries
from hardwon.capture.sanitise import safe_text
from hardwon.core import config, globs
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput, NotFound, StoreError
from hardwon.core.files import locked
from hardwon.core.home import Home
from hardwon.core.loading import load
from hardwon.core.model import Place
from hardwon.projects import parting
from hardwon.projects.records import Regrouped
from hardwon.runtime.action import ANYONE, USER_ONLY, Fresh, reads, require, writes
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.text.plain import one_line

_LONGEST_NAME = 100


@reads()
def list_projects(runtime: Runtime, *, look: bool = False) -> list[KnownProject]:
    """The latest worked on first. With `look`, each clone on this disk is first checked for a new remote."""
    if look:
        runtime.note_clones()
    return known_projects(runtime.store)


@reads()
def known_project(runtime: Runtime, project: Folder = None) -> KnownProject | None:
    """The project of a folder, if it has one yet."""
    found = runtime.project(project)
    return next((one for one in list_projects(runtime) if found and one.id == found.id), None)


@reads()
def project_folders(runtime: Runtime, project: Folder = None) -> list[str]:
    """Its clones, and the other folders that it is known by. Some may be gone."""
    return list(filter(None, ProjectQueries(runtime.store).folders(runtime.stored_project(project).id)))


@writes(USER_ONLY)
def merge_projects(
    runtime: Runtime, actor: Actor, sources: Folder | Sequence[Folder], into: Folder = None
) -> Regrouped:
    """Make the sources part of another project, which keeps its name and remote. `split_project` undoes it."""
    named = sources if isinstance(sources, Sequence) and not isinstance(sources, str) else [sources]
    found = list(dict.fromkeys(map(runtime.stored_project, named)))
    known = runtime.project(into)
    if known in found:
        raise InvalidInput(f"{known.name if known else into} is one project already.")
    with _regrouping(runtime):
        store = runtime.store
        target = _current(runtime, known.id if known else runtime.own_project(into))
        found = [_current(runtime, one.id) for one in found]
        for check in wiring.BEFORE_MERGING_PROJECTS:
            load(check)(store, found, target)
        sessions = sum(len(RegroupingQueries(store).sessions(one.id)) for one in found)
        projects.merge(store, dict.fromkeys(found, projects.BY_HAND), target)
        ids = {target.id, *ProjectQueries(store).former_ids(target.id)}
        pairs = ProjectQueries(store).keys_of(target.id, SPLIT)
        ProjectQueries(store).drop_keys([SPLIT + pair for pair in pairs if set(pair.split()) <= ids])
    return Regrouped(_known(runtime, target.id), sessions, tuple(one.id for one in found))


@writes(USER_ONLY)
def split_project(runtime: Runtime, actor: Actor, part: str | os.PathLike[str]) -> Regrouped:
    """Undo a merge, or make a project of one clone or folder. They are never joined again, except by hand.

    `part` is the id, name or folder of a project that was merged, or any other folder of a project.
    """
    text = os.fspath(part)
    is_here = os.path.isdir(os.path.expanduser(text))
    place = runtime.place(os.path.abspath(os.path.expanduser(text))) if is_here else None
    if place:
        runtime.project_at(place)
    with _regrouping(runtime):
        if merge := _merge_of(runtime, text, place):
            old, new = merge["project"], parting.undo(runtime.store, merge)
        else:
            whole, place = _holding(runtime, text, place)
            old, new = whole.id, parting.take_out(runtime.store, whole, place, by_hand=True)
    described = _known(runtime, new.id)
    return Regrouped(described, described.sessions, (old,))


@writes(USER_ONLY)
def rename_project(runtime: Runtime, actor: Actor, name: str, *, project: Folder = None) -> KnownProject:
    name, found = one_line(safe_text(name)), runtime.stored_project(project)
    if not name.strip(".") or len(name) > _LONGEST_NAME or name[0] in "-~" or {"/", "\\"} & set(name):
        raise InvalidInput(f"A name has 1 to {_LONGEST_NAME} characters, and must not look like a path or an option.")
    with _regrouping(runtime):
        if others := [one for one in projects.called(runtime.store, name) if one.id != found.id]:
            raise InvalidInput(f"{name} already names the project {others[0].id}, in {others[0].root}.")
        times = 1 + projects.times_named(ProjectQueries(runtime.store).keys_of(found.id))  # so that it travels
        ProjectQueries(runtime.store).save(
            _current(runtime, found.id), [NAMED + found.id, f"{NAMED}{found.id} {times}"]
        )
        ProjectQueries(runtime.store).rename(found.id, name)
    return _known(runtime, found.id)


def join_vanished(runtime: Runtime) -> None:
    from hardwon.capture.joining import joiner

    with suppress(StoreError):  # the next import tries again
        joiner.join_all(runtime.store)


def watch_moves(runtime: Runtime) -> Callable[[], tuple[Moved, ...]]:
    """Returns a function that says which sessions have changed project since, and makes that undoable."""
    store = runtime.store
    before = {row["id"]: row["project"] for row in RegroupingQueries(store).sessions()}

    def moves() -> tuple[Moved, ...]:
        counts = Counter[tuple[Project, Project]]()
        known = {one.id: one for one in ProjectQueries(store).all()}
        with store.transaction():
            for row in RegroupingQueries(store).sessions():
                if (old := known.get(before.get(row["id"], ""))) and old.id != row["project"]:
                    ProjectQueries(store).note_origin(row["project"], old.id, [row["id"]])
                    counts[old, known[row["project"]]] += 1
            for old, new in counts:
                ProjectQueries(store).note_merge(old, new.id, parting.IMPORTED)
        return tuple(Moved(count, old.name, old.id, new.name) for (old, new), count in counts.items())

    return moves


@writes(ANYONE, Fresh.AS_IS)
def exclude(
    runtime: Runtime, actor: Actor, pattern: str | os.PathLike[str] | None = None, *, remove: bool = False
) -> tuple[str, ...]:
    """Stop capturing and recalling in a folder, a glob or a remote, or start again. Returns all exclusions."""
    if pattern is None:
        return runtime.config.exclude
    require(USER_ONLY, actor, "change what is excluded")
    text = os.fspath(pattern)
    if os.path.isdir(os.path.expanduser(text)):
        place = runtime.place(text)
        text = place.repository or place.root
    saved = config.load(runtime.config.home).exclude  # another process may have changed them since this one began
    if remove and text not in saved:
        raise NotFound(f"{text} is not excluded. `hardwon exclude` lists what is.")
    if not remove:
        globs.check(text)
    patterns = [other for other in saved if other != text] + ([] if remove else [text])
    config.save(runtime.config, "exclude", patterns)
    runtime.config = replace(runtime.config, exclude=tuple(patterns))
    return runtime.config.exclude


@contextmanager
def _regrouping(runtime: Runtime) -> Iterator[None]:
    # A learner would write under the project that it had read.
    with locked(Home(runtime.config.home).learning_lock), runtime.store.transaction():
        yield


def _current(runtime: Runtime, id: str) -> Project:
    if not (found := ProjectQueries(runtime.store).get(id)):
        raise NotFound(f"The project {id} has just been merged with another. Try again.")
    return found


def _known(runtime: Runtime, id: str) -> KnownProject:
    return next(one for one in list_projects(runtime) if one.id == id)


def _merge_of(runtime: Runtime, text: str, place: Place | None) -> MergeRow | None:
    merges = ProjectQueries(runtime.store).merges()
    folder = (place.repository or place.root) if place else places.normal(os.path.expanduser(text))
    found = [row for row in merges if text == row["id"] or (folder and folder == row["root"])]
    found = found or [row for row in merges if not place and row["name"].casefold() == text.casefold()]
    if len({row["id"] for row in found}) > 1:
        choices = ", ".join(f"{row['id']} ({row['root']})" for row in found)
        raise InvalidInput(f"{len(found)} merged projects fit {text}. Give one of: {choices}.")
    return found[0] if found else None


def _holding(runtime: Runtime, text: str, place: Place | None) -> tuple[Project, Place]:
    """The project that has more than this folder, and the folder's place."""
    store, folder = runtime.store, places.normal(os.path.expanduser(text))
    if place and place.root != place.repository != "":
        raise InvalidInput(f"{place.root} is a worktree of {place.repository}, and cannot be split from it.")
    place = place or Place(folder, folder, exists=False)
    ran_here = [row["project"] for row in RegroupingQueries(store).sessions() if row["root"] == place.root != ""]
    key = places.folder_key(place.root)
    whole = ProjectQueries(store).by_key([key]).get(key) or (
        ProjectQueries(store).get(ran_here[0]) if ran_here else None
    )
    if not whole:
        raise NotFound(f"{text} is no merged project, and no folder of one. `hardwon projects show` lists them.")
    if [*map(places.folder_key, ProjectQueries(store).folders(whole.id))] == [key]:
        raise InvalidInput(f"{place.root} is all there is of the project {whole.name}.")
    return whole, place
