"""Writes the changes that installers plan, and remembers enough to undo them to the byte.

Each file has a folder under `backups`, with every version that we replaced and a receipt. While the file is as we
left it, uninstalling puts back the version from before set-up. Once someone else has edited it, their edits count.
"""

import contextlib
import json
import os
import stat
import sys
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from pathlib import Path

from hardwon.agents.installer import PlannedEdit
from hardwon.core.errors import ConfigError
from hardwon.core.files import replacing, write_atomically
from hardwon.core.home import Home
from hardwon.core.model import digest


@dataclass(frozen=True, slots=True)
class _Receipt:
    path: str
    written: str  # the hash of what we left in the file
    original: str | None  # the backup from before set-up; None if we made the file
    folders: list[str]  # that we made for it, innermost first


def install(home: Path, change: PlannedEdit, *, pristine: bool) -> Path | None:
    """Returns the backup. `pristine` says that the file holds nothing of ours yet."""
    folder, receipt = _folder(home, change.path), _receipt(home, change)
    with failures_named(change.path):
        backup = _back_up(folder, change)
        if pristine:
            made = [str(parent) for parent in change.path.parents if not parent.exists()]
            receipt = _Receipt(str(change.path), "", backup.name if backup else None, made)
        _write(change)
        if receipt:
            receipt = replace(receipt, written=_hash(change.after))
            write_atomically(folder / "receipt.json", json.dumps(asdict(receipt)).encode())
    return backup


def uninstall(home: Path, change: PlannedEdit) -> Path | None:
    folder, receipt = _folder(home, change.path), _receipt(home, change)
    if receipt and (receipt.original or not change.path.is_symlink()):  # a file that they have adopted stays
        with contextlib.suppress(OSError):  # without the backup, the planned change will do
            change = replace(change, after=(folder / receipt.original).read_bytes() if receipt.original else None)
    with failures_named(change.path):
        backup = _back_up(folder, change)
        _write(change)
        (folder / "receipt.json").unlink(missing_ok=True)
    return backup


def folders_made(home: Path, change: PlannedEdit) -> list[str]:
    receipt = _receipt(home, change)
    return [*map(str, change.folders), *(receipt.folders if receipt else ())]


def remove_empty(folders: list[str]) -> None:
    for folder in sorted(folders, key=len, reverse=True):
        with contextlib.suppress(OSError):  # the agent has begun to use it
            os.rmdir(folder)


def _folder(home: Path, path: Path) -> Path:
    return Home(home).backups / f"{path.name}-{digest(str(path), size=4)}"


def _hash(data: bytes | None) -> str:
    return "" if data is None else sha256(data).hexdigest()


def _receipt(home: Path, change: PlannedEdit) -> _Receipt | None:
    """Only while the file is as we left it."""
    try:
        receipt = _Receipt(**json.loads((_folder(home, change.path) / "receipt.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
    return receipt if receipt.written == _hash(change.before) else None


def _back_up(folder: Path, change: PlannedEdit) -> Path | None:
    if change.before is None:
        return None
    backup = folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{_hash(change.before)[:8]}{change.path.suffix}"
    write_atomically(backup, change.before)  # private, because settings hold keys
    return backup


def _write(change: PlannedEdit) -> None:
    target = Path(os.path.realpath(change.path))  # a link into someone's dotfiles stays a link
    existing = target.stat() if target.exists() else None
    if (target.read_bytes() if existing else None) != change.before:
        raise ConfigError(f"{change.path} was changed by another program just now. Try again.")
    if existing and not existing.st_mode & stat.S_IWUSR:
        raise ConfigError(f"{change.path} is read-only. Make it writable and try again.")
    if change.after is None:
        target.unlink(missing_ok=True)
    elif not existing:
        write_atomically(target, change.after)
    elif existing.st_nlink > 1:  # replacing it would part it from its other names
        target.write_bytes(change.after)
    else:
        _replace(target, change.after, existing)


def _replace(target: Path, data: bytes, existing: os.stat_result) -> None:
    with replacing(target, sync=True) as file:
        file.write(data)
        file.flush()
        if sys.platform != "win32":
            with contextlib.suppress(PermissionError):
                os.fchown(file.fileno(), existing.st_uid, existing.st_gid)
            os.fchmod(file.fileno(), stat.S_IMODE(existing.st_mode))


@contextlib.contextmanager
def failures_named(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ConfigError(f"Cannot change {path}: {error}") from error
