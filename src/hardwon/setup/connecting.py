"""Connects agents to Hardwon and disconnects them. One agent's trouble never stops the others."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hardwon import agents
from hardwon.agents import marketplace
from hardwon.agents.installer import Installer, InstallTarget, PlannedEdit, installers
from hardwon.core import config
from hardwon.core.config import Config
from hardwon.core.errors import ConfigError, InvalidInput
from hardwon.core.files import locked
from hardwon.core.home import Home
from hardwon.setup import edits, launcher
from hardwon.setup.records import AgentChanges, Changes, FileEdit

# Which store and which vectors: processes that disagreed on these would each have a memory of their own.
_SHARED_SETTINGS = (
    "database_url",
    "own_database",
    "team_url",
    "embeddings",
    "embeddings_model",
    "embeddings_url",
    "embeddings_api_key",
)


def connect(site: InstallTarget, settings: Config, names: Sequence[str], *, write: bool) -> Changes:
    """Set up the named agents, or else all that are detected. Without `write`, only say what that takes."""
    chosen = _chosen(site, names)
    scripts, unsaved = launcher.install(site), unsaved_settings(settings)
    own = [_described(change) for change in scripts]
    if unsaved:
        variables = ", ".join(f"HARDWON_{name.upper()}" for name in unsaved)
        own.append(FileEdit(str(settings.file), f"save {variables}, so that agents started elsewhere use the same"))
    if not write:
        return Changes(str(site.home), tuple(_connect(site, *pair, write=False) for pair in chosen.items()), tuple(own))
    with edits.failures_named(site.home), locked(Home(site.home).setup_lock):
        launcher.write(scripts)
        for name, value in unsaved.items():
            config.save(settings, name, value)
        return Changes(str(site.home), tuple(_connect(site, *pair, write=True) for pair in chosen.items()), tuple(own))


def disconnect(site: InstallTarget, *, write: bool) -> Changes:
    results = (_disconnect(site, name, installer, write=write) for name, installer in installers().items())
    affected = tuple(result for result in results if result.edits or result.steps or result.error)
    scripts = launcher.uninstall(site)
    if write:  # even if some hooks had to stay: without the launcher they do nothing
        for change in list(scripts):
            with edits.failures_named(change.path):
                if not launcher.remove(change.path):
                    scripts.remove(change)
    return Changes(str(site.home), affected, tuple(map(_described, scripts)))


def unsaved_settings(settings: Config) -> dict[str, str]:
    """Those that the environment gives and the file does not."""
    saved = config.load(settings.home, environ={})
    model = settings.embeddings_model
    if settings.embeddings == "local" and model != saved.embeddings_model and os.path.isdir(model):
        settings = replace(settings, embeddings_model=os.path.abspath(model))  # agents run in other folders
    return {name: value for name in _SHARED_SETTINGS if (value := getattr(settings, name)) != getattr(saved, name)}


def _chosen(site: InstallTarget, names: Sequence[str]) -> dict[str, Installer]:
    known, wanted = installers(), [name.strip().lower() for name in names]
    for name in wanted:
        if name not in known:
            reason = (
                f"{agents.title(name)} has nothing to set up"
                if name in agents.AGENTS
                else f"There is no agent {name!r}"
            )
            raise InvalidInput(f"{reason}. These can be set up: {', '.join(known)}.")
    return {name: one for name, one in known.items() if (name in wanted if wanted else one.detected(site))}


def _connect(site: InstallTarget, agent: str, installer: Installer, *, write: bool) -> AgentChanges:
    done: list[FileEdit] = []
    try:
        changes = installer.install(site)
        if not write:
            return AgentChanges(agent, tuple(map(_described, changes)))
        holding_ours = {change.path for change in installer.uninstall(site)}
        for change in changes:
            done.append(_described(change, edits.install(site.home, change, pristine=change.path not in holding_ours)))
        steps = [step for change in changes for step in change.steps]
        for check in installer.checks(site):
            if check.mend:
                steps.append(f"{check.detail} {check.mend}" if check.status == "broken" else check.mend)
        return AgentChanges(agent, tuple(done), tuple(steps))
    except ConfigError as error:
        return AgentChanges(agent, tuple(done), error=str(error))


def _disconnect(site: InstallTarget, agent: str, installer: Installer, *, write: bool) -> AgentChanges:
    done: list[FileEdit] = []
    try:
        changes = installer.uninstall(site)
        made = [folder for change in changes for folder in edits.folders_made(site.home, change)]
        for change in changes:
            done.append(_described(change, edits.uninstall(site.home, change) if write else None))
        edits.remove_empty(made if write else [])  # last, since a folder made for one file can hold the others
        steps = [step for change in changes for step in change.steps]
        if marketplace.is_enabled(agent, site):
            steps.append("Hardwon's plugin goes on working. To stop that too, remove it with the agent's `/plugin`.")
        return AgentChanges(agent, tuple(done), tuple(steps))
    except ConfigError as error:
        return AgentChanges(agent, tuple(done), error=str(error))


def _described(change: PlannedEdit, backup: Path | None = None) -> FileEdit:
    return FileEdit(str(change.path), change.description, str(backup) if backup else None)
