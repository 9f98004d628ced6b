"""Questions to git. None takes a lock or writes to the repository, and each gives up in time."""

import os
import re
import subprocess
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from hardwon.capture import places

_MAX_REFS = 20
_REFLOG = 100
_PLAIN_LOG = ("--no-show-signature", "--no-notes", "--no-color", "--no-textconv", "--no-ext-diff")
_MAX_FILES_FOUND = 300


class Unanswered(Exception):
    """Git is missing, too slow, or does not take this folder for a repository."""


class LoggedCommit(NamedTuple):
    hash: str
    at: float
    is_merge: bool
    author: str
    message: str
    files: list[str]


class Git:
    def __init__(self, root: str, seconds: float) -> None:
        """`seconds` is for all questions together."""
        self._root, self._deadline = places.on_disk(root), time.monotonic() + seconds

    def status(self) -> tuple[str, list[str]]:
        """HEAD's commit, or '' before the first, and the files that differ from it or are new."""
        options = ("--porcelain=v2", "--branch", "--no-ahead-behind", "-z", "--no-renames", "--ignore-submodules")
        head, files = "", []
        for entry in self._entries("status", *options, "--untracked-files=all", settings=self._without_filters()):
            if entry.startswith("# branch.oid ") and "(" not in entry:
                head = entry.split()[2]
            elif fields := {"1": 8, "u": 10, "?": 1}.get(entry[0]):
                files.append(entry.split(" ", fields)[-1])
        return head, files

    def committed(self, old: str, new: str) -> list[str] | None:
        """The files in the commits made here since `old`. None if a pull, a switch or the like moved HEAD."""
        if old == new:
            return []
        moves = self._entries("reflog", "-z", f"-{_REFLOG}", "--no-show-signature", "--format=%H %gs")
        for commit, _, why in (move.partition(" ") for move in moves):
            if commit == old:
                return self._entries("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new)
            if not why.startswith("commit") or why.startswith("commit (merge)"):
                return None
        return None if old else self._entries("ls-tree", "-r", "-z", "--name-only", new)

    def blobs(self, names: Iterable[str], max_bytes: int) -> dict[str, bytes | None]:
        """By `REVISION:PATH`. What does not exist is left out, and what is too large is None."""
        asked = [name for name in names if "\n" not in name]
        listed = self._run("cat-file", "--batch-check=%(objectsize)", given=asked).splitlines() if asked else []
        sizes = {name: int(size) for name, size in zip(asked, listed, strict=True) if size.isdigit()}
        found: dict[str, bytes | None] = dict.fromkeys(sizes)
        small = [name for name, size in sizes.items() if size <= max_bytes]
        data, at = self._run("cat-file", "--batch=", given=small) if small else b"", 1
        for name in small:
            found[name] = data[at : at + sizes[name]]
            at += sizes[name] + 2
        return found

    def unmerged(self) -> list[str]:
        """The branches, the latest first, and the stash, that hold something which HEAD does not."""
        options = ("--no-merged=HEAD", "--sort=-committerdate", f"--count={_MAX_REFS}", "--format=%(refname)")
        return os.fsdecode(self._run("for-each-ref", *options, "refs/heads", "refs/stash")).split()

    def commits(self, most: int) -> list[str]:
        """The latest, on any branch or in the reflog."""
        return self._run("rev-list", "--all", "--reflog", f"--max-count={most}").decode().split()

    def history(self, most: int) -> list[str]:
        """HEAD's latest commits."""
        return self._run("rev-list", f"--max-count={most}", "HEAD", "--").decode().split()

    def on_no_branch(self, commits: Sequence[str]) -> set[str]:
        options = ("--ignore-missing", "--stdin", "--not", "--branches", "HEAD", "--")
        return set(self._run("rev-list", *options, given=commits).decode().split())

    def contains(self, commit: str) -> bool:
        """Whether HEAD is known to."""
        with suppress(Unanswered):
            return not self._run("rev-list", "-1", commit, "--not", "HEAD", "--")
        return False

    def logged(self, commits: Sequence[str]) -> list[LoggedCommit]:
        """A message can hold anything but a NUL, and no file's name starts with a slash."""
        options = ("--no-walk=unsorted", "--stdin", "-z", "--name-only", "--no-renames", "--root", "--encoding=UTF-8")
        printed = self._run("log", *options, *_PLAIN_LOG, "--format=/%H%n%ct%n%P%n%an%n%B", given=commits)
        found: list[LoggedCommit] = []
        for entry in filter(None, printed.decode("utf-8", "replace").split("\0")):
            if entry.startswith("/"):
                hash, at, parents, author, message = entry[1:].split("\n", 4)
                found.append(LoggedCommit(hash, float(at or 0), " " in parents, author, message, []))
            elif name := entry.lstrip("\n"):
                found[-1].files.append(name)
        return found

    def blame(self, file: str) -> list[tuple[str, str]]:
        """Each line of the committed file, with the commit that wrote it."""
        printed = self._run("blame", "--porcelain", "-w", "--no-textconv", "HEAD", "--", file).decode(
            "utf-8", "replace"
        )
        return re.findall(r"(?m)^([0-9a-f]{40,64}) \d.*\n(?:[^\t].*\n)*\t(.*)", printed)

    def branches(self) -> set[str]:
        """Its own and its remotes', and those that were deleted after being checked out or merged here."""
        refs = os.fsdecode(self._run("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes")).split()
        found = {ref.split("/", 2 + ref.startswith("refs/remotes/"))[-1] for ref in refs}
        for move in self._entries("reflog", "-z", "-2000", "--no-show-signature", "--format=%gs") if refs else ():
            if move.startswith(("checkout: moving from ", "merge ")):
                found.add(move.split()[-1] if move.startswith("checkout") else move.split()[1].rstrip(":"))
        return found

    def worktrees(self) -> list[str]:
        """Also those that were deleted without telling git."""
        lines = os.fsdecode(self._run("worktree", "list", "--porcelain")).splitlines()
        return [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]

    def files(self) -> list[str]:
        return self._entries("ls-files", "-z", "--cached", "--others", "--exclude-standard")

    def holding(self, words: Sequence[str], *, in_repository: bool) -> list[str]:
        """The files, but for ignored ones, that hold any of these strings."""
        where = ("--untracked",) if in_repository else ("--no-index", "--exclude-standard")
        return self._entries("grep", *where, "-I", "-l", "-z", "-F", "-f", "-", given=words)[:_MAX_FILES_FOUND]

    def first_match(self, pattern: str, files: Sequence[str], revision: str = "--untracked") -> str:
        """One of these files that has a line which matches, or ''."""
        found = self._entries("grep", "-I", "-l", "-z", "-E", "-e", pattern, revision, "--", *files)
        return found[0].removeprefix(f"{revision}:") if found else ""

    def last_changed(self, pattern: str, files: Sequence[str], since: float) -> str:
        """One of these files in which a commit since that time added or removed a line which matches, or ''."""
        options = (
            "-1",
            "-z",
            "--format=",
            "--name-only",
            "--no-renames",
            f"--since=@{int(since)} +0000",
            f"-G{pattern}",
        )
        return next(iter(self._entries("log", *options, *_PLAIN_LOG, "--", *files)), "").lstrip("\n")

    def _without_filters(self) -> list[str]:
        """`status` would run each changed file through its filter: a program that may hang, or write, as LFS does."""
        names = self._entries("config", "-z", "--name-only", "--get-regexp", r"^filter\..*\.(clean|process|required)$")
        return [word for name in names for word in ("-c", f"{name}=")]

    def _entries(self, *arguments: str, given: Sequence[str] = (), settings: Sequence[str] = ()) -> list[str]:
        return list(filter(None, os.fsdecode(self._run(*arguments, given=given, settings=settings)).split("\0")))

    def _run(self, *arguments: str, given: Sequence[str] = (), settings: Sequence[str] = ()) -> bytes:
        # An agent started by a git hook passes on GIT_DIR, and a partial clone would fetch what it lacks.
        environ = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        try:
            done = subprocess.run(
                ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *settings, "-C", self._root, *arguments],
                input=b"".join(os.fsencode(line) + b"\n" for line in given),
                capture_output=True,
                timeout=max(self._deadline - time.monotonic(), 0),
                env=environ | {"GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"},
            )
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            raise Unanswered(f"git {arguments[0]}: {error}") from error
        if done.returncode > (arguments[0] in ("grep", "config")) or done.returncode < 0:  # their 1 means no match
            raise Unanswered(f"git {arguments[0]}: {done.stderr.decode('utf-8', 'replace').strip()}")
        return done.stdout
