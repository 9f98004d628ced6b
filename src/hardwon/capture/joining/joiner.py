"""Finds the repository of each project whose folders are gone. Where two fit equally well, it joins neither.

A path alone counts only where a tool has put the repository's name in it. Any other likeness of names needs a commit
or a branch in common. Two hosted remotes are joined only if one clone has had both.
"""

import re
from collections.abc import Callable, Iterable

from hardwon.capture import places, projects, worktrees
from hardwon.capture.joining.evidence import ProjectEvidence
from hardwon.capture.project_queries import FORMER_REMOTE, SPLIT, Project, ProjectQueries
from hardwon.capture.regrouping_queries import RegroupingQueries
from hardwon.capture.remotes import bare_name, different_repositories
from hardwon.core.model import Place
from hardwon.store import Store

_OFFERED = "offered:"  # starts a key, and a clone follows: the vanished folders have been held against it
_COMMON_BRANCH = (
    r"main|master|trunk|dev|develop(?:ment)?|staging|prod(?:uction)?|next|test|wip|fix|docs|gh-pages|v?[\d.]+"
)
_SCRATCH = r"/(?:tmp|var/folders|Temp|scratch\w*|workspaces)/"
_LOOPBACK = r"(?:localhost|127\.[\d.]+|\[::1\])/"
_ENOUGH_COMMITS = 3  # to show that two have one history, or have not


def join_all(store: Store) -> int:
    """Returns how many projects were merged into others."""
    joiner = _Joiner(store)
    joiner.plan(joiner.dossiers)
    joiner.pool_the_rest()
    return joiner.carry_out()


def offer(store: Store, clone: Place, project: Project | None, wait: float) -> bool:
    """Give a clone that is seen for the first time the vanished worktrees that are named after it."""
    if project and ProjectQueries(store).by_key([_OFFERED + clone.checkout]):
        return False
    names = {bare_name(clone.repository), bare_name(clone.remote)}
    alike = {
        one.id
        for one in ProjectQueries(store).all()
        if one != project and (bare_name(one.name) in names or worktrees.is_named_after(one.root, clone.repository))
    }
    joined = 0
    if alike:
        joiner = _Joiner(store, None if project else clone)
        joiner.plan(one for one in joiner.dossiers if one.project.id in alike)
        joined = joiner.carry_out(wait)
    if project:
        with store.transaction(wait):
            if found := projects.find(store, clone):
                ProjectQueries(store).save(found, [_OFFERED + clone.checkout])
    return bool(joined)


