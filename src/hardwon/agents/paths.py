"""Works with the paths that logs name, which may be another system's, to find out where a session ran."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from hardwon.agents.fields import embedded
from hardwon.core.model import Json

_DRIVE = re.compile(r"/?([A-Za-z]:[\\/].*)")


def pure(path: str) -> PurePath:
    return PureWindowsPath(path) if _DRIVE.match(path) or path.startswith("\\\\") else PurePosixPath(path)


def with_parents(paths: Iterable[str]) -> Iterator[str]:
    """Each absolute path, and each folder above it."""
    for path in map(pure, dict.fromkeys(paths)):
        if path.is_absolute():
            yield from map(str, (path, *path.parents))


def common_folder(files: Iterable[str]) -> str:
    """The folder that holds all of the absolute paths, unless it is as wide as a home folder."""
    absolute = [path for path in map(pure, files) if path.is_absolute()]
    for folder in absolute[0].parents if absolute else ():
        if len(folder.parts) > 3 and all(folder in path.parents for path in absolute):
            return str(folder)
    return ""


def from_uri(uri: str) -> str:
    """The path in an editor's `file://` or `vscode-remote://` address."""
    from urllib.parse import unquote  # slow to load, and tool hooks use this module

    _, scheme, rest = uri.partition("://")
    path = "/" + unquote(rest.partition("/")[2]) if scheme else uri
    return drive[1] if (drive := _DRIVE.match(path)) else path


def walk(
    tops: Iterable[Path], skipping: Collection[str] = (), on_error: Callable[[OSError], None] | None = None
) -> Iterator[Path]:
    """The files under these folders, in order. Links are followed, and a folder that several lead to is entered once.

    A link to a folder above the one that is being searched would bring in all its neighbours, and is left alone.
    """
    entered: set[str] = set()
    for top in tops:
        above = set(map(str, Path(os.path.realpath(top)).parents))
        for folder, folders, names in os.walk(top, onerror=on_error, followlinks=True):
            if (real := os.path.realpath(folder)) in entered or real in above:
                folders.clear()
                continue
            entered.add(real)
            folders[:] = sorted(name for name in folders if name not in skipping)
            yield from (Path(folder, name) for name in sorted(names))


def files_under(tops: Iterable[Path], pattern: str) -> list[Path]:
    return sorted(path for path in walk(tops) if fnmatch(path.name, pattern))


def side_file(path: Path) -> str:
    """The text of a small file that says something about a log. It is a hint, so failing to read it is no error."""
    try:
        return path.read_text("utf-8-sig", "replace") if path.is_file() and path.stat().st_size < 2**22 else ""
    except OSError:
        return ""


def tail(log: str, size: int) -> bytes:
    """The end of a log that a hook takes a hint from, so failing to read it is no error either."""
    with suppress(OSError):
        if os.path.isfile(log):
            with open(log, "rb") as file:
                file.seek(max(0, os.path.getsize(log) - size))
                return file.read()
    return b""


def first_record(log: str) -> Json:
    with suppress(OSError):
        if os.path.isfile(log):
            with open(log, "rb") as file:
                return embedded(file.readline(2**18).decode("utf-8", "replace"))
    return {}
