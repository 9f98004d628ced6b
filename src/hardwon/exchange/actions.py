"""Exports: writing them, and merging them back."""

import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from hardwon.capture.imported import Imported, Merged
from hardwon.core.actor import Actor
from hardwon.core.errors import BadExport, InvalidInput, NotFound, StoreError
from hardwon.core.files import locked, private_folder
from hardwon.core.findings import Skipped
from hardwon.core.home import Home
from hardwon.core.model import Json
from hardwon.exchange import framing, writing
from hardwon.exchange.queries import ExchangeQueries
from hardwon.exchange.records import Exported
from hardwon.gates import arming
from hardwon.runtime.action import USER_ONLY, Fresh, reads, writes
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.text.plain import one_line

NOTHING = Imported(0, 0, 0, 0, 0, 0, 0, ())

_OF_IMPORTED = ("sessions", "prompts", "tool_calls", "failed_tool_calls", "rejection_notes", "hidden_failures")


@reads(Fresh.LEARNED)
def write_export(runtime: Runtime, file: str | os.PathLike[str] | IO[bytes], *, project: Folder = None) -> Exported:
    """Write everything, or with `project` that one alone, to a file or a binary stream."""
    with suppress(StoreError):  # a store that cannot be written can still be saved
        runtime.upgrade()
        arming.keep_up(runtime.store, time.time())
    scope = None if project is None else runtime.stored_project(project).id
    if isinstance(file, str | os.PathLike):
        with writing.replacing(path := Path(file).expanduser()) as stream:
            return replace(writing.write(runtime.store, stream, scope, time.time()), path=str(path))
    return writing.write(runtime.store, file, scope, time.time())


@writes(USER_ONLY)
def import_export(
    runtime: Runtime,
    actor: Actor,
    file: str | os.PathLike[str] | IO[bytes],
    *,
    project: Folder = None,
    trust: bool = False,
) -> Imported:
    """Merge an export, all of it or none. `project` says where its one project is on this machine.

    Another person's export only adds, and its gates stay off, unless `trust` is set. In a shared store, only
    with `trust` do an export's deletions take teammates' work.
    """
    if isinstance(file, str | os.PathLike):
        return merge_exports(runtime, [Path(file).expanduser()], NOTHING, project, trust)
    with TemporaryDirectory(dir=private_folder(Home(runtime.config.home).run)) as folder:  # it is read twice
        with open(copy := Path(folder, "export"), "wb") as draft:
            shutil.copyfileobj(file, draft)
        with _blaming("The input"):
            return _merge(runtime, copy, "-", _header(copy, project), NOTHING, project, trust)


def merge_exports(runtime: Runtime, paths: Sequence[Path], total: Imported, project: Folder, trust: bool) -> Imported:
    headers = []
    for path in paths:  # all of them before any
        if not path.is_file():
            raise NotFound(f"There is no file {path}.")
        with _blaming(path):
            headers.append(_header(path, project))
    for path, header in zip(paths, headers, strict=True):
        with _blaming(path):
            total = _merge(runtime, path, str(path), header, total, project, trust)
    return total


def _header(path: Path, project: Folder) -> Json:
    header = framing.verified(path)
    if project is not None and header.get("projects") not in (0, 1):
        raise InvalidInput(
            f"The export holds {header.get('projects')} projects, and --project would make one of them all. "
            "Leave it out, or use `hardwon export FILE --project DIR` at the source."
        )
    return header


def _merge(
    runtime: Runtime, path: Path, name: str, header: Json, total: Imported, folder: Folder, trust: bool
) -> Imported:
    from hardwon.exchange.merging import Merge

    runtime.catch_up()
    store, home, now = runtime.store, runtime.config.home, time.time()
    person, machine, at = (one_line(str(header.get(key, "")), 200) for key in ("person", "machine", "at"))
    trusted = trust or person == store.person
    with locked(Home(home).learning_lock), store.transaction():  # a learner would write what it had read
        arming.keep_up(store, now)
        own_gates = ExchangeQueries(store).gate_ids()
        chosen = runtime.own_project(folder) if folder is not None else None
        merge = Merge(
            store,
            now,
            trusted=trusted,
            everyone=trust,
            project=chosen,
            exclude=runtime.config.exclude,
            schema=header["schema"],
        )
        merge.take(framing.records(path))
        held = _hold_gates(runtime, own_gates) if not trusted else 0
    if merge.deletions.clear_leftovers(home):
        runtime.drop_helpers()  # the search holds the old index
    runtime.study()
    held += _hold_gates(runtime, own_gates) if not trusted else 0  # those that learning has drawn from their sessions
    runtime.publish()
    counts = merge.counts
    merged = Merged(
        name,
        person,
        machine,
        exported_at=at,
        trusted=trusted,
        memories=merge.changed_memories(),
        gates_switched=counts["gates"],
        gates_held=held,
        deleted=merge.deletions.count,
        spared_teammates=merge.deletions.has_spared,
        **{table: counts[table] for table in ("tasks", "threads", "outputs", "feedback", "others")},
    )
    sums: dict[str, Any] = {name: getattr(total, name) + counts[name] for name in _OF_IMPORTED}
    reasons = [f"{one} is excluded" for one in sorted(merge.excluded)]
    reasons += [
        f"only {one_line(one, 200)} can bring their global memories into a shared store. "
        "If that is you, set `person` to it"
        for one in sorted(merge.strangers)
    ]
    skipped = (*total.skipped, *(Skipped(name, reason) for reason in reasons))
    return replace(total, files=total.files + 1, skipped=skipped, exports=(*total.exports, merged), **sums)


def _hold_gates(runtime: Runtime, but: set[str]) -> int:
    store = runtime.store
    with store.transaction():
        arming.keep_up(store, time.time())
        new = ExchangeQueries(store).gate_ids() - but
        armed = sum(arming.is_guarding(store, id) for id in new)
        ExchangeQueries(store).hold_gates(new)
    return armed


@contextmanager
def _blaming(name: object) -> Iterator[None]:
    try:
        yield
    except BadExport as error:
        raise BadExport(f"{name} was not imported: {error}") from error
