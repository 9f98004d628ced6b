"""How things stand at a glance, and the one step that would help most. `doctor` is the thorough look."""

import time
from contextlib import suppress

from hardwon.agents.installer import InstallTarget, installers
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.errors import ConfigError
from hardwon.core.model import CURRENT_STATUSES
from hardwon.doctor import health
from hardwon.gates import state as gate_state
from hardwon.gates.queries import GateQueries
from hardwon.memories.queries import MemoryQueries
from hardwon.setup import highlights
from hardwon.status.records import Holdings, NextStep
from hardwon.store import Store


def connections(site: InstallTarget) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The agents that are set up, and those on this machine that are not."""
    connected, unconnected = [], []
    for agent, installer in installers().items():
        with suppress(ConfigError):  # `setup` names the cause
            if installer.uninstall(site):
                connected.append(agent)
                continue
        if installer.detected(site):
            unconnected.append(agent)
    return tuple(connected), tuple(unconnected)


def holdings(store: Store, project: str | None) -> Holdings:
    return Holdings(
        sessions=sum(SessionQueries(store).count_by_agent(project).values()),
        memories=MemoryQueries(store).count(project, CURRENT_STATUSES),
        gates=sum(gate_state.is_armed(row, gate_state.gate_of(row)) for row in GateQueries(store).active(project)),
        to_review=len(highlights.to_review(store, project)),
    )


def hook_trouble(site: InstallTarget) -> str | None:
    if health.of_launcher(site).status == "broken":
        return "The script that the hooks run is missing."
    return "Hooks met errors in the last day." if health.of_hook_errors(site, time.time()).status != "ok" else None


def next_step(
    *,
    paused: bool,
    problem: str | None,
    connected: bool,
    unconnected: bool,
    has_offers: bool,
    here: Holdings,
    everywhere: Holdings,
) -> NextStep:
    steps = [
        (paused, "resume", "switches everything on again"),
        (problem, "doctor", "finds the cause and its mend"),
        (not connected, "setup", "connects your agents and imports their history"),
        (has_offers, "gate offers", "shows the gates that would enforce your written rules"),
        (not everywhere.sessions and not everywhere.memories, "demo", "shows what will happen as you work"),
        (here.to_review, "review", "lets you accept or reject what was inferred here"),
        (unconnected, "setup", "connects the other agents"),
        (here.sessions or here.memories, "context", "shows what the next session here will be told"),
        (True, "sessions --all-projects", "lists what was recorded in other projects"),
    ]
    return next(NextStep(f"hardwon {command}", reason) for applies, command, reason in steps if applies)
