"""Storing long outputs, reading them back in parts, and accounting for what that saved."""

import contextlib
import io
import os
import shlex
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, BinaryIO

from hardwon.capture import places, withholding
from hardwon.capture.event_queries import EventQueries
from hardwon.core import pauses
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput, NotFound, StoreError
from hardwon.core.model import Json, Place
from hardwon.core.times import iso
from hardwon.outputs import accounts, files, savings, streams
from hardwon.outputs.queries import OutputQueries
from hardwon.outputs.records import Compacted, CompactionReport, Excerpt, StoredOutput
from hardwon.outputs.storing import INDEXED_CHUNKS
from hardwon.runtime.action import ANYONE, Fresh, reads, writes
from hardwon.runtime.arguments import count, moment
from hardwon.runtime.drain import drain
from hardwon.runtime.ids import resolve
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.text import digests
from hardwon.text.plain import clean, readable

if TYPE_CHECKING:
    from hardwon.outputs.writer import OutputWriter


_SHOWN_WHOLE = 2**22
_PIECE = 2**18
_PAUSED = "Nothing was stored, since Hardwon is paused."
_EXCLUDED = "Nothing was stored, since this project is excluded or the settings cannot be read."
_WITHHELD = {
    withholding.CREDENTIALS: "Nothing was stored, since this may show credentials.",
    withholding.EXCLUDED: "Nothing was stored, since this may show files of an excluded project.",
}


@dataclass(frozen=True, slots=True)
class _Source:
    facts: Json
    chunks: Callable[[], Iterable[bytes]]


@writes(ANYONE, Fresh.AS_IS)
def compact(
    runtime: Runtime,
    actor: Actor,
    text: str | bytes | BinaryIO,
    *,
    command: str | None = None,
    exit_code: int | None = None,
    ask: str | None = None,
    project: Folder = None,
) -> Compacted:
    """Store an output, and get its digest or, with `ask`, the passages that answer.

    A small output comes back as it is, and so does the output of a `command` that shows files.
    """
    data = streams.encoded(text) if isinstance(text, str) else text
    stream = io.BytesIO(data) if isinstance(data, bytes) else data
    with _keeping(runtime, project, ask, command or "", _file_behind(stream)) as (keeper, place):
        while piece := stream.read(_PIECE):
            keeper.feed(piece)
        return _kept(runtime, keeper, place, "compact", clean(command or ""), exit_code, ask)


@writes(ANYONE, Fresh.AS_IS)
def run_program(
    runtime: Runtime, actor: Actor, command: Sequence[str] | str, *, ask: str | None = None, project: Folder = None
) -> Compacted:
    """Run a program with its arguments, or one string as a shell script, and `compact` all that it prints.

    It runs in the current folder with this process's stdin, whatever state the store is in.
    """
    from hardwon.outputs import process

    if not (argv := [command] if isinstance(command, str) else list(map(os.fspath, command))) or not argv[0]:
        raise InvalidInput("There is no command to run.")
    line = clean(shlex.join(argv) if argv[1:] else argv[0])
    with _keeping(runtime, project, ask, line) as (keeper, place):
        exit_code = process.run(argv, keeper.feed)
        return _kept(runtime, keeper, place, "run", line, exit_code, ask)


