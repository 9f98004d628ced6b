"""What is known about one project's repository. Each kind of evidence is gathered only when it is first asked for."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from hardwon.capture import places, projects, worktrees
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.git import Git, Unanswered
from hardwon.capture.project_queries import Project
from hardwon.capture.regrouping_queries import GitCommandRow, RegroupingQueries
from hardwon.capture.remotes import bare_name, remote_name
from hardwon.core.model import Place
from hardwon.shell.invocation import UNKNOWN, Invocation, joined
from hardwon.store import Store

_SESSIONS = 40
_CALLS = 30  # of each kind in a session, the last
_COMMITS = 50_000
_GIT_SECONDS = 5
_SHORT = 7  # digits of a commit's hash
_FOLDER_ARGUMENTS = ("workdir", "working_directory", "dir_path", "directory", "cwd")
_COMMIT = re.compile(r"^(?:[*| ]*|commit |\[[^\]\n]* )([0-9a-f]{7,40})(?=[ \]]|$)", re.MULTILINE)
_URL = r"((?:https?|ssh|git)://\S+|[\w.@-]+:(?!//)\S+)"
_LISTED_WORKTREE = re.compile(r"^(?:worktree (.+)|(.+?) +[0-9a-f]{7,} [\[(].*)$", re.MULTILINE)


@dataclass(slots=True)
class Seen:
    remotes: list[str] = field(default_factory=list)  # of `origin`, the latest last
    commits: set[str] = field(default_factory=set)
    tips: set[str] = field(default_factory=set)  # the commits that were the newest when they were shown
    branches: set[str] = field(default_factory=set)
    worktrees: set[str] = field(default_factory=set)


class ProjectEvidence:
    def __init__(self, store: Store, project: Project, clone: Place | None = None) -> None:
        """`clone` is one that the store does not know yet."""
        self.project, self.remote = project, places.hosted(project.remote)
        self.folders = {project.root} - {""}  # with the worktrees that its sessions ran in
        self.branches: set[str] = set()
        self.sessions = 0
        self._store, self._clone = store, clone
        self._lines: dict[str, list[Invocation]] = {}

    @cached_property
    def clones(self) -> list[Place]:
        return [self._clone] if self._clone else projects.clones(self._store, self.project.id)

    @cached_property
    def is_gone(self) -> bool:
        """Whether it was a repository or may have been one, and git can no longer be asked."""
        if self._clone or not self.folders or any(map(worktrees.is_home_or_above, self.folders)):
            return False
        present = [places.locate(folder) for folder in self.folders if os.path.isdir(places.on_disk(folder))]
        return not present or (bool(self.project.is_repository) and not any(one.repository for one in present))

    @cached_property
    def layouts(self) -> list[worktrees.Worktree]:
        return [found for found in map(worktrees.at, sorted(self.folders)) if found and not found.inside]

    @cached_property
    def is_worktree(self) -> bool:
        return self.is_gone and len(self.layouts) == len(self.folders)

    @cached_property
    def names(self) -> set[str]:
        """Of the repository, without punctuation."""
        mains = self.folders - {one.top for one in self.layouts}
        return {*map(bare_name, [self.remote, *mains, *(one.name for one in self.layouts)])} - {""}

    @cached_property
    def on_disk(self) -> Seen:
        seen = Seen()
        for clone in self.clones:
            git = Git(clone.root, _GIT_SECONDS)
            with suppress(Unanswered):
                seen.worktrees.update(map(places.normal, git.worktrees()))
                seen.commits.update(commit[:_SHORT] for commit in git.commits(_COMMITS))
                seen.branches |= git.branches()
        return seen

    @cached_property
    def listed(self) -> set[str]:
        """The worktrees that git lists, or listed in its sessions."""
        return self.on_disk.worktrees | self._answers("worktree").worktrees

    @cached_property
    def logged_remotes(self) -> list[str]:
        return self._answers("remote|(?:push|pull|fetch)(?: -\\S+)* origin").remotes

    @cached_property
    def logged(self) -> Seen:
        """The commits that its sessions saw."""
        return self._answers("log|commit|rev-parse")

    @cached_property
    def _shells(self) -> list[list[GitCommandRow]]:
        shells: dict[tuple[str, str], list[GitCommandRow]] = {}
        for row in RegroupingQueries(self._store).git_commands(self.project.id, _SESSIONS):
            shells.setdefault((row["session"], row["subagent"]), []).append(row)
        return list(shells.values())

    def _answers(self, verbs: str) -> Seen:
        """What git said to these commands. Agents visit other repositories, so only calls at the top count."""
        seen, asks = Seen(), re.compile(rf"\bgit (?:-\S+ )*(?:{verbs})\b")
        for rows in self._shells:
            for number, row in [(number, row) for number, row in enumerate(rows) if asks.search(row["text"])][-_CALLS:]:
                calls = [one for one in self._line(row["text"]) if one.program == "git"]
                start = self._folder_after(rows[:number], row["folder"])
                folders = {"" if one.elsewhere else joined(start, one.folder) for one in calls}
                if calls and folders <= {row["folder"], row["root"]} and (output := self._output(row)):
                    _read(seen, calls, output, row["root"])
        return seen

    def _folder_after(self, rows: list[GitCommandRow], folder: str) -> str:
        """Some hosts' shells stay where a command left them."""
        steps = "."
        for row in reversed(rows):
            if "cd " in row["text"] and (line := self._line(row["text"])):
                steps = joined(line[-1].folder, steps)
                if steps.startswith(("/", "~", UNKNOWN)):
                    break
        return joined(folder, steps)

    def _line(self, command: str) -> list[Invocation]:
        """It ends with a call that shows the folder in which the shell is left."""
        from hardwon.shell.script import invocations

        if command not in self._lines:
            self._lines[command] = invocations(command + "\ntrue")
        return self._lines[command]

    def _output(self, row: GitCommandRow) -> str | None:
        if not (call := EventQueries(self._store).call(row)):
            return None
        named = (places.normal(str(call.input[name])) for name in _FOLDER_ARGUMENTS if call.input.get(name))
        return call.output if all(one in (".", row["folder"], row["root"]) for one in named) else None


def _read(seen: Seen, calls: list[Invocation], output: str, root: str) -> None:
    verbs = {one.words[0] for one in calls if one.words}
    if verbs & {"log", "commit", "rev-parse"} and not verbs & {"submodule", "ls-remote"}:
        commits = [one[:_SHORT] for one in _COMMIT.findall(output) if not one.isdigit()]
        seen.commits.update(commits)
        seen.tips.update(commits[:1])
    urls = re.findall(rf"(?m)^origin\t{_URL} \(fetch\)", output) if "remote" in verbs else []
    if any(one.words == ("remote", "get-url", "origin") for one in calls):
        urls += re.findall(rf"(?m)^{_URL}$", output)[:1]
    exchanges = [one for one in calls if one.words[:1] in (("push",), ("pull",), ("fetch",))]
    if exchanges and all(one.words[1:2] == ("origin",) for one in exchanges):
        urls += re.findall(rf"(?m)^(?:To|From) {_URL}$", output)[:1]
    seen.remotes += filter(None, map(remote_name, urls))
    for one in calls:
        if one.words[:2] == ("worktree", "list"):
            listed = {places.normal(whole or short) for whole, short in _LISTED_WORKTREE.findall(output)}
            seen.worktrees |= listed if root in listed else set()
        elif one.words[:2] == ("worktree", "add") and "Preparing worktree" in output:
            paths = (word for word in one.arguments if word.startswith(("/", "../")))
            seen.worktrees.update(joined(root, path) for path in paths)
