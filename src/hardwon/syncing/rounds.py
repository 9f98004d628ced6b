"""One round with the sync folder, and the note that it leaves for `status` and `doctor`."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from hardwon.core.config import Config
from hardwon.core.errors import HardwonError, InvalidInput, SyncError
from hardwon.core.files import locked
from hardwon.core.home import Home
from hardwon.core.model import digest
from hardwon.core.times import iso
from hardwon.exchange.news import Quiet
from hardwon.runtime.runtime import Runtime
from hardwon.syncing.folder import SyncFolder
from hardwon.syncing.health import chosen_folder, current_settings, standing
from hardwon.syncing.keys import Keys
from hardwon.syncing.receiving import Receiver
from hardwon.syncing.records import Synced
from hardwon.syncing.sending import Sender


class Round:
    def __init__(
        self, runtime: Runtime, config: Config, *, wait: bool, stop: Callable[[], bool] = lambda: False
    ) -> None:
        """Without `wait`, it leaves the work to a process that is already at it."""
        self._runtime, self._config, self._wait, self._stop = runtime, config, wait, stop
        _refuse_team_store(runtime)
        writer = digest(runtime.store.identity.machine, str(self._config.home), size=4)
        self.folder = SyncFolder(chosen_folder(config), writer)
        self.keys = Keys(self._config.home, self.folder)
        self.receiver = Receiver(runtime.store, self._config, self.folder, self.keys)
        self.sender = Sender(runtime.store, self._config.exclude, self.folder, self.keys)

    def receive(self) -> bool:
        """Returns whether it finished."""
        self.keys.require()
        runtime, before = self._runtime, self.receiver.files
        if not self.receiver.due():
            return True
        try:
            with locked(Home(self._config.home).learning_lock, wait=self._wait) as ours:  # it would write what it read
                return ours and self.receiver.run(self._stop)
        finally:
            if self.receiver.has_deleted:
                runtime.drop_helpers()  # the search holds the old index
            if self.receiver.files > before:
                runtime.publish()

    def send(self, *, is_patient: bool = True) -> bool:
        self.keys.require()
        runtime, quiet = self._runtime, self._runtime.helper(_quiet)
        with quiet.unless_unchanged(runtime.store, self._config, repr(self.folder.copies)) as work:
            work.is_done = (is_patient and work.is_done) or self.sender.run(self._stop, is_patient=is_patient)
        return work.is_done


@contextmanager
def running(runtime: Runtime, *, wait: bool, stop: Callable[[], bool] = lambda: False) -> Iterator[Round | None]:
    """With the folder in the settings. None if another process is at it, or an upgrade is still masking old rows."""
    home = Home(runtime.config.home)
    with ExitStack() as held:
        is_ours, config = held.enter_context(locked(home.sync_lock, wait=wait)), current_settings(runtime)
        if not (is_ours and config.sync_folder and runtime.upgrade(wait=wait, stop=stop)):
            yield None
            return
        state = replace(standing(config), sent=0, received=0)
        try:
            with failing_clearly(chosen_folder(config)):
                yield (round := Round(runtime, config, wait=wait, stop=stop))
            counts = round.sender.files, round.receiver.files, len(round.receiver.arriving)
            state = Synced(state.folder, state.encrypted, iso(time.time()), *counts)
            if round.receiver.problem:
                raise round.receiver.problem
        except HardwonError as error:
            state = replace(state, problem=str(error))
            raise
        finally:
            home.sync_state.set(json.dumps(asdict(state)).encode())


@contextmanager
def failing_clearly(chosen: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SyncError(
            f"Cannot sync with {chosen}: {error.strerror or error}. The next sync goes on from here."
        ) from error


def _quiet(runtime: Runtime) -> Quiet:
    return Quiet()


def _refuse_team_store(runtime: Runtime) -> None:
    if runtime.store.viewer:
        from hardwon.teams.whole_store import has_others

        if has_others(runtime.store):
            raise InvalidInput(
                "Teammates' work is in your store, so it is not synced. `hardwon team status` has the mend."
            )
