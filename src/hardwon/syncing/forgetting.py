"""Passes a deletion on to the sync folder."""

from contextlib import suppress

from hardwon.core.errors import HardwonError
from hardwon.runtime.runtime import Runtime
from hardwon.syncing.health import current_settings
from hardwon.syncing.jobs import ends_within

_RECEIVING_SECONDS, _LONGEST_SECONDS = 30.0, 120.0
_WAITS = "The sync folder has it until the next sync."


def take_in_first(runtime: Runtime) -> None:
    if current_settings(runtime).sync_folder:
        ends_within(_RECEIVING_SECONDS, lambda: _receive(runtime))


def _receive(runtime: Runtime) -> None:
    from hardwon.syncing.rounds import running

    with suppress(HardwonError), running(runtime, wait=True) as round:  # `forget_in_folder` tells of it
        if round:
            round.receive()


def forget_in_folder(runtime: Runtime) -> list[str]:
    """Returns a sentence for each copy that may remain."""
    if not current_settings(runtime).sync_folder:
        return []
    outcome = [[f"{_WAITS} Run `hardwon sync`."]]
    ends_within(_LONGEST_SECONDS, lambda: outcome.append(_purge(runtime)))
    return outcome[-1]


def _purge(runtime: Runtime) -> list[str]:
    from hardwon.syncing.queries import SPOILT, SyncQueries
    from hardwon.syncing.rounds import running
    from hardwon.syncing.sending import Purge

    try:
        Purge(runtime.store, runtime.config.exclude).demand()  # an earlier wording may be all that matched
        with running(runtime, wait=True) as round:
            is_done = round and round.receive() and round.send() and not round.receiver.arriving
    except HardwonError as error:
        return [f"{_WAITS} {error}"]
    spoilt = {name for name, row in SyncQueries(runtime.store).files().items() if row["state"] == SPOILT}
    if round and is_done and spoilt.isdisjoint(round.folder.copies):
        return []
    return ["Another machine's file in the sync folder may have it, until that machine next syncs."]
