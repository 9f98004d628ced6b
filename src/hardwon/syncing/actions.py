"""Keeping one person's machines the same, through a folder that they all see."""

import os
from dataclasses import replace
from pathlib import Path

from hardwon.core import config
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.files import locked
from hardwon.core.home import Home
from hardwon.runtime.action import USER_ONLY, Fresh, writes
from hardwon.runtime.runtime import Runtime
from hardwon.syncing.folder import top_of
from hardwon.syncing.health import chosen_folder, standing
from hardwon.syncing.records import Synced

_NO_FOLDER = "Name a folder that your machines share: hardwon sync FOLDER"


@writes(USER_ONLY, Fresh.AS_IS)
def sync(
    runtime: Runtime, actor: Actor, folder: str | os.PathLike[str] | None = None, *, passphrase: str | None = None
) -> Synced:
    """Sync with a folder now, and from then on by itself. Without `folder`, it is the one that was given before.

    A `passphrase` encrypts the folder, or opens one that is encrypted. Each machine needs it once.
    """
    from hardwon.syncing.rounds import running

    if folder is not None or passphrase is not None:
        _join(runtime, folder, passphrase)
    with running(runtime, wait=True) as round:
        if not round:
            raise InvalidInput(_NO_FOLDER)
        round.keys.require()
        runtime.catch_up()
        round.receive()
        runtime.study()
        round.receive()  # what waited for something that is learned
        runtime.publish()
        round.send(is_patient=False)
    return standing(runtime.config)


@writes(USER_ONLY, Fresh.AS_IS)
def stop_sync(runtime: Runtime, actor: Actor) -> Synced:
    """This machine keeps its memory and drops its keys. The folder stays as it is, for the others."""
    home = Home(runtime.config.home)
    _save(runtime, "")  # without the lock, which a round may hold for as long as a mount hangs
    home.sync_keys.unlink(missing_ok=True)
    home.sync_state.clear()
    return Synced(None)


def _join(runtime: Runtime, folder: str | os.PathLike[str] | None, passphrase: str | None) -> None:
    """The settings change only once the folder can be read."""
    from hardwon.syncing.rounds import Round, failing_clearly

    before = chosen_folder(runtime.config) if runtime.config.sync_folder else None
    chosen = before if folder is None else Path(os.path.abspath(os.path.expanduser(folder)))
    if not chosen or not str(folder).strip():
        raise InvalidInput(_NO_FOLDER)
    with locked(Home(runtime.config.home).sync_lock), failing_clearly(chosen):
        if folder is not None:
            _make(chosen, is_new=chosen != before)
        round = Round(runtime, replace(runtime.config, sync_folder=str(chosen)), wait=True)
        if passphrase is not None:
            if not round.folder.is_encrypted() and not round.keys:
                round.receive()  # plain files are never read after this
            round.keys.unlock(passphrase)
        elif chosen != before and round.keys and not round.folder.is_encrypted():
            raise InvalidInput(f"{chosen} is not encrypted. Add --encrypt, or run `hardwon sync --stop` first.")
        round.keys.require()
        round.keys.mark_folder()
        _save(runtime, str(chosen))


def _make(chosen: Path, *, is_new: bool) -> None:
    if chosen.exists() and not chosen.is_dir():
        raise InvalidInput(f"{chosen} is a file. Name a folder that your machines share.")
    if not (chosen.is_dir() or (is_new and chosen.parent.is_dir())):
        raise NotFound(f"There is no folder {chosen}, so nothing was synced. Is its drive mounted?")
    top_of(chosen).mkdir(mode=0o700, parents=True, exist_ok=True)


def _save(runtime: Runtime, folder: str) -> None:
    config.save(runtime.config, "sync_folder", folder)
    runtime.config = replace(runtime.config, sync_folder=folder)
