"""How things stand at a glance, and the one step that would help most. `doctor` is the thorough look."""

import time
from collections.abc import Sequence
from contextlib import suppress

from hardwon.agents.installer import InstallTarget, installers
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.errors import ConfigError
from hardwon.core.model import CURRENT_STATUSES, MEMORY_KINDS
from hardwon.doctor import health
from hardwon.gates import state as gate_state
from hardwon.gates.queries import GateQueries
from hardwon.memories.queries import MemoryQueries
from hardwon.resuming.starting import successor
from hardwon.setup.records import Highlight, NextStep
from hardwon.status.records import Holdings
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
    stated = MemoryQueries(store).listed(project, CURRENT_STATUSES, MEMORY_KINDS)
    return Holdings(
        sessions=sum(SessionQueries(store).count_by_agent(project).values()),
        memories=MemoryQueries(store).count(project, CURRENT_STATUSES),
        gates=sum(gate_state.is_armed(row, gate_state.gate_of(row)) for row in GateQueries(store).active(project)),
        to_review=sum(row["author"] != "user" and not row["received"] for row in stated),
    )


def hook_trouble(site: InstallTarget) -> str | None:
    if health.of_launcher(site).status == "broken":
        return "The script that the hooks run is missing."
    return "Hooks met errors in the last day." if health.of_hook_errors(site, time.time()).status != "ok" else None


def next_step(
    *,
    paused: bool,
    problem: str | None,
    connected: Sequence[str],
    cut_off: Highlight | None,
    unconnected: bool,
    has_offers: bool,
    here: Holdings,
    everywhere: Holdings,
) -> NextStep:
    agent = cut_off and cut_off.agent and successor(cut_off.agent, connected)
    steps = [
        (paused, "resume", "switches everything on again"),
        (problem, "doctor", "finds the cause, and says how to fix it"),
        (not connected, "setup", "connects your agents and imports their history"),
        (agent, f"resume-in {agent}", "carries that work on"),
        (has_offers, "gate offers", "shows each rule that it can enforce, for you to accept"),
        (not everywhere.sessions and not everywhere.memories, "demo", "shows what will happen as you work"),
        (here.to_review, "review", "lets you accept or reject what was learned here"),
        (unconnected, "setup", "connects the other agents"),
        (here.sessions or here.memories, "context", "shows what the next session here will be told"),
        (True, "projects", "lists the projects that have a history"),
    ]
    return next(NextStep(f"hardwon {command}", reason) for applies, command, reason in steps if applies)