class _Joiner:
    def __init__(self, store: Store, new_clone: Place | None = None) -> None:
        self._store, self._new_clone, self._keys = store, new_clone, ProjectQueries(store).keys()
        by_id = {one.id: ProjectEvidence(store, one) for one in ProjectQueries(store).all()}
        for id, root, branch, sessions in RegroupingQueries(store).workplaces():
            # A session that a person filed here says nothing about this repository.
            if (one := by_id.get(id)) and root and self._keys.get(places.folder_key(root), id) == id:
                one.folders.add(root)
                one.branches.update([branch] if branch and not re.fullmatch(_COMMON_BRANCH, branch) else [])
                one.sessions += sessions
        split = {key.removeprefix(SPLIT).split()[0] for key in self._keys if key.startswith(SPLIT)}
        self._left_alone = split | {
            one["project"] for one in ProjectQueries(store).merges() if one["reason"] == projects.BY_HAND
        }
        self.dossiers = [one for one in by_id.values() if one.folders and not (one.project.id in split and one.is_gone)]
        if new_clone:
            stand_in = Project("", 0, "", new_clone.repository, new_clone.remote, 1)
            self.dossiers.append(ProjectEvidence(store, stand_in, new_clone))
        self._by_remote = {key[7:]: by_id[id] for key, id in self._keys.items() if key[:7] == "remote:" and id in by_id}
        self._by_remote |= {
            one.remote: one for one in self.dossiers if one.remote and one.remote not in self._by_remote
        }
        self._planned: dict[ProjectEvidence, tuple[ProjectEvidence, str]] = {}
        self._anchors: list[ProjectEvidence] = []

    def plan(self, dossiers: Iterable[ProjectEvidence]) -> None:
        gone = [one for one in dossiers if one.is_gone and one.project.id not in self._left_alone]
        gone.sort(key=lambda one: (one.is_worktree, -one.sessions, one.project.root))
        for rule, reason in (
            (self._by_logged_remote, "its logs name the same remote"),
            (self._by_proxied_remote, "its logs name the same remote, behind a proxy"),
            (self._by_listing, "git listed it as a worktree"),
            (self._by_former_remote, "a clone had its remote before"),
            (self._by_history, "a commit or branch in common"),
            (self._by_layout, "a worktree, by its path"),
        ):
            self._note_anchors()
            for one in gone:
                if one not in self._planned and (target := self._chosen(one, rule(one))):
                    self._planned[one] = target, reason

    def pool_the_rest(self) -> None:
        """The worktrees of a repository that is not known otherwise are still one project."""
        first: dict[str, ProjectEvidence] = {}
        for one in self.dossiers:
            if one.is_worktree and not (one.remote or one in self._planned or one.project.id in self._left_alone):
                name, pool = one.layouts[0].name, one.layouts[0].pool
                is_one_name = name and not self._namesakes(one)
                if pool and (target := first.setdefault(bare_name(name) if is_one_name else pool, one)) is not one:
                    self._planned[one] = target, "a worktree, by its path"

    def carry_out(self, wait: float | None = None) -> int:
        store, merged = self._store, 0
        groups: dict[ProjectEvidence, dict[Project, str]] = {}
        for one, (_, reason) in self._planned.items():
            groups.setdefault(self._final(one), {})[one.project] = reason
        for one in self.dossiers:
            learned_remote = one.remote and not one.project.remote and one not in self._planned
            if one not in groups and not learned_remote:
                continue
            with store.transaction(wait):  # another process may have changed any of them
                clone = None if one.project.id else self._new_clone
                target = projects.ensure(store, clone) if clone else ProjectQueries(store).get(one.project.id)
                if target and learned_remote and not ProjectQueries(store).by_key([key := f"remote:{one.remote}"]):
                    target = ProjectQueries(store).save(target._replace(remote=one.remote, is_repository=1), [key])
                reasons = {
                    old: why for old, why in groups.get(one, {}).items() if ProjectQueries(store).get(old.id) == old
                }
                if target and reasons and target not in reasons:
                    projects.merge(store, reasons, target)
                    merged += len(reasons)
        return merged

    def _final(self, one: ProjectEvidence) -> ProjectEvidence:
        return self._final(self._planned[one][0]) if one in self._planned else one

    def _chosen(self, one: ProjectEvidence, fitting: Iterable[ProjectEvidence]) -> ProjectEvidence | None:
        targets = {self._final(other) for other in fitting} - {one}
        targets = {
            other for other in targets if not ProjectQueries(self._store).are_split(one.project.id, other.project.id)
        }
        return targets.pop() if len(targets) == 1 else None

    def _others(self, one: ProjectEvidence, fits: Callable[[ProjectEvidence], object]) -> list[ProjectEvidence]:
        """A worktree whose path names its repository is not held against every other worktree."""
        is_nameless = one.is_worktree and not one.names
        return [
            other for other in (self.dossiers if is_nameless else self._anchors) if other is not one and fits(other)
        ]

    def _note_anchors(self) -> None:
        """A folder that is there and is no repository has no worktrees."""
        able = (one for one in self.dossiers if one.project.is_repository or one.is_gone)
        self._anchors = [one for one in able if not _is_loose(one)]

    def _by_logged_remote(self, one: ProjectEvidence) -> list[ProjectEvidence]:
        remotes = [] if one.remote else [remote for remote in one.logged_remotes if not re.match(_LOOPBACK, remote)]
        if not remotes or any(different_repositories(remote, remotes[-1]) for remote in remotes):
            return []
        if not one.project.is_repository and self._has_others_inside(one):
            return []
        one.remote = next((remote for remote in reversed(remotes) if remote in self._by_remote), remotes[-1])
        return [self._by_remote.setdefault(one.remote, one)]

    def _by_proxied_remote(self, one: ProjectEvidence) -> list[ProjectEvidence]:
        """An agent's cloud sandbox reaches its repository through a local proxy, which keeps only owner and name."""
        remotes = [one.remote] if one.remote else one.logged_remotes if one.project.is_repository else []
        paths = {tuple(remote.split("/")[-2:]) for remote in remotes if re.match(_LOOPBACK, remote)}
        hosted = {remote: other for remote, other in self._by_remote.items() if not re.match(_LOOPBACK, remote)}
        return [other for remote, other in hosted.items() if tuple(remote.split("/")[1:]) in paths]

    def _by_listing(self, one: ProjectEvidence) -> list[ProjectEvidence]:
        if one.remote or not one.project.is_repository:
            return []
        return self._others(
            one,
            lambda other: (
                not other.is_worktree
                and (one.is_worktree or not other.is_gone or other.remote or other.sessions >= one.sessions)
                and (one.folders & other.listed or other.folders & one.listed)
            ),
        )

    def _by_former_remote(self, one: ProjectEvidence) -> list[ProjectEvidence]:
        """Its logs are from before a repository was renamed."""
        if not one.remote:
            return []
        had = {id for key, id in self._keys.items() if key.startswith(f"{FORMER_REMOTE}{one.remote} ")}
        return self._others(one, lambda other: other.project.id in had and one.is_worktree and _share_work(one, other))

    def _by_history(self, one: ProjectEvidence) -> list[ProjectEvidence]:
        if one.remote or not (one.branches or one.logged.commits) or self._has_others_inside(one):
            return []
        is_nameless = (one.is_worktree and not one.names) or re.search(_SCRATCH, one.project.root)

        def fits(other: ProjectEvidence) -> bool:
            if any(worktrees.is_named_after(one.project.root, folder) for folder in other.folders):
                return _share_work(one, other) or any(
                    worktrees.is_named_after(one.project.root, folder, branch)
                    for folder in other.folders
                    for branch in one.branches
                )
            is_alike = one.names & other.names or (is_nameless and one.is_worktree)
            if is_alike and (one.is_worktree or not other.is_worktree or other.remote):
                return _share_work(one, other) or (bool(one.names) and _share_past(one, other))
            return bool(is_nameless) and _share_commits(one, other)

        found = self._others(one, fits)
        return [other for other in found if self._final(other).remote or other.clones] or found[:1]

    def _by_layout(self, one: ProjectEvidence) -> list[ProjectEvidence]:
        if one.remote or not one.is_worktree:
            return []
        pools = {layout.pool for layout in one.layouts} - {""}
        beside = {layout.beside for layout in one.layouts} - {""}
        found = (
            self._others(one, lambda other: beside & other.folders)
            or self._others(one, lambda other: not _is_loose(other) and pools & {each.pool for each in other.layouts})
            or self._namesakes(one)
        )
        return [other for other in found if not _contradict(one, other)]

    def _namesakes(self, one: ProjectEvidence) -> list[ProjectEvidence]:
        return self._others(one, lambda other: one.names & other.names and not _is_loose(other))

    def _has_others_inside(self, one: ProjectEvidence) -> bool:
        """A session in a parent folder must not become one of a repository."""
        below = f"{one.project.root}/"
        return not one.is_worktree and any(
            other.project.root.startswith(below) and other is not one for other in self.dossiers
        )


