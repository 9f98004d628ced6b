"""A chat service's data export: a ZIP, or the `conversations.json` or shards in it, read a conversation at a time."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from hardwon.agents import logfile, streams
from hardwon.agents.logfile import LogFile
from hardwon.core.errors import UnreadableLog

_SHARD = re.compile(r"(?:.*[/\\])?conversations(?:-\d+)?\.json", re.IGNORECASE)
_CLAUDE_FIELD = re.compile(rb'"chat_messages"\s*:\s*\[')
_DAMAGED = (UnreadableLog, zipfile.BadZipFile, RuntimeError, OSError, ValueError)  # also: encrypted


def is_zip(log: LogFile) -> bool:
    return log.start.startswith(b"PK\x03\x04")


def has_conversations(log: LogFile) -> bool:
    with _archive(log) as archive:
        return bool(_shards(archive))


def is_claudes(log: LogFile) -> bool:
    """Both services give their files the same name."""
    if not is_zip(log):
        is_json = log.start.lstrip().startswith((b"[", b"{"))
        return is_json and bool(_CLAUDE_FIELD.search(log.start)) and all("chat_messages" in row for row in log.head)
    with _archive(log) as archive:
        for shard in _shards(archive):
            with suppress(*_DAMAGED), archive.open(shard) as packed:
                return bool(_CLAUDE_FIELD.search(streams.as_utf8(streams.guarded(packed)).read(2**16)))
    return False


def conversations(log: LogFile) -> Iterator[Any]:
    if is_zip(log):
        yield from _from_archive(log)
    elif log.head:
        yield from log.records()
    else:
        with log.open() as stream:
            yield from logfile.array_items(log, stream)


def _from_archive(log: LogFile) -> Iterator[Any]:
    with _archive(log) as archive:
        shards = _shards(archive)
        # The stated sizes can be trusted, because zipfile stops at them.
        streams.check_expansion(log.path.stat().st_size, sum(shard.file_size for shard in shards))
        for shard in shards:
            try:
                with archive.open(shard) as packed:
                    yield from logfile.array_items(log, streams.as_utf8(streams.guarded(packed)))
            except _DAMAGED as error:
                log.problem(f"{shard.filename}: {error}")


@contextmanager
def _archive(log: LogFile) -> Iterator[zipfile.ZipFile]:
    try:
        archive = zipfile.ZipFile(log.path)
    except (zipfile.BadZipFile, NotImplementedError, OSError, ValueError) as error:
        raise UnreadableLog(f"a damaged or incomplete ZIP ({error})") from error
    with archive:
        yield archive


def _shards(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return sorted(
        (member for member in archive.infolist() if _SHARD.fullmatch(member.filename)),
        key=lambda member: member.filename,
    )
