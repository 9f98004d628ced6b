"""Reads what is needed of git's own files. Hooks do so on every call, and may start no process."""

import os
import re
from collections.abc import Iterator

from hardwon.core.model import digest

Setting = tuple[str, str, str, str]  # section, subsection, name, value

_SECTION = re.compile(r'\[\s*([\w.-]+)(?:\s+"((?:[^"\\]|\\.)*)")?\s*\]')
_SETTING = re.compile(r'([\w-]+)\s*=\s*((?:"[^"]*"|[^"#;])*)')
_REFTABLE_HEAD = "ref: refs/heads/.invalid"
_FIRST_RECORDS = 4096  # bytes of a table; HEAD sorts before all of refs/


def git_folder(top: str) -> str:
    git = os.path.join(top, ".git")
    if os.path.isdir(git):  # Codex's sandbox puts an empty one in /tmp, and can leave it there
        return git if os.path.lexists(os.path.join(git, "HEAD")) else ""
    link = read(git)
    return os.path.realpath(os.path.join(top, link[7:].strip())) if link.startswith("gitdir:") else ""


def settings(path: str, hops: int = 3) -> Iterator[Setting]:
    """With those of the files that it includes, on whatever condition."""
    section = subsection = ""
    for line in map(str.strip, read(path).splitlines()):
        if header := _SECTION.match(line):
            section, subsection, line = header[1].lower(), header[2] or "", line[header.end() :].strip()
        if section in ("remote", "url", "include", "includeif") and (found := _SETTING.match(line)):
            name, value = found[1].lower(), found[2].strip().replace('"', "").replace("\\\\", "\\")
            if not section.startswith("include"):
                yield section, subsection, name, value
            elif name == "path" and hops:
                yield from settings(os.path.join(os.path.dirname(path), os.path.expanduser(value)), hops - 1)


def branch(git: str) -> str:
    head = read(os.path.join(git, "HEAD"))
    if head == _REFTABLE_HEAD:
        tables = reversed(read(os.path.join(git, "reftable", "tables.list")).split())
        head = next(filter(None, (_head_in(os.path.join(git, "reftable", name)) for name in tables)), "")
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else ""


def checkout(common: str) -> str:
    """Git writes `description` once, when a repository is made, and a move keeps its inode and time."""
    try:
        status = os.stat(os.path.join(common, "description"))
    except OSError:
        return ""
    return f"{status.st_ino}:{status.st_mtime_ns}"


def first_move(top: str) -> str:
    """A hash of the oldest entry of the reflog. A copy of the repository has the same, and a clone has not."""
    entry = read(os.path.join(top, ".git", "logs", "HEAD"), 1024).partition("\n")[0]
    return entry and digest(entry)


def read(path: str, size: int = 2**20) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            return file.read(size).strip()
    except (OSError, ValueError):
        return ""


def _head_in(table: str) -> str:
    """What a HEAD file would say, or '' if this table does not. The format: https://git-scm.com/docs/reftable"""
    at = 0

    def number() -> int:
        nonlocal at
        value = -1
        while True:
            value, at = (value + 1) << 7 | data[at] & 0x7F, at + 1
            if data[at - 1] < 0x80:
                return value

    def take(size: int) -> bytes:
        nonlocal at
        at += size
        return data[at - size : at]

    try:
        with open(table, "rb") as file:
            data = file.read(_FIRST_RECORDS)
        at, hash_size = (24, 20) if data[4] == 1 else (28, 32 if data[24:28] == b"s256" else 20)
        if take(1) != b"r":
            return ""
        size, name = int.from_bytes(take(3)), b""
        end = size - 2 - 3 * int.from_bytes(data[size - 2 : size])  # the block ends with a table of offsets
        while at < end and name < b"HEAD":
            shared, (length, kind) = number(), divmod(number(), 8)
            name = name[:shared] + take(length)
            number()  # the update's index
            value = take(number() if kind == 3 else kind * hash_size)
            if name == b"HEAD":
                return f"ref: {os.fsdecode(value)}" if kind == 3 else "detached"
    except (OSError, ValueError, IndexError):
        pass
    return ""