def _is_loose(one: ProjectEvidence) -> bool:
    return one.is_worktree and not one.remote


def _share_work(one: ProjectEvidence, other: ProjectEvidence) -> bool:
    if _share_commits(one, other):
        return True
    return bool(one.branches and one.branches & (other.branches | other.on_disk.branches)) and not _contradict(
        one, other
    )


def _share_commits(one: ProjectEvidence, other: ProjectEvidence) -> bool:
    """Repositories from one template share old commits, so it takes one that was the newest."""
    return bool(one.logged.tips) and bool(
        one.logged.tips & other.on_disk.commits or one.logged.tips & other.logged.commits
    )


def _share_past(one: ProjectEvidence, other: ProjectEvidence) -> bool:
    """Enough where the names are the same too."""
    commits = one.logged.commits
    return (
        bool(commits) and len((commits & other.on_disk.commits) or (commits & other.logged.commits)) >= _ENOUGH_COMMITS
    )


def _contradict(one: ProjectEvidence, other: ProjectEvidence) -> bool:
    """A worktree's own commits may have been squashed away, but not the older ones that it listed."""
    older = one.logged.commits - one.logged.tips
    return (
        len(older) >= _ENOUGH_COMMITS and bool(other.on_disk.commits) and not one.logged.commits & other.on_disk.commits
    )
