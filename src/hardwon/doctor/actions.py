"""Tests each link between the agents and the store. A broken link is a finding, and never ends the examination."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from hardwon import agents, wiring
from hardwon.agents import marketplace
from hardwon.agents.installer import Installer, InstallTarget, installers
from hardwon.core import config
from hardwon.core.config import Config
from hardwon.core.errors import ConfigError, HardwonError
from hardwon.core.findings import Check
from hardwon.core.loading import load
from hardwon.doctor import coverage, health, probe
from hardwon.doctor.health import SET_UP
from hardwon.repair.records import Repaired
from hardwon.runtime.action import Fresh, reads
from hardwon.runtime.runtime import Runtime
from hardwon.setup.actions import agent_site
from hardwon.store import Store
from hardwon.store.opening import open_store

T = TypeVar("T")

_STORE_WAIT = 10.0


@dataclass(frozen=True, slots=True)
class Diagnosis:
    ok: bool  # nothing is broken, though there may be warnings
    checks: tuple[Check, ...]
    repaired: Repaired | None = None  # by `doctor --repair`, before the checks


@reads(Fresh.AS_IS)
def diagnose(runtime: Runtime) -> Diagnosis:
    """Test each link from the agents to the store. It reads the settings afresh, as a hook would."""
    return examine(agent_site(runtime))


def examine(site: InstallTarget) -> Diagnosis:
    checks = _Examination(site).run()
    return Diagnosis(all(check.status != "broken" for check in checks), tuple(checks))


class _Examination:
    def __init__(self, site: InstallTarget) -> None:
        self._site = site
        self._checks: list[Check] = []

    def run(self) -> list[Check]:
        site = self._site
        if not self._check("home", lambda: health.of_home(site)):
            return self._checks
        self._check("pause", lambda: health.of_pause(site))
        self._check("hook errors", lambda: health.of_hook_errors(site, time.time()))
        self._check("spool", lambda: health.of_spool(site))
        settings = self._attempt(
            "settings", lambda: config.load(site.home, site.environ), "Hooks store nothing until this is corrected."
        )
        store = settings and self._attempt("store", lambda: open_store(settings, _STORE_WAIT))
        try:
            working = store if store and self._check("store", lambda: health.of_store(store)) else None
            if settings:
                self._check("settings", lambda: health.of_settings(settings))
                self._check("backlog", lambda: health.of_backlog(settings, working))
                self._check("embeddings", lambda: health.of_embeddings(settings, working))
            if settings and working:
                for name, check in wiring.CHECKS.items():
                    self._check(name, partial(load(check), settings, working))
            self._agents(settings, working)
        finally:
            if store:
                store.close()
        return self._checks

    def _agents(self, settings: Config | None, store: Store | None) -> None:
        connected = [self._agent(*pair, settings, store) for pair in installers().items()]
        if any(connected):
            self._check("launcher", lambda: health.of_launcher(self._site))
            if settings and store and not health.of_pause(self._site):
                from hardwon.doctor.mcp_probe import check_server  # the SDK takes a second to load

                self._check("MCP server", lambda: check_server(self._site, settings))
        elif not any(marketplace.is_enabled(agent, self._site) for agent in installers()):
            self._checks.append(Check("agents", "warning", "No agent is connected.", SET_UP))
        if store:
            for agent, format in agents.log_formats().items():
                test = partial(coverage.check_logs, self._site, store, format, time.time())
                self._check(f"{agents.title(agent)}: logs", test)

    def _agent(self, agent: str, installer: Installer, settings: Config | None, store: Store | None) -> bool:
        """Returns whether it is set up."""
        site, title = self._site, agents.title(agent)
        name, mend = f"{title}: settings", f"Run `hardwon setup --agent {agent}`."
        try:
            has_plugin = marketplace.is_enabled(agent, site)
            if not installer.uninstall(site):
                if has_plugin:
                    self._check(f"{title}: plugin", lambda: marketplace.check(agent, site, installer.checks(site)))
                elif installer.detected(site):
                    self._checks.append(Check(name, "warning", "It is on this machine, but not set up.", mend))
                return False
            if has_plugin:
                self._checks.append(Check(f"{title}: plugin", "ok", "It stands by while the hooks of set-up run."))
            # Paths that are spelled in full work as well, on this machine.
            unfit = {change.path for change in installer.install(site.in_full)}
            for change in (change for change in installer.install(site) if change.path in unfit):
                self._checks.append(Check(name, "broken", f"{change.path} needs a change: {change.description}.", mend))
            self._checks += [replace(check, name=f"{title}: {check.name}") for check in installer.checks(site)]
        except ConfigError as error:
            self._checks.append(Check(name, "broken", str(error), "Correct the file, then run `hardwon setup`."))
            return False
        if health.of_pause(site):
            self._checks.append(Check(f"{title}: hook", "warning", "Not tried, because Hardwon is paused."))
        elif settings and store:
            self._check(f"{title}: hook", lambda: probe.check_hook(site, settings, store, agent, installer))
        else:
            self._checks.append(Check(f"{title}: hook", "warning", "Not tried, because there is no store to look in."))
        return True

    def _check(self, name: str, test: Callable[[], Check | None]) -> bool:
        """Returns whether it passed."""
        if check := self._attempt(name, test):
            self._checks.append(replace(check, name=name))
        return bool(check and check.status != "broken")

    def _attempt(self, name: str, step: Callable[[], T], mend: str = "") -> T | None:
        try:
            return step()
        except (HardwonError, OSError) as error:  # our own errors name their mend
            self._checks.append(Check(name, "broken", str(error), mend))
            return None