@writes(ANYONE, Fresh.AS_IS)
def index_file(runtime: Runtime, actor: Actor, path: str | os.PathLike[str], *, project: Folder = None) -> Compacted:
    """Store a copy of a file, for `search` and `read_output`. The text that comes back holds none of it."""
    file = os.path.abspath(os.path.expanduser(path))
    if not os.path.exists(file) or os.path.isdir(file):
        raise NotFound(f"There is no file {file}." + " It is a folder." * os.path.isdir(file))
    with _keeping(runtime, project, None, file=file) as (keeper, place), open(file, "rb") as stream:
        while not keeper.problem and (piece := stream.read(_PIECE)):
            keeper.feed(piece)
        keeper.finish(place, "index", file, None)
    if keeper.problem:
        raise StoreError(keeper.problem)
    notes = [keeper.note and keeper.note.capitalize() + "."]
    if keeper.size > (most := INDEXED_CHUNKS["index"] * streams.CHUNK):
        notes.append(f"`search` covers about its first {digests.sized(most)}; `show` covers all of it.")
    try:
        drain(runtime.store, runtime.config, logs=False)
    except (StoreError, OSError) as error:
        notes.append(f"`show` works now, and `search` will once the store can be written. {error}")
    header = digests.header(keeper.id, keeper.lines, keeper.size, None, kind="index")
    text = f"{header}\n{digests.footer(keeper.id)}\n"
    return Compacted(keeper.id, text, None, keeper.size, True, " ".join(filter(None, notes)) or None)


@reads()
def read_output(
    runtime: Runtime,
    id: str,
    *,
    lines: str | None = None,
    grep: str | None = None,
    ask: str | None = None,
    failures: bool = False,
    limit: int = 100,
) -> Excerpt:
    """One part of a stored output or a tool call's: a range of lines, matches, answers, or its failure lines."""
    from hardwon.outputs import answers, views

    if sum(way is not None for way in (lines, grep, ask, failures or None)) != 1:
        raise InvalidInput("Ask for one of these: lines, grep, ask or failures.")
    with opened(runtime, id) as source:
        if lines is not None:
            text = views.line_range(source.chunks(), lines, source.facts["lines"])
        elif grep is not None:
            text = views.matches(source.chunks(), clean(grep), count("limit", limit))
        elif ask is not None:
            text = answers.best(source.chunks, clean(ask)) or "No word of the question is in it."
        else:
            text = views.failures(source.chunks(), count("limit", limit))
    note_fetched(runtime, source.facts["id"], len(text.encode()))
    return Excerpt(source.facts["id"], text, bool(source.facts.get("cut")))


def output_bytes(runtime: Runtime, id: str) -> Iterator[bytes]:
    """All of a stored output, exactly, a piece at a time. For a memory, a note or a message, its text."""
    with opened(runtime, id) as source:
        note_fetched(runtime, source.facts["id"], source.facts["size"])
        yield from source.chunks()


def stored_output(runtime: Runtime, id: str, most_seen: int) -> StoredOutput:
    with opened(runtime, id, or_expired=True) as source:
        facts, expired = source.facts, bool(source.facts.get("expired"))
        complete = facts["size"] <= _SHOWN_WHOLE and not expired
        output = readable(b"".join(source.chunks())) if complete else facts["digest"]
    note_fetched(runtime, facts["id"], min(len(output.encode()), most_seen))
    same = {name: facts[name] for name in ("id", "source", "exit_code", "size", "lines")}
    described = {"text": facts["command"], "at": iso(facts["at"]), "session": facts.get("native_id")}
    return StoredOutput(kind="output", output=output, complete=complete, expired=expired, **same, **described)


@reads()
def report_compaction(
    runtime: Runtime, *, project: Folder = None, all_projects: bool = False, since: str | float | None = None
) -> CompactionReport:
    """What compaction saved, less what was fetched back and all that Hardwon itself told agents."""
    start = moment(since, time.time(), end=False)
    scope = runtime.scope(project, all_projects)
    return savings.compose(runtime.store, scope, start or 0)


@contextlib.contextmanager
def _keeping(
    runtime: Runtime, project: Folder, ask: str | None, command: str = "", file: str = ""
) -> Iterator[tuple["OutputWriter", Place]]:
    from hardwon.outputs import answers
    from hardwon.outputs.writer import OutputWriter

    if ask is not None:
        answers.words(ask)  # a bad question must not cost a long run
    if not (place := runtime.place(project)).exists:
        raise NotFound(f"There is no folder {place.root}.")
    excluded = places.is_excluded(place, "", runtime.config.exclude)
    paused = pauses.since(runtime.config.home) is not None
    view = withholding.Viewpoint(_working_folder() or place.root, runtime.config.exclude)
    note = (file and view.objection([file])) or (command and view.objection_to_command(command))
    refusal = _PAUSED if paused else _EXCLUDED if excluded else _WITHHELD.get(note, "")
    keeper = OutputWriter(runtime.config.home, refusal, view.without_bodies)
    try:
        yield keeper, place
    finally:
        keeper.discard()


