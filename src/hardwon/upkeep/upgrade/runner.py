"""Takes an old store through the upgrade's steps. A migration must be quick, since a hook may meet it; these need not.

A step is a module with `step(store, config, after) -> str | None`. It does one small batch that is harmless to repeat,
and returns the place to go on from, or None when it is done.
"""

from collections.abc import Callable
from importlib import import_module

from hardwon.config import Config
from hardwon.files import locked
from hardwon.store import Store

STEPS: tuple[str, ...] = ("masking", "prompts", "regrouping", "relearning")


def run(store: Store, config: Config, *, wait: bool, stop: Callable[[], bool]) -> bool:
    """Returns whether it did anything. Without `wait`, it leaves the work to a process already at it."""
    worked = False
    if not store.upgrade.due():
        return False
    with locked(config.home / "run" / "learning.lock", wait=wait) as ours, store.db.exclusive("upgrade") as claimed:
        while ours and claimed and (due := store.upgrade.due()) and not (worked and stop()):
            name, after = due[0] or STEPS[0], due[1]
            place = import_module(f"{__package__}.{name}").step(store, config, after)
            later = STEPS[STEPS.index(name) + 1 :]
            store.upgrade.note((name, place) if place is not None else (later[0], "") if later else None)
            worked = True
    return worked
