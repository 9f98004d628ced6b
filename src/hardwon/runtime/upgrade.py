"""Takes an old store through the upgrade's steps. A migration must be quick, since a hook may meet it; these need not.

A step is a function `step(store, config, after) -> str | None`. It does one small batch that is harmless to repeat,
and returns the place to go on from, or None when it is done.
"""

from collections.abc import Callable

from hardwon import wiring
from hardwon.core.config import Config
from hardwon.core.files import locked
from hardwon.core.home import Home
from hardwon.core.loading import load
from hardwon.store import Store
from hardwon.store.upgrade import UpgradeQueries


def run(store: Store, config: Config, *, wait: bool, stop: Callable[[], bool]) -> bool:
    """Returns whether it did anything. Without `wait`, it leaves the work to a process already at it."""
    worked, steps = False, list(wiring.UPGRADE)
    if not UpgradeQueries(store).due():
        return False
    with locked(Home(config.home).learning_lock, wait=wait) as ours, store.exclusive("upgrade") as claimed:
        while ours and claimed and (due := UpgradeQueries(store).due()) and not (worked and stop()):
            name, after = due[0] or steps[0], due[1]
            place = load(wiring.UPGRADE[name])(store, config, after)
            later = steps[steps.index(name) + 1 :]
            UpgradeQueries(store).note((name, place) if place is not None else (later[0], "") if later else None)
            worked = True
    return worked