def _kept(
    runtime: Runtime,
    keeper: "OutputWriter",
    place: Place,
    way: str,
    command: str,
    exit_code: int | None,
    ask: str | None,
) -> Compacted:
    from hardwon.outputs import answers, command_lines, digest

    short = keeper.finish(place, way, command, exit_code)
    given = None if keeper.verbatim is None else streams.decoded(bytes(keeper.verbatim))
    if given is not None and short:
        exact = command_lines.shows_code(command, or_any_file=way == "compact")
        short = None if exact or keeper.problem or keeper.hides_rest else short
    if ask and not keeper.problem and keeper.size > digest.SMALL and not (keeper.hides_rest and given):
        with opened(runtime, keeper.id) as source:
            as_given = source.chunks if given is None else lambda: [bytes(keeper.verbatim or b"")]
            found = answers.best(as_given, clean(ask))
        header = digests.header(keeper.id, keeper.lines, keeper.size, exit_code, keeper.note, "passages")
        short = f"{header}\n{found}\n{digests.footer(keeper.id)}" if found else short
    text, id = short + "\n" if short else given or "", None if keeper.problem else keeper.id
    if short and id:
        sizes = {"whole": keeper.size, "before": min(keeper.size, accounts.HOST_CAP), "after": len(text.encode())}
        accounts.shortened(runtime.config.home, place, id, way, **sizes)
    return Compacted(id, text, exit_code, keeper.size, bool(short), keeper.problem or None)


@contextlib.contextmanager
def opened(runtime: Runtime, id: str, *, or_expired: bool = False) -> Iterator[_Source]:
    """An output's file is read where there still is one, since a sandbox may not reach the store."""
    if file := files.opened(runtime.config.home, id):
        with contextlib.closing(file):
            yield _Source(file.facts, file.chunks)
        return
    with runtime.acting(Fresh.CAPTURED):  # a mark would not reach into a generator, nor suit `run`
        store = runtime.store
    kind, row = resolve(store, id)
    if kind in ("session", "checkpoint", "task", "thread"):
        raise InvalidInput(f"{id} is a {kind}. This takes an output, an event or a memory.")
    call = EventQueries(store).call(row) if kind == "event" else None
    if call and digests.CUT_FLAG in call.input and (apart := OutputQueries(store).of_events([row["id"]])):
        kind, row = "output", OutputQueries(store).by_ids(apart)[apart[0]]
    if not or_expired and (row["expired"] if kind == "output" else call and digests.EXPIRED_FLAG in call.input):
        raise NotFound(f"{row['id']}: {digests.EXPIRED_NOTE}")
    if kind == "output":
        yield _Source(row, lambda: OutputQueries(store).chunks(row["id"]))
        return
    data = (call.output if call else row["text"]).encode()
    lines = data.count(b"\n") + (data[-1:] not in (b"", b"\n"))
    facts = {"id": row["id"], "size": len(data), "lines": lines, "cut": call and digests.was_cut(call)}
    yield _Source(facts, lambda: [data])


def _file_behind(stream: BinaryIO) -> str:
    """Also for `compact < FILE`, where the system tells."""
    name = getattr(stream, "name", "")
    return os.path.realpath("/dev/stdin") if name == "<stdin>" else name if isinstance(name, str) else ""


def _working_folder() -> str:
    try:
        return os.getcwd()
    except OSError:  # it has been deleted
        return ""


def note_fetched(runtime: Runtime, item: str, size: int) -> None:
    if not runtime.read_only:
        accounts.fetched(runtime.config.home, item, size)
