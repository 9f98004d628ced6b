"""Works out where a folder is: its worktree, repository, remote and branch.

It reads git's files and starts no process, because hooks call it.
"""

import os
import posixpath
import re
import sys
from dataclasses import replace
from fnmatch import fnmatch

from hardwon.capture import git_files, remotes, worktrees
from hardwon.capture.remotes import different_repositories, remote_name
from hardwon.core import globs
from hardwon.core.model import Place, SessionRef
from hardwon.core.redact import redact

IGNORES_CASE = sys.platform in ("darwin", "win32")  # as their disks do, unless formatted otherwise

_WINDOWS_PATH = re.compile(r"(?:\\\\\?\\|/)?[A-Za-z]:[\\/]|\\\\")
_PROJECT_FILES = ("pyproject.toml", "package.json", "go.mod", "Cargo.toml", "pom.xml", "Makefile", ".hg", ".jj")
_SAY_NOTHING = ("origin", "upstream", "remote", ".bare")
_UNDECODED = "[\udc80-\udcff]"
_SPELLED_BYTE = r"\\x([89a-f][0-9a-f])"


def normal(path: str) -> str:
    """One spelling for a path from any system. Windows paths get forward slashes and a capital drive letter."""
    if _WINDOWS_PATH.match(path):
        path = path.removeprefix("\\\\?\\").replace("\\", "/")
        path = path if path.startswith("//") else path.lstrip("/")
        path = path[0].upper() + path[1:]
    return posixpath.normpath(path if path.isascii() else _storable(path)) if path else ""


def on_disk(path: str) -> str:
    """The real name of a path in which `normal` has spelled out bytes that are not UTF-8."""
    if "\\x" not in path or os.path.lexists(path):
        return path
    return re.sub(_SPELLED_BYTE, lambda byte: chr(0xDC00 + int(byte[1], 16)), path)


def is_windows(path: str) -> bool:
    return path[1:2] == ":" or path.startswith("//")


def as_seen_from(folder: str, path: str) -> str:
    """A path that a call in `folder` names, made normal. On Windows, Git Bash writes `C:/x` as `/c/x`."""
    if is_windows(folder):
        path = re.sub(r"^/([A-Za-z])/", r"\1:/", path.replace("\\", "/"))
    return normal(path)


def relative(path: str, folder: str, root: str) -> str:
    """A file's name from the top of its worktree, if it is inside it. `folder` and `root` are already normal."""
    path = as_seen_from(folder, path)
    if folder and not (path.startswith("/") or is_windows(path)):
        path = posixpath.normpath(f"{folder}/{path}")
    if not root:
        return path
    if path.startswith(root + "/") or (
        (is_windows(root) or IGNORES_CASE) and path.lower().startswith(root.lower() + "/")
    ):
        return path[len(root) + 1 :]
    real = normal(os.path.realpath(path)) if os.path.isabs(path) and os.path.isdir(root) else path
    return real.removeprefix(root + "/") if real.startswith(root + "/") else path


def locate(folder: str | os.PathLike[str]) -> Place:
    """A folder on this disk."""
    start = os.path.realpath(on_disk(name if (name := os.fspath(folder)).isascii() else _storable(name)))
    top, git = _repository_at(start)
    if not git:
        return Place(normal(start), exists=os.path.isdir(start))
    common = os.path.realpath(os.path.join(git, git_files.read(os.path.join(git, "commondir"))))
    is_hidden = os.path.basename(common) in (".git", ".bare")
    repository = os.path.dirname(common) if is_hidden else top if common == git else common
    return Place(
        normal(top),
        normal(repository),
        _remote(common, repository),
        git_files.checkout(common),
        redact(_storable(git_files.branch(git))),
        superproject=normal(_superproject(top)),
    )


def superprojects(place: Place) -> list[Place]:
    """The repositories of which this one is a submodule, the nearest first."""
    found = []
    while place.superproject:
        found.append(place := locate(place.superproject))
    return found


def of_session(session: SessionRef, *, live: bool = False) -> Place:
    """Where a session ran. Unless it is `live`, today's branch says nothing about it.

    Its folder may be gone, on another system, or by now another repository.
    """
    folder, remote = normal(session.folder), remote_name(session.remote)
    folder = folder if folder.strip("./") or folder == "/" else ""  # "." says nothing of where that was
    branch = "" if session.branch == "HEAD" else session.branch
    if os.path.isabs(folder):
        place = locate(folder)
        if place.repository and not different_repositories(remote, hosted(place.remote)):
            gone = None if live or os.path.isdir(on_disk(folder)) else worktrees.at(folder)
            root = gone.top if gone and gone.inside == place.root else place.root
            return replace(place, root=root, remote=place.remote or remote, branch=place.branch if live else branch)
        # A worktree's folder can outlast it, for the sake of a file that git did not know.
        if place.exists and not (place.repository or remote or (branch and not live and worktrees.at(folder))):
            return place
    if worktree := worktrees.at(folder):
        return Place(worktree.top, worktree.inside or worktree.top, remote, "", branch, exists=False)
    return Place(folder, folder if remote or branch else "", remote, "", branch, exists=False)


def keys(place: Place) -> list[str]:
    """The keys by which a place's project may be known: its clone, its remote and, last, its folder."""
    found = [f"checkout:{place.checkout}"] if place.checkout else []
    if place.remote:  # a remote that is a path names the folder that this was cloned from
        found.append(f"remote:{place.remote}" if hosted(place.remote) else folder_key(place.remote))
    return list(dict.fromkeys([*found, folder_key(place.repository or place.root)]))


