"""The sync folder's files. Each is written once, under a name that holds the hash of its bytes, and never changed.

So a file that has only half arrived shows itself, and a copy under a sync service's own name is just that file again.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from hardwon.core import files
from hardwon.core.errors import SyncError

NAME = "hardwon-sync"

_PLAIN, _SEALED = ".jsonl.zst", ".sealed"
_FILE = re.compile(r"(?:key|\d{6,})-[0-9a-f]{20}")
_DRAFT = re.compile(r"\..*\.[0-9a-f]{12}\.tmp")  # of `files.replacing`
# What a service calls it when two machines have each made it. Any other name is a backup, or another set's folder.
_TWIN = re.compile(NAME + r"( \d+| ?\(\d+\)|\W.*conflict.*)?", re.IGNORECASE)
_PLACEHOLDER = ".icloud"  # the file is in the cloud, and not on this disk


class Copy(NamedTuple):
    path: Path
    size: int


class SyncFolder:
    def __init__(self, chosen: Path, writer: str) -> None:
        """It lists the files once. `writer` names this home's own subfolder."""
        self.chosen, self.top = chosen, top_of(chosen)
        self.own = self.top / writer
        self.copies: dict[str, list[Copy]] = {}  # by the name that the file was given
        self.drafts: list[Path] = []
        if not self.top.is_dir():
            raise SyncError(
                f"There is no folder {self.top}, so nothing was synced. Is its drive mounted? "
                f"If it is gone for good, `hardwon sync {chosen}` fills it again."
            )
        for twin in self.top.parent.glob(NAME + "*"):
            for path in sorted(twin.glob("*/*"), key=lambda one: len(one.name)) if _TWIN.fullmatch(twin.name) else ():
                self._list(path)

    def _list(self, path: Path) -> None:
        if found := _FILE.search(path.name):
            if _DRAFT.fullmatch(path.name):
                self.drafts.append(path)
            else:
                with suppress(FileNotFoundError):
                    self.copies.setdefault(found[0], []).append(Copy(path, path.stat().st_size))

    def keys(self) -> list[str]:
        return [name for name in self.copies if name.startswith("key")]

    def parcels(self) -> list[str]:
        """Each writer's in the order of their writing."""
        return sorted(self.copies.keys() - self.keys(), key=lambda name: (self.copies[name][0].path.parent, name))

    def is_sealed(self, name: str) -> bool:
        return any(_SEALED in copy.path.name for copy in self.copies[name])

    def is_encrypted(self) -> bool:
        return any(map(self.is_sealed, self.copies))

    def is_own(self, name: str) -> bool:
        return any(copy.path.parent == self.own for copy in self.copies.get(name, ()))

    def has(self, name: str, size: int) -> bool:
        return any(copy.size == size or copy.path.suffix == _PLACEHOLDER for copy in self.copies.get(name, ()))

    def read(self, name: str) -> bytes | None:
        """None until a whole copy is on this disk."""
        for copy in self.copies[name]:
            with suppress(OSError):  # as for a file in the cloud, while offline
                if name.endswith(_hash(data := copy.path.read_bytes())):
                    return data
        return None

    def write(self, number: int | None, data: bytes, *, is_sealed: bool) -> str:
        """Without a number, it is a key's file. Returns its name."""
        name = ("key" if number is None else f"{number:06}") + "-" + _hash(data)
        path = self.own / (name + (_SEALED if is_sealed else _PLAIN))
        self.own.mkdir(mode=0o700, exist_ok=True)  # and nothing above it, which may have been unmounted by now
        with files.replacing(path, sync=True) as file:
            file.write(data)
        self.copies.setdefault(name, []).append(Copy(path, len(data)))
        return name

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            for copy in self.copies.pop(name, ()):
                files.remove_file(copy.path)

    def remove_drafts(self, *, everyones: bool) -> None:
        """Those of killed writers. One that is still at work writes its file again."""
        for draft in self.drafts:
            if everyones or draft.parent == self.own:
                files.remove_file(draft)


def top_of(chosen: Path) -> Path:
    return chosen if chosen.name == NAME else chosen / NAME


def _hash(data: bytes) -> str:
    return blake2b(data, digest_size=10).hexdigest()
