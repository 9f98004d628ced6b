"""The projects, and the buttons that regroup, exclude and share them."""

from typing import NamedTuple

from hardwon.capture import places
from hardwon.capture.records import KnownProject
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.figures import counted
from hardwon.core.model import Place
from hardwon.projects import actions
from hardwon.reports import stamps
from hardwon.reports.pages.asked import paging
from hardwon.runtime.page import Form, Outcome, Press, Stale, View, Visit, require_saved_setting
from hardwon.runtime.runtime import Runtime
from hardwon.teams.actions import join_team, sharing, withdraw_project

_PAGE = "/projects"


class ProjectRow(NamedTuple):
    project: KnownProject
    folders: list[str]
    exclusions: list[str]  # the patterns that cover any of it


def projects(visit: Visit) -> View:
    runtime, page = visit.runtime, paging(visit).of(visit.projects)
    rows = (ProjectRow(one, actions.project_folders(runtime, one), _exclusions(runtime, one)) for one in page.items)
    return View("projects.html", {"rows": page.holding(rows), "team": sharing(runtime)})


def rename(runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    old = _as_seen(runtime, id, form)
    new = actions.rename_project(runtime, actor, form.get("name", ""), project=old)
    undo = Press(f"/project/{id}/rename", {"name": old.name, stamps.FIELD + id: stamps.stamp(new)})
    return Outcome(f"Renamed {old.name} to {new.name}.", _PAGE, undo)


def merge(runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    source = _as_seen(runtime, id, form)
    done = actions.merge_projects(runtime, actor, [source], known(runtime, form.get("into", "")))
    notice = f"Merged {source.name}, with {counted(done.sessions, 'session')}, into {done.project.name}."
    return Outcome(notice, _PAGE, Press(f"/project/{done.project.id}/split", {"part": id}))


def split(runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    whole, part = _as_seen(runtime, id, form), form.get("part", "")
    if part not in (*actions.project_folders(runtime, whole), *(one.id for one in whole.merged)):
        raise NotFound(f"That is no longer a part of {whole.name}.")
    done = actions.split_project(runtime, actor, part)
    notice = f"{done.project.name} is a project of its own, with {counted(done.sessions, 'session')}."
    return Outcome(notice, _PAGE, Press(f"/project/{done.project.id}/merge", {"into": id}))


def exclude(runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    """Its remote covers clones that are yet to be made."""
    require_saved_setting("exclude")
    project = _as_seen(runtime, id, form)
    if not (names := _names(runtime, project)):
        raise InvalidInput(f"{project.name} has no folder and no remote to exclude.")
    for name in names:
        actions.exclude(runtime, actor, name)
    notice = f"{project.name} is excluded: nothing more is captured or recalled there. What is stored stays."
    return Outcome(notice, _PAGE, Press(f"/project/{id}/include"))


def include(runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    require_saved_setting("exclude")
    project = _as_seen(runtime, id, form)
    covering, names = _exclusions(runtime, project), _names(runtime, project)
    if wider := [pattern for pattern in covering if pattern not in names]:
        raise InvalidInput(
            f"{project.name} is excluded by the pattern `{wider[0]}`, which may cover more. "
            "`hardwon exclude --remove PATTERN` takes that away."
        )
    for pattern in covering:
        actions.exclude(runtime, actor, pattern, remove=True)
    return Outcome(f"{project.name} is included again.", _PAGE)


def share(runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    project = _as_seen(runtime, id, form)
    if not runtime.config.team_url:
        raise InvalidInput("You have joined no team. `hardwon team join URL` joins one.")
    team = join_team(runtime, actor, project=project)
    paused = team.problem or next((one.paused for one in team.projects if one.remote == project.remote), None)
    notice = f"{project.name} is shared through {team.database}." + f" But nothing is sent: {paused}" * bool(paused)
    return Outcome(notice, _PAGE, Press(f"/project/{id}/withdraw"))


def withdraw(runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    team = withdraw_project(runtime, actor, project := _as_seen(runtime, id, form))
    return Outcome(f"Your work in {project.name} is out of {team.database}. You keep all of it.", _PAGE)


def known(runtime: Runtime, id: str) -> KnownProject:
    if found := next((one for one in actions.list_projects(runtime) if one.id == id), None):
        return found
    raise Stale("That project has been merged with another, or forgotten.", _PAGE)


def _as_seen(runtime: Runtime, id: str, form: Form) -> KnownProject:
    now = stamps.stamp(project := known(runtime, id))
    if form.get(stamps.FIELD + id, now) != now:
        raise Stale(f"This project has been renamed or regrouped since the page was made. It is {project.name}.", _PAGE)
    return project


def _names(runtime: Runtime, project: KnownProject) -> list[str]:
    return list(filter(None, dict.fromkeys([project.remote, *actions.project_folders(runtime, project)])))


def _exclusions(runtime: Runtime, project: KnownProject) -> list[str]:
    folders = actions.project_folders(runtime, project) or [project.root] if runtime.config.exclude else []
    found = [Place(folder, remote=project.remote or "") for folder in folders]
    return [one for one in runtime.config.exclude if any(places.is_excluded(place, "", (one,)) for place in found)]
