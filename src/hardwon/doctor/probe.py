"""Sends a made-up prompt down an agent's installed hook, looks for it in the store, and leaves no trace of it."""

import json
import secrets
import subprocess
import tempfile
import time
from pathlib import Path

from hardwon.agents import windows
from hardwon.agents.installer import Installer, InstallTarget, Probe
from hardwon.capture import places
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.config import Config
from hardwon.core.findings import Check
from hardwon.core.home import Home
from hardwon.core.model import SessionRef
from hardwon.forgetting import removing
from hardwon.runtime.drain import drain
from hardwon.store import Store
from hardwon.store.tombstones import TombstoneQueries
from hardwon.told.queries import RecallQueries

_TIME_LIMIT = 30
_PROMPT = "hardwon doctor probe"


def check_hook(site: InstallTarget, settings: Config, store: Store, agent: str, installer: Installer) -> Check | None:
    session = SessionRef(agent, f"hardwon-doctor-{secrets.token_hex(8)}")
    with tempfile.TemporaryDirectory(prefix="doctor-", dir=site.home) as scratch:
        folder = Path(scratch)
        # A repository of its own, so that the probe never joins a project that encloses the home.
        (folder / ".git").mkdir()
        for name in ("HEAD", "description"):
            (folder / ".git" / name).touch()
        if not (probe := installer.probe(site, session.id, folder, _PROMPT)):
            return None
        if probe.command not in site.own_commands(agent):
            return Check("hook", "broken", f"It belongs to another home: {probe.command}", "Run `hardwon setup`.")
        if places.is_excluded(places.locate(folder), scratch, settings.exclude):
            return Check("hook", "warning", f"Not tried, because an exclusion covers {site.home}.")
        try:
            trouble = _run(probe, site, agent, folder)
            drain(store, settings, logs=False)
            arrived = any(event["text"] == _PROMPT for event in EventQueries(store).of_session(session.key))
        finally:
            _erase(store, site, session)
    if arrived and not trouble:
        return Check("hook", "ok", "A test prompt went through the installed command and into the store.")
    mend = f"Run `hardwon setup`. If that does not help, see {Home(site.home).log}."
    return Check(
        "hook", "broken", trouble or "A test prompt sent to the installed command never reached the store.", mend
    )


def _run(probe: Probe, site: InstallTarget, agent: str, folder: Path) -> str:
    # As an agent started elsewhere would run it, and not as part of the session that `doctor` may be run from.
    environ = {name: value for name, value in site.environ.items() if name != "HARDWON_HOME"}
    environ = {name: value for name, value in environ.items() if not name.endswith("_PROJECT_DIR")}
    payload = json.dumps(probe.payload).encode()
    command = windows.for_cmd(probe.command, str(site.launcher), agent) if site.is_windows else probe.command
    try:
        subprocess.run(
            command, shell=True, input=payload, capture_output=True, cwd=folder, env=environ, timeout=_TIME_LIMIT
        )
    except subprocess.TimeoutExpired:
        return f"The installed command did not finish in {_TIME_LIMIT} seconds."
    return ""


def _erase(store: Store, site: InstallTarget, session: SessionRef) -> None:
    Home(site.home).remove_session(session.key)
    now = time.time()
    with store.transaction():
        TombstoneQueries(store).add([session.key], now)  # the worker may be holding the same spool record
        RecallQueries(store).delete_asked_in(session.id)
        if row := SessionQueries(store).get(session.key):
            removing.forget(store, now, events=EventQueries(store).of_session(session.key))
            SessionQueries(store).delete(session.key)
            ProjectQueries(store).delete_if_unused(row["project"])
