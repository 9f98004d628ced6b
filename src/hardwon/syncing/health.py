"""How the last sync went, for `status` and `doctor`. It never touches the folder, whose server may not answer."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hardwon.core.config import Config, load
from hardwon.core.figures import counted, minute
from hardwon.core.findings import Check
from hardwon.core.home import Home
from hardwon.runtime.runtime import Runtime
from hardwon.store import Store
from hardwon.syncing.records import Synced


def current_settings(runtime: Runtime) -> Config:
    """A worker or a server has older ones, and must not go on after a stop, or send what has since been excluded."""
    held, saved = runtime.config, load(runtime.config.home)
    return replace(held, sync_folder=saved.sync_folder, exclude=(*held.exclude, *saved.exclude))


def chosen_folder(config: Config) -> Path:
    """A relative one in the settings must not depend on where a hook happens to run."""
    return config.home / Path(config.sync_folder).expanduser()


def standing(config: Config) -> Synced:
    home, last = Home(config.home), Synced(None)
    with suppress(OSError, ValueError, TypeError):
        last = Synced(**json.loads(home.sync_state.path.read_bytes()))
    folder = str(chosen_folder(config)) if config.sync_folder else None
    return replace(last if last.folder == folder else Synced(folder), encrypted=home.sync_keys.exists())


def described(state: Synced) -> str:
    parts = [str(state.folder), "encrypted" if state.encrypted else "not encrypted"]
    parts.append(f"last at {minute(state.at)}" if state.at else "never synced")
    parts += [f"{counted(state.arriving, 'file')} still arriving"] * bool(state.arriving)
    return ", ".join(parts) + (f". {state.problem}" if state.problem else "")


def check_sync(config: Config, store: Store) -> Check | None:
    if not (state := standing(config)).folder:
        return None
    if state.problem or state.arriving:
        wait = "Let your sync service finish, and have it keep the folder on this disk. " * (not state.problem)
        return Check("sync", "warning", described(state), f"{wait}`hardwon sync` tries again.")
    return Check("sync", "ok", described(state))