def hosted(remote: str) -> str:
    """The remote, unless it is a path."""
    return "" if remote.startswith("/") or is_windows(remote) else remote


def name_of(place: Place) -> str:
    """What to call a new project."""
    folder, worktree = place.repository or place.root, worktrees.at(place.root)
    names = [
        hosted(place.remote),
        worktree.name if worktree and not place.checkout else "",
        folder,
        posixpath.dirname(folder),
    ]
    names = [name.rpartition("/")[2].removesuffix(".git") for name in names]
    telling = (name for name in names if name.strip(".") and name not in _SAY_NOTHING)
    return next(telling, names[2].strip(".") or folder.strip(".") or "unfiled")


def ancestors(folder: str) -> list[str]:
    found = []
    while (parent := posixpath.dirname(folder)) != folder and not worktrees.is_home_or_above(parent):
        found.append(folder := parent)
    return found


def holds_work(folder: str) -> bool:
    """A plain folder has no top that git could show. It takes in its subfolders if it has a project's files."""
    return any(posixpath.exists(f"{folder}/{name}") for name in _PROJECT_FILES)


def folder_key(folder: str) -> str:
    return "folder:" + (folder.lower() if is_windows(folder) else folder)


def is_excluded(place: Place, folder: str, patterns: tuple[str, ...]) -> bool:
    """Each pattern is a folder, a glob or a remote, and covers all that lies under it. Here `*` crosses folders."""
    if not patterns:
        return False
    spellings = {spelling for one in patterns for glob in globs.alternatives(one) for spelling in _spellings(glob)}
    names = [normal(folder), *(name for one in (place, *superprojects(place)) for name in _names(one))]
    return any(
        name and (f"{name}/".startswith(f"{spelling}/") or fnmatch(f"{name}/", f"{spelling}/*"))
        for name in map(str.lower, names)
        for spelling in spellings
    ) or (not place.exists and any(_may_be_worktree_of(place, spelling) for spelling in spellings))


def _names(place: Place) -> tuple[str, ...]:
    return place.root, place.repository, place.remote


def _spellings(pattern: str) -> set[str]:
    path = os.path.expanduser(pattern)
    if os.path.isabs(path):
        found = {normal(path), normal(os.path.realpath(on_disk(path)))}
    else:
        found = {normal(path), remote_name(pattern) or remotes.respelled(pattern)}
    return {spelling.lower().rstrip("/") for spelling in found if spelling}


def _may_be_worktree_of(place: Place, excluded: str) -> bool:
    """Git can no longer say, so the path must do. A log's own remote settles it for an excluded remote."""
    if place.remote and hosted(excluded):
        return False
    if (worktree := worktrees.at(place.root)) and worktree.name:
        return fnmatch(worktree.name.lower(), excluded.rpartition("/")[2].lstrip("*") or "/")
    return bool(place.branch) and worktrees.is_named_after(place.root.lower(), excluded, place.branch)


def _repository_at(folder: str) -> tuple[str, str]:
    """The top of the worktree and its git folder."""
    while not (git := git_files.git_folder(folder)):
        folder, below = os.path.dirname(folder), folder
        # A home kept in git (dotfiles) must not make one project of all that lies under it.
        if folder == below or folder == os.path.realpath(os.path.expanduser("~")):
            return "", ""
    return folder, git


def _superproject(top: str) -> str:
    outer = top
    while (parent := os.path.dirname(outer)) != outer and not worktrees.is_home_or_above(outer := parent):
        if os.path.exists(listing := os.path.join(outer, ".gitmodules")):
            path = re.escape(os.path.relpath(top, outer).replace(os.sep, "/"))
            return outer if re.search(rf'(?m)^\s*path\s*=\s*"?{path}/?"?\s*$', git_files.read(listing)) else ""
    return ""


def _remote(common: str, repository: str, hops: int = 4) -> str:
    settings = list(git_files.settings(os.path.join(common, "config")))
    urls = [(remote, value) for section, remote, name, value in settings if (section, name) == ("remote", "url")]
    url = next((url for remote, url in urls if remote == "origin"), urls[0][1] if urls else "")
    if not url or (name := remote_name(url, settings)):
        return _storable(name) if url else ""
    # Cloned from a folder: it is the same project as that folder.
    path = os.path.expanduser(remotes.expanded(url, settings).removeprefix("file://"))
    source = os.path.realpath(os.path.join(repository, path))
    top = os.path.dirname(source) if os.path.basename(source) == ".git" else source
    return (_remote(git_files.git_folder(top) or source, top, hops - 1) if hops else "") or normal(top)


def _storable(text: str) -> str:
    """Bytes that are not UTF-8 are spelled out. Agents put U+FFFD in their place, so the disk is asked for them."""
    if "\ufffd" in text and os.path.isabs(text):
        end = text.find("/", text.rindex("\ufffd"))
        start, rest = (text, "") if end < 0 else (text[:end], text[end:])
        if not os.path.lexists(start) and "\0" not in start:
            from glob import escape, glob

            fitting = glob(re.sub("\ufffd+", "*", escape(start)))
            spelled = [one for one in fitting if _unreadable(one) == _unreadable(start)]
            text = spelled[0] + rest if len(spelled) == 1 else text
    return re.sub(_UNDECODED, lambda byte: f"\\x{ord(byte[0]) - 0xDC00:02x}", text)


def _unreadable(text: str) -> str:
    return re.sub(f"(?:{_UNDECODED}|\ufffd)+", "\ufffd", text)
