"""ChatGPT's data export: a ZIP, or the `conversations.json` or shards in it, read a conversation at a time."""

import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hardwon.agents import logfile, streams
from hardwon.agents.chatgpt import conversation
from hardwon.agents.logfile import LogFile
from hardwon.core.errors import UnreadableLog
from hardwon.core.model import Event, SessionRef

_ZIP = b"PK\x03\x04"
_SHARD = re.compile(r"(?:.*[/\\])?conversations(?:-\d+)?\.json", re.IGNORECASE)
_MAPPING = re.compile(rb'"mapping"\s*:\s*\{')
_OWN_FIELD = re.compile(rb'"(?:current_node|create_time|conversation_id|author)"\s*:')


def locations(environ: Mapping[str, str]) -> list[Path]:
    """An export is wherever its owner saved it."""
    return []


def recognises(log: LogFile) -> bool:
    if log.start.startswith(_ZIP):
        with _archive(log) as archive:
            return bool(_shards(archive))
    if not (
        log.start.lstrip().startswith((b"[", b"{")) and _MAPPING.search(log.start) and _OWN_FIELD.search(log.start)
    ):
        return False
    return all("mapping" in row for row in log.head)  # another agent's log may only mention one


def read(log: LogFile) -> Iterator[Event | SessionRef]:
    private = 0
    for item in _conversations(log):
        if not (isinstance(item, dict) and isinstance(item.get("mapping"), dict)):
            log.problem("an item is not a conversation: it has no `mapping`")
        elif item.get("is_do_not_remember"):
            private += 1
        else:
            yield from conversation.events(item)
    if private:
        log.problem(f"conversations left out because they are marked do-not-remember: {private}")


def _conversations(log: LogFile) -> Iterator[Any]:
    if log.start.startswith(_ZIP):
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
            except (UnreadableLog, zipfile.BadZipFile, RuntimeError, OSError, ValueError) as error:  # also: encrypted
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
