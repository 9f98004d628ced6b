"""Finds the folder of a transcript, which seldom names one.

Cursor files it under a name in which all punctuation has become `-`. Of a copy, only the calls tell where they worked.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePath

from hardwon.agents import paths
from hardwon.agents.cursor.steps import CursorStep
from hardwon.agents.fields import embedded, string, strings

_FOLDER_FIELDS = ("working_directory", "cwd", "target_directory")
_ENTERED = re.compile(r"""(?:^|[;&(\n])\s*(?:cd|git -C) +(?:"([^"$\n]+)"|'([^'\n]+)'|([^\s;&|)$]+))""")
_OWN_FILE = re.compile(r"[\\/]\.cursor[\\/]projects[\\/]([\w-]+)")
_HOME = r"(?:\w:)?(?:/(?:home|users)/[^/]+|/root)"
# A home and what is above it, and where tools keep their own files.
_NO_PROJECT = re.compile(
    rf"(?:\w:)?/(?:home|users|(?:private/)?tmp|private|mnt|srv|opt|var|volumes)?$|{_HOME}$"
    rf"|{_HOME}/(?:\.(?!\w+/worktrees/)|library/|appdata/)|/(?:usr|etc|dev|(?:private/)?var/folders)(?:/|$)",
    re.IGNORECASE,
)
_INNER_FOLDERS = {"src", "lib", "test", "tests", "docs", "scripts"}
_EDIT_WEIGHT = 3


def find(transcript: Path, steps: list[CursorStep], stated: str) -> str:
    project = next((folder.parent for folder in transcript.parents if folder.name == "agent-transcripts"), None)
    if project and (slug := _slug(project.name)):
        trusted = string(embedded(paths.side_file(project / ".workspace-trusted")).get("workspacePath"))
        if folder := trusted or stated or _spelling(slug, steps) or _on_disk(Path(transcript.anchor), slug):
            return folder
    return stated or worked_in(steps)


def worked_in(steps: list[CursorStep]) -> str:
    """A workspace can have several roots, and an agent strays from all of them, so the evidence is weighed."""
    touched: Counter[PurePath] = Counter()
    for call in (step.call for step in steps if step.call):
        for file in filter(_may_be_in_project, map(paths.pure, call.files)):
            touched.update(dict.fromkeys(file.parents, _EDIT_WEIGHT if call.action == "edit" else 1))
    total = max(touched.values(), default=0)
    for slug in dict.fromkeys(found for value in _values(steps) for found in _OWN_FILE.findall(value)):
        if (workspace := _spelling(_slug(slug), steps)) and 2 * touched[paths.pure(workspace)] >= total:
            return workspace
    named = Counter(filter(_may_be_in_project, map(paths.pure, _named_folders(steps))))
    if holding := [folder for folder in named if 4 * touched[folder] >= total]:
        return str(max(holding, key=lambda folder: (named[folder] * (touched[folder] + 1), -len(folder.parts))))
    most = [folder for folder, weight in touched.items() if 3 * weight >= 2 * total and _may_be_in_project(folder)]
    if not (deepest := max(most, key=lambda folder: len(folder.parts), default=None)):
        return ""
    inner = (folder.parent for folder in (*reversed(deepest.parents), deepest) if folder.name in _INNER_FOLDERS)
    return str(next((top for top in inner if _may_be_in_project(top)), deepest))


def _named_folders(steps: list[CursorStep]) -> Iterator[str]:
    for call in (step.call for step in steps if step.call):
        yield from strings([*map(call.input.get, _FOLDER_FIELDS)])
        if call.action == "shell":
            yield from map("".join, _ENTERED.findall(call.subject))
        elif call.action == "search" and not paths.pure(where := string(call.input.get("path"))).suffix:
            yield where


def _may_be_in_project(path: PurePath) -> bool:
    return path.is_absolute() and not _NO_PROJECT.match(path.as_posix())


def _values(steps: list[CursorStep]) -> list[str]:
    calls = [step.call for step in steps if step.call]
    return [value for call in calls for value in (*call.files, *call.input.values()) if 0 < len(string(value)) < 500]


def _spelling(slug: str, steps: list[CursorStep]) -> str:
    """The folder, among those that the calls name or lie in, that Cursor would file under this name."""
    seen = paths.with_parents([*_values(steps), *_named_folders(steps)])
    return next((folder for folder in seen if _slug(folder) == slug), "")


def _slug(path: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", path.lower()).strip("-")


def _on_disk(folder: Path, slug: str) -> str:
    """Goes down only those folders whose names spell the start of the slug."""
    own = _slug(str(folder))
    if own == slug:
        return str(folder)
    try:
        children = [
            child
            for child in sorted(folder.iterdir())
            if (name := _slug(str(child))) != own and f"{slug}-".startswith(f"{name}-") and child.is_dir()
        ]
    except OSError:
        return ""
    return next(filter(None, (_on_disk(child, slug) for child in children)), "")
