"""Moves output files into the store, indexes them, and ties each to the agent's call that made it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import cast

from hardwon.capture import projects, rows, withholding
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.capture.spool import Spool
from hardwon.core import diagnostics, zstd
from hardwon.core.config import Config
from hardwon.core.errors import HardwonError
from hardwon.core.model import Event, Json, Place
from hardwon.index.queries import PassageQueries, passage_rows
from hardwon.outputs import files, spill, streams
from hardwon.outputs.compaction_queries import CompactionQueries, CompactionRow
from hardwon.outputs.files import OutputFile
from hardwon.outputs.queries import BareOutputRow, OutputQueries
from hardwon.store import Store
from hardwon.store.tombstones import TombstoneQueries
from hardwon.text import digests, passages
from hardwon.text.passages import Passage
from hardwon.text.plain import readable
from hardwon.told.queries import RecallQueries

# How many chunks of each source go into the search index. The digest always does, and `show` scans everything.
INDEXED_CHUNKS = {"index": 256, "run": 16, "compact": 16, "host": 16}
_AT_ONCE = 32
_OURS = re.compile(r"\bhardwon['\"]? (?:run|compact|index)\b")
_LONGEST_RUN = 3600
_LONGEST_PIPE = 60


def gather(store: Store, home: Path, wait: float | None, stop: Callable[[], bool]) -> list[Path]:
    """Take in the output files. Returns the accounts that commands in a sandbox have left outside the spool."""
    spilled = [path for base in spill.existing(home) for path in Spool(base).waiting() if path.suffix == ".account"]
    take_in(store, home, wait, stop)
    return spilled


def take_in(store: Store, home: Path, wait: float | None, stop: Callable[[], bool]) -> None:
    """What does not get in now goes on from where it stopped."""
    for path in files.waiting(home):
        try:
            with closing(OutputFile(path)) as file:
                if file.facts["id"] != path.stem or not re.fullmatch("o[0-9a-f]{15}", path.stem):
                    raise ValueError("it is not named by its id")
                done = _take(store, file, wait, stop)
        except FileNotFoundError:  # another process was quicker
            continue
        except (HardwonError, OSError):
            raise
        except Exception as error:
            diagnostics.report(home, f"output file {path.name}", error)
            path.replace(path.with_suffix(".rejected"))
            continue
        if done:
            files.retire(home, path)
        if stop():
            return


def claim(store: Store, events: Iterable[Event]) -> None:
    """A digest names its output. A short output has none, and is known by its command."""
    for event in events:
        if not event.call or event.call.action != "shell":
            continue
        named, ran_us = digests.ids_in(event.call.output), _OURS.search(event.call.subject)
        if not (named or ran_us):
            continue
        typed = _letters(event.call.subject)
        recent = OutputQueries(store).unclaimed(event.at - _LONGEST_RUN, event.at + 1)
        named = named or [row["id"] for row in recent if row["command"] and _letters(row["command"]) in typed][:1]
        if event.call.output in withholding.NOTES:  # `cat .env | hardwon compact` could not know what it was given
            piped = [row["id"] for row in recent if not row["command"] and row["at"] > event.at - _LONGEST_PIPE]
            forget(store, named or piped[:1], event.at)
            continue
        for row in EventQueries(store).by_ids([rows.live_id(event)]).values():
            for id in named:
                OutputQueries(store).claim(id, row)


def take_saved(store: Store, config: Config, record: Json, stop: Callable[[], bool]) -> bool:
    """Store a host's file that was too large for its hook. False if there was not time."""
    id, event = "o" + record["event"][1:], EventQueries(store).by_ids([record["event"]]).get(record["event"])
    if not event or not os.path.isfile(record["path"]) or not os.access(record["path"], os.R_OK):
        return True
    home = config.home
    call = EventQueries(store).call(event)
    session = SessionQueries(store).get(event["session"])
    if call and call.output in withholding.NOTES:
        return True
    redactor = streams.Redactor(
        withholding.Viewpoint(session["folder"] if session else "", config.exclude).without_bodies
    )
    draft, size, lines, data = files.Draft(home, id), 0, 0, b"\n"
    try:
        with open(record["path"], "rb") as file:
            for piece in chain(iter(lambda: file.read(streams.CHUNK), b""), [b""]):
                for data in map(streams.encoded, redactor.feed(piece, last=not piece)):
                    draft.write(data)
                    size, lines = size + len(data), lines + data.count(b"\n")
                if stop():
                    return False
        facts = {"id": id, "at": event["at"], "source": "host", "command": event["text"], "digest": ""}
        figures = {"exit_code": event["exit_code"], "size": size, "lines": lines + (data[-1:] != b"\n")}
        draft.finish(facts | figures | {"place": record["place"]})
    finally:
        draft.discard()
    take_in(store, home, None, lambda: False)
    with store.transaction():
        OutputQueries(store).claim(id, event)
    return True


def forget(store: Store, ids: Sequence[str], now: float) -> None:
    TombstoneQueries(store).add(ids, now)
    PassageQueries(store).delete(ids)
    RecallQueries(store).delete_quoting(ids)
    OutputQueries(store).delete(ids)


def drop_forgotten_files(store: Store, home: Path) -> None:
    paths = files.present(home)
    forgotten = TombstoneQueries(store).among([path.stem for path in paths])
    for path in paths:
        if path.stem in forgotten:
            path.unlink(missing_ok=True)


def enter_account(store: Store, record: Json) -> None:
    project = record["place"] and projects.find(store, Place(**record["place"]))
    row = {name: record[name] for name in ("id", "at", "item", "way", "whole", "before_size", "after_size")}
    row |= {"project": project.id if project else "", "person": store.person}
    CompactionQueries(store).add(cast(CompactionRow, row))


def _letters(command: str) -> str:
    return re.sub(r"\W", "", command)


def _take(store: Store, file: OutputFile, wait: float | None, stop: Callable[[], bool]) -> bool:
    facts, id = file.facts, file.facts["id"]
    if OutputQueries(store).by_ids([id]) or TombstoneQueries(store).among([id]):
        return True
    number = OutputQueries(store).count_chunks(id)
    frames = islice(file.frames(), number, None)
    while batch := list(islice(frames, _AT_ONCE)):
        with store.transaction(wait):
            OutputQueries(store).add_chunks(id, number, batch)
        number += len(batch)
        if len(batch) == _AT_ONCE and stop():
            return False
    found = list(passages_of(facts, map(zstd.decompress, file.frames())))
    with store.transaction(wait):
        if not OutputQueries(store).by_ids([id]):
            _add(store, facts, found)
    return True


def _add(store: Store, facts: Json, found: list[Passage]) -> None:
    project = projects.ensure(store, Place(**facts["place"]))
    row = {name: facts[name] for name in ("id", "at", "source", "command", "exit_code", "size", "lines", "digest")}
    row |= {"project": project.id, "event": None, "expired": 0, "person": store.person}
    OutputQueries(store).add(cast(BareOutputRow, row))
    PassageQueries(store).add(passage_rows(facts["id"], found, project.number, 0, facts["at"]))


def passages_of(facts: Json | BareOutputRow, chunks: Iterable[bytes]) -> Iterator[Passage]:
    if facts.get("expired"):
        return
    yield from passages.of_output(passages.DIGEST, f"{facts['command']}\n{digests.body(facts['digest'])}")
    for number, chunk in enumerate(islice(chunks, INDEXED_CHUNKS[facts["source"]])):
        yield from passages.of_output(number, readable(chunk))
