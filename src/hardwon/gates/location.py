"""Where a call works: which project, which branch, and what its paths are called from the top of the worktree."""

import contextlib
import glob
import itertools
import os
import posixpath
from collections.abc import Callable
from typing import NamedTuple

from hardwon.capture import places
from hardwon.core.model import Place, ToolCall
from hardwon.shell.invocation import UNKNOWN, Invocation, joined

_FOLDER_ARGUMENTS = ("workdir", "working_directory", "dir_path", "directory", "cwd")
_MAX_MATCHES = 200


class File(NamedTuple):
    absolute: str
    relative: str  # from the top of its worktree; empty when it lies in none
    project: str


class CallLocation:
    def __init__(self, place: Place, folder: str, project_at: Callable[[Place], str], *, live: bool = True) -> None:
        """`place` is the session's and `folder` the call's. Unless `live`, the disk says nothing about either."""
        self._place, self._project_at, self._live = place, project_at, live
        self._folder = places.normal(folder) or place.root
        self._found: dict[str, tuple[Place, str]] = {}
        self._levels = 0  # how many superprojects up each repository is seen from

    @property
    def root(self) -> str:
        return self._place.root

    def of_call(self, call: ToolCall) -> "CallLocation":
        """Some hosts' shell tools take a folder of their own."""
        named = (call.input.get(name) for name in _FOLDER_ARGUMENTS if call.action in ("shell", "other"))
        if not (folder := next((name for name in named if name and isinstance(name, str)), "")):
            return self
        return CallLocation(self._place, self.absolute(".", folder), self._project_at, live=self._live)

    def from_superproject(self) -> "CallLocation | None":
        """The same site as a superproject sees it, if what has been asked so far lay in a submodule."""
        if not self._live or not any(
            place.superproject for place in (self._place, *(one for one, _ in self._found.values()))
        ):
            return None
        outer = CallLocation(_outwards(self._place, 1), self._folder, self._project_at)
        outer._levels = self._levels + 1
        return outer

    def absolute(self, folder: str, path: str = ".") -> str:
        for base in (folder, self._folder):
            path = places.as_seen_from(self._folder, path)
            path = path if places.is_windows(path) else joined(base, path)
        return places.normal(os.path.expanduser(path)) if path.startswith("~") or not path.isascii() else path

    def project(self, call: Invocation | None = None) -> str:
        return self._at(self.absolute(call.folder if call else "."))[1]

    def branch(self, call: Invocation) -> str:
        if call.branch:
            return call.branch
        folder = self.absolute(call.folder)
        if not self._live:
            return self._place.branch
        return (
            UNKNOWN if UNKNOWN in folder or not os.path.isdir(places.on_disk(folder)) else self._located(folder).branch
        )

    def file(self, folder: str, path: str) -> File:
        absolute = self.absolute(folder, path)
        place, project = self._at(absolute)
        relative = "." if absolute == place.root else places.relative(absolute, "", place.root)
        outside = relative.startswith(("/", UNKNOWN)) or places.is_windows(relative)
        return File(absolute, "" if outside else relative, project)

    def readable(self, path: str) -> str:
        """A file's name for `open`. Empty for a past call, of which today's disk says nothing."""
        return places.on_disk(path) if self._live else ""

    def link_target(self, folder: str, path: str) -> list[str]:
        """What is read or written in place of a symbolic link."""
        with contextlib.suppress(OSError, ValueError):
            link = self.absolute(folder, path)
            return [self.absolute(posixpath.dirname(link), os.readlink(self.readable(link)))]
        return []

    def branch_of(self, file: File) -> str:
        return (self._located(file.absolute) if self._live else self._place).branch

    def on_disk(self, folder: str, pattern: str) -> list[str]:
        """The paths that the shell would expand a pattern to."""
        whole = self.absolute(folder, pattern)
        if not self._live or "\0" in whole or whole.count("*") > 2:  # more could walk much of the disk
            return []
        readings = dict.fromkeys([whole.replace("[", "[[]"), whole])  # `[id]` is a name, and `[0-9]` a range
        found = (path for one in readings for path in itertools.islice(glob.iglob(one), _MAX_MATCHES))
        return [places.normal(path) for path in found]

    def _at(self, path: str) -> tuple[Place, str]:
        """Another repository has its own gates. Anywhere else, the session's project has the say."""
        if path not in self._found:
            place = self._located(path) if self._live else self._place
            place = place if place is self._place else _outwards(place, self._levels)
            is_other = place.repository and place.root != self._place.root
            project = self._project_at(place) if is_other else ""
            if is_other and (project or not place.root.startswith(self._place.root + "/")):
                self._found[path] = place, project
            else:
                self._found[path] = self._place, self._project_at(self._place)
        return self._found[path]

    def _located(self, path: str) -> Place:
        if path == self._place.root or not os.path.isabs(path) or "\0" in path:
            return self._place
        return places.locate(path)


def _outwards(place: Place, levels: int) -> Place:
    return [place, *places.superprojects(place)[:levels]][-1] if levels else place
