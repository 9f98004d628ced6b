"""A quick look for changes to the note files."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from hardwon.core import config
from hardwon.core.config import Config
from hardwon.core.errors import ConfigError, StoreError
from hardwon.core.model import Place
from hardwon.runtime.deadlines import BRIEF_WAIT, until
from hardwon.runtime.runtime import Runtime


def follow_notes(
    runtime: Runtime, where: Iterable[Place], seconds: float = BRIEF_WAIT, max_bytes: int | None = None
) -> None:
    """A quick look for changes to these projects' notes and the global ones. A reader can do without it."""
    from hardwon.notes.sync import Sync

    if runtime.read_only:
        return
    store = runtime.store
    # The file may be newer than `config`, and a stale list of folders would undo another process's work.
    settings = with_saved_notes(runtime)
    with suppress(StoreError):
        Sync(store, settings, wait=min(runtime.wait, BRIEF_WAIT), stop=until(seconds), max_bytes=max_bytes).run(where)


def with_saved_notes(runtime: Runtime) -> Config:
    try:
        saved = config.load(runtime.config.home)
    except ConfigError:
        return runtime.config
    return replace(runtime.config, notes=saved.notes, exclude=tuple(sorted({*saved.exclude, *runtime.config.exclude})))
