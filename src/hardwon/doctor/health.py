"""Checks of Hardwon's own parts. Each writes and reads back where it can, because that is what capture needs."""

import os
import secrets
import shlex
import stat
import time
from datetime import datetime

from hardwon.agents.installer import InstallTarget
from hardwon.capture.spool import Spool
from hardwon.core import pauses
from hardwon.core.config import Config
from hardwon.core.errors import ProviderError
from hardwon.core.files import private_folder, write_atomically
from hardwon.core.findings import Check
from hardwon.core.home import Home
from hardwon.index.queries import PassageQueries
from hardwon.providers.embeddings import open_embedder
from hardwon.runtime.drain import drain
from hardwon.setup import launcher
from hardwon.setup.connecting import unsaved_settings
from hardwon.store import Store
from hardwon.store.sqlite import REPAIR
from hardwon.store.tombstones import TombstoneQueries

SET_UP = "Run `hardwon setup`."
_RECENT_SECONDS = 86_400


def of_settings(settings: Config) -> Check:
    if unsaved := unsaved_settings(settings):
        variables = ", ".join(f"HARDWON_{name.upper()}" for name in unsaved)
        detail = f"Set here but not in {settings.file}, so agents started elsewhere lack it: {variables}."
        return Check("settings", "warning", detail, "Run `hardwon setup` to save it.")
    return Check("settings", "ok", str(settings.file) if settings.file.exists() else "The defaults.")


def of_home(site: InstallTarget) -> Check:
    """What matters is whether others can reach a file: a private home hides all that is in it."""
    try:
        home = private_folder(site.home)
    except OSError as error:
        mend = "Set HARDWON_HOME to a folder that you can write to."
        return Check("home", "broken", f"{site.home} cannot be made a folder: {error.strerror}.", mend)
    if not site.is_windows and home.stat().st_mode & 0o077:  # Windows has access lists, and makes modes up
        exposed = [path.name for path in sorted(home.iterdir()) if stat.S_IMODE(path.stat().st_mode) & 0o066]
        if exposed:
            detail = f"Other users can read or write {', '.join(exposed)} in {home}."
            return Check("home", "warning", detail, f"Run: chmod -R go-rwx {shlex.quote(str(home))}")
    return Check("home", "ok", str(home) if site.is_windows else f"{home} is private.")


def of_pause(site: InstallTarget) -> Check | None:
    if (start := pauses.since(site.home)) is None:
        return None
    detail = f"Paused since {datetime.fromtimestamp(start):%Y-%m-%d %H:%M}: nothing is recorded, recalled or blocked."
    return Check("pause", "warning", detail, "Run `hardwon resume`.")


def of_spool(site: InstallTarget) -> Check:
    folder, token = Spool(site.home).folder, secrets.token_bytes(16)
    file = folder / f".doctor-{token.hex()}.tmp"
    try:
        write_atomically(file, token)
        intact = file.read_bytes() == token
        file.unlink()
    except OSError as error:
        mend = f"Make {folder} a folder that you can write to, on a disk with room."
        return Check("spool", "broken", f"Hooks cannot write to {folder}: {error.strerror}.", mend)
    if not intact:
        return Check("spool", "broken", f"A file in {folder} did not read back as written.", "Check the disk.")
    return Check("spool", "ok", "Written and read back.")


def of_store(store: Store) -> Check:
    if damage := store.damage():
        return Check("store", "broken", f"{store.name} is damaged: {damage}.", REPAIR)
    token = "doctor-" + secrets.token_hex(8)
    with store.transaction():
        TombstoneQueries(store).add([token], time.time())
    found = TombstoneQueries(store).among([token])
    with store.transaction():
        TombstoneQueries(store).discard(token)
    if not found:
        return Check("store", "broken", f"{store.name} lost a committed row.", "Check the database.")
    return Check("store", "ok", f"{store.name}: written and read back.")


def of_backlog(settings: Config, store: Store | None) -> Check:
    spool = Spool(settings.home)
    before = set(spool.waiting())  # what comes later is a running agent's, and no backlog
    if store:
        drain(store, settings)
    if stuck := before.intersection(spool.waiting()):
        mend = "A newer Hardwon wrote them: upgrade." if store else "They go in once the store works."
        return Check("backlog", "warning", f"Records waiting in {spool.folder}: {len(stuck)}.", mend)
    if rejected := list(spool.rejected.glob("*")):
        mend = f"Run `hardwon import` to get the same from the agents' logs, then delete {spool.rejected}."
        return Check("backlog", "warning", f"Records that could not be read: {len(rejected)}.", mend)
    return Check("backlog", "ok", "Nothing is waiting.")


def of_launcher(site: InstallTarget) -> Check:
    if not os.access(site.launcher, os.X_OK):
        return Check("launcher", "broken", f"{site.launcher} is missing, or is not executable.", SET_UP)
    if stale := launcher.install(site):
        return Check("launcher", "warning", f"{stale[0].path} was not written by this installation.", SET_UP)
    return Check("launcher", "ok", str(site.launcher))


def of_hook_errors(site: InstallTarget, now: float) -> Check:
    path = Home(site.home).log
    lines = path.read_text(encoding="utf-8", errors="replace").splitlines() if path.exists() else []
    if recent := [line for line in lines if abs(now - _time_of(line)) < _RECENT_SECONDS]:
        detail = f"{len(recent)} in the last day. The latest: {recent[-1]}"
        return Check("hook errors", "warning", detail, f"See {path}. Delete it once the cause is mended.")
    return Check("hook errors", "ok", "None in the last day.")


def of_embeddings(settings: Config, store: Store | None) -> Check:
    if settings.embeddings == "off":
        return Check("embeddings", "ok", "Off, as the settings ask: searches go by words, not by meaning.")
    try:
        embedder = open_embedder(settings)
        try:
            embedder.embed_query("doctor")
        finally:
            embedder.close()
    except ProviderError as error:
        return Check("embeddings", "warning", "Searches go by words, not by meaning.", str(error))
    coverage = (
        "; {:,} of {:,} passages embedded".format(*PassageQueries(store).coverage(embedder.model, None))
        if store
        else ""
    )
    return Check("embeddings", "ok", f"{embedder.model} answers{coverage}.")


def _time_of(line: str) -> float:
    try:
        return datetime.fromisoformat(line.partition(" ")[0]).timestamp()
    except ValueError:
        return 0
