"""Groups an earlier release's projects as this one would: parts those that were wrongly one, and joins slivers."""

from hardwon.capture import places, projects, remotes, worktrees
from hardwon.capture.joining import joiner
from hardwon.capture.project_queries import BIRTH, NAMED, Project, ProjectQueries
from hardwon.capture.regrouping_queries import RegroupingQueries
from hardwon.core.config import Config
from hardwon.core.model import Place, SessionRef
from hardwon.projects import parting
from hardwon.store import Store

_BATCH = 10


def step(store: Store, config: Config, after: str) -> str | None:
    batch = [one for one in ProjectQueries(store).all() if one.number > int(after or 0)][:_BATCH]
    if not batch:
        joiner.join_all(store)  # it reads outside any transaction, and writes one repository at a time
        return None
    for one in batch:
        with store.transaction():
            for mend in (_respell, _leave_home, _part_clones, _note_clones, _name):
                if project := ProjectQueries(store).get(one.id):
                    mend(store, project)
    return str(batch[-1].number)


def _respell(store: Store, project: Project) -> None:
    """A project whose remote is another's under a different spelling joins it."""
    old = ProjectQueries(store).keys_of(project.id, "remote:")
    new = [f"remote:{remotes.respelled(one)}" for one in old]
    owners = set(ProjectQueries(store).by_key(new).values()) - {project}
    remote = places.hosted(project.remote) and remotes.respelled(project.remote)
    ProjectQueries(store).drop_keys([f"remote:{one}" for one in old])
    unknown = [key for key in new if not ProjectQueries(store).by_key([key])]
    project = ProjectQueries(store).save(project._replace(remote=remote), unknown)
    if owner := next((one for one in owners if one.remote == remote), None):
        projects.merge(store, {project: "the same remote, spelled otherwise"}, owner)


def _leave_home(store: Store, project: Project) -> None:
    """`~/.worktrees/x` was taken for a worktree of the home, and `.` for a folder."""
    if project.root and not project.root.strip("./") and project.root != "/":
        projects.merge(store, {project: "its logs name no folder"}, projects.ensure(store, Place("", exists=False)))
        return
    for root in sorted({row["root"] for row in RegroupingQueries(store).sessions(project.id)}):
        worktree = worktrees.at(root)
        is_under = root.startswith(f"{project.root}/") and not places.locate(root).repository
        if is_under and worktree and not worktree.inside and "/." in root.removeprefix(project.root):
            place = places.of_session(SessionRef("", "", root))
            parting.take_out(store, project, place, by_hand=False)


def _part_clones(store: Store, project: Project) -> None:
    """Clones of one template stayed one project, whatever remotes they were given."""
    clones = [one for one in projects.clones(store, project.id) if places.hosted(one.remote)]
    # The project stays with the clones whose remote it is named after, or else with the latest.
    staying = next((one for one in clones if places.name_of(one) == project.name), None)
    staying = staying or next((one for one in clones if one.remote == project.remote), None) or next(iter(clones), None)
    if not staying:
        return
    project = ProjectQueries(store).save(project._replace(remote=staying.remote), [])
    for clone in clones:
        if clone.remote != staying.remote:
            projects.part_from(store, ProjectQueries(store).get(project.id) or project, clone)
            projects.ensure(store, clone)
    projects.leave_remote(store, ProjectQueries(store).get(project.id) or project, staying)
    projects.ensure(store, staying)


def _note_clones(store: Store, project: Project) -> None:
    """So that one with no remote is known again on another disk, even if it has been moved already."""
    if not project.remote:
        known = ProjectQueries(store).keys_of(project.id, "checkout:")
        ProjectQueries(store).save(project, [f"{BIRTH}{clone.partition(':')[2]} {clone}" for clone in known])
    for clone in projects.clones(store, project.id):
        projects.ensure(store, clone)


def _name(store: Store, project: Project) -> None:
    """It was named after the last part of its remote or folder, whatever that was."""
    place = Place(project.root, remote=project.remote, exists=False)
    clones, worktree = projects.clones(store, project.id), worktrees.at(project.root)
    is_sliver = worktree and worktree.name and not (clones or project.remote)
    is_empty = places.name_of(Place(f"/x/{project.name}")) != project.name
    if (is_sliver or is_empty) and not ProjectQueries(store).by_key([NAMED + project.id]):
        ProjectQueries(store).rename(project.id, places.name_of(clones[0] if clones else place))
