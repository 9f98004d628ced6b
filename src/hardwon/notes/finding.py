"""Finds the files that hold notes. It lists folders and starts no process, because hooks call it."""

import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hardwon.agents import notes as habits

INSTRUCTIONS, MEMORY, MIXED = OWN_ORIGINS = ("instructions", "memory", "mixed")

_SUFFIXES = (".md", ".markdown", ".mdc", ".mdx")
_NOT_THE_USERS = {"node_modules", "site-packages", "__pycache__", "venv"}
_NOT_THE_PROJECTS = {*_NOT_THE_USERS, "vendor", "third_party", "build", "dist", "target"}
_NAMES = {name.lower() for name in habits.PROJECT_NAMES}
_HOLDERS = {name.partition("/")[0] for name in _NAMES if "/" in name}
_ARROW = " -> "


class Source(NamedTuple):
    path: str
    origin: str  # one of OWN_ORIGINS, or an entry of the `notes` setting


class Base(NamedTuple):
    """An entry of the `notes` setting: `PATH`, which is global, or `PATH -> PROJECT_FOLDER`."""

    path: str
    project: str

    @classmethod
    def parse(cls, entry: str, home: Path) -> "Base":
        path, _, project = entry.partition(_ARROW)
        return cls(*(name and os.path.realpath(home / os.path.expanduser(name.strip())) for name in (path, project)))

    @property
    def entry(self) -> str:
        return _ARROW.join(filter(None, self))


def is_markdown(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES)


def markdown_in(path: str | Path) -> Iterator[str]:
    """The file itself, or those under the folder. Links to folders are followed, each once."""
    if os.path.isfile(path):
        yield str(path)
    seen = set()
    for folder, folders, names in os.walk(path, followlinks=True):
        real = os.path.realpath(folder)
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_THE_USERS)
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        yield from (os.path.join(folder, name) for name in sorted(names) if name[0] != "." and is_markdown(name))


def of_user() -> Iterator[Source]:
    for paths in habits.user_files(os.environ).values():
        yield from (Source(file, INSTRUCTIONS) for path in paths for file in markdown_in(path))
    yield from (Source(file, MIXED) for path in habits.mixed_memories(os.environ) for file in markdown_in(path))


def of_project(root: str, repository: str, max_folders: int) -> Iterator[Source]:
    """The top folders first, as far as `max_folders` reaches."""
    waiting = deque([root])
    while waiting and (max_folders := max_folders - 1) >= 0:
        entries = _entries(folder := waiting.popleft())
        if folder != root and any(entry.name == ".git" for entry in entries):
            continue  # another project
        for entry in entries:
            name = entry.name.lower()
            # At the top, `agents.md` is AGENTS.md to a disk that ignores case. Further down it is a page about agents.
            if name in _HOLDERS or (name in _NAMES if folder == root else entry.name in habits.PROJECT_NAMES):
                inner = [one for one in _entries(entry.path) if f"{name}/{one.name.lower()}" in _NAMES]
                for one in inner if name in _HOLDERS else [entry]:
                    yield from (Source(file, INSTRUCTIONS) for file in markdown_in(one.path) if _is_safe(file, root))
            elif name[0] != "." and name not in _NOT_THE_PROJECTS and entry.is_dir(follow_symlinks=False):
                waiting.append(entry.path)
    for _, memories in habits.memory_folders(os.environ, repository):
        yield from (Source(file, MEMORY) for file in markdown_in(memories))


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:
        return []


def _is_safe(path: str, root: str) -> bool:
    """A cloned repository's CLAUDE.md could be a link to any private file of the user's."""
    real = os.path.realpath(path)
    return is_markdown(real) or Path(real).is_relative_to(root)
