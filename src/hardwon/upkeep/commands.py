"""Commands that set up, check and remove Hardwon."""

import re
import sys
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from hardwon import agents
from hardwon.core.errors import NotConfirmed
from hardwon.core.figures import counted
from hardwon.core.findings import Check
from hardwon.core.home import Home
from hardwon.importing.render import imported
from hardwon.repair import render as repair_render
from hardwon.repair.actions import repair_store
from hardwon.runtime.command import Run, command
from hardwon.teams.render import sharing
from hardwon.text.plain import clean, printable
from hardwon.upkeep import actions, render
from hardwon.upkeep.records import Changes, Diagnosis, FileEdit, SetUp

_COLOURS = {"ok": "green", "warning": "yellow", "broken": "red"}
_TRY = [
    "To try, in a project's folder:",
    "  hardwon context         what its next session will be told",
    "  hardwon search WORDS    what any agent said or did there",
]
_yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")


@command()
@click.option("--agent", "names", multiple=True, metavar="NAME", help="Only this agent, detected or not. Repeatable.")
@click.option("--own-database", is_flag=True, help="HARDWON_DATABASE_URL is yours alone: keep everything there.")
@_yes_option
def setup(run: Run, names: tuple[str, ...], own_database: bool, yes: bool) -> None:
    """Connect your agents and import their history.

    It shows what it will change and asks first. Running it again is safe.

    \b
    hardwon setup --agent codex --yes
    """
    plan = actions.plan_setup(run.runtime, names, own_database=own_database, project=run.project)
    if _has_edits(plan):
        then = "Then it imports the history of every agent on this machine"
        if run.runtime.config.embeddings == "local":
            then += ", and downloads the embedding model if that is missing"
        _confirm(run, "setup", [*_plan(plan), then + "."], yes)
    done = actions.set_up(
        run.runtime,
        run.actor,
        names,
        own_database=own_database,
        project=run.project,
        watch=lambda stage: run.progress(stage, in_bytes=True),
    )
    _finish(run, done, lambda: _from_home(_set_up(done)), _agents_failure(done.changes))


@command(any_settings=True)
@_yes_option
def uninstall(run: Run, yes: bool) -> None:
    """Remove what setup added. The memory is kept.

    \b
    hardwon uninstall --yes
    """
    if _has_edits(plan := actions.plan_uninstall(run.runtime)):
        _confirm(run, "uninstall", _plan(plan), yes)
    done = actions.uninstall(run.runtime, run.actor)
    _finish(run, done, lambda: _uninstalled(done), _agents_failure(done))


@command(any_settings=True)
@click.option("--repair", is_flag=True, help="First salvage a damaged store, and rebuild all that is derived.")
def doctor(run: Run, repair: bool) -> None:
    """Test every link from the agents to the store.

    It exits 1 if something is broken. Warnings do not fail it. A repair never deletes a damaged store.

    \b
    hardwon doctor
    hardwon doctor --repair
    """
    repaired = repair_store(run.runtime, run.actor) if repair else None
    found = replace(actions.diagnose(run.runtime), repaired=repaired)
    broken = ", ".join(check.name for check in found.checks if check.status == "broken")
    _finish(run, found, lambda: _diagnosis(found), ("broken", f"Broken: {broken}.") if broken else None)


def _has_edits(changes: Changes) -> bool:
    return bool(changes.edits) or any(agent.edits for agent in changes.agents)


def _confirm(run: Run, name: str, plan: list[str], yes: bool) -> None:
    click.echo(_from_home(_text(plan)) + "\n", err=run.as_json)
    if yes:
        return
    if not (sys.stdin and sys.stdin.isatty()):
        raise NotConfirmed(f"Nothing was changed: there is no terminal to ask on. Run `hardwon {name} --yes`.")
    click.echo("Go ahead? [Y/n] ", nl=False, err=True)  # not click.confirm, which writes to stdout too
    answer = sys.stdin.readline()
    if not answer or answer.strip().lower() not in ("", "y", "yes"):
        raise NotConfirmed("Nothing was changed.")


def _finish(run: Run, result: Any, text: Callable[[], str], failure: tuple[str, str] | None) -> None:
    """A partial failure still reports all that was done or found."""
    error = {"error": {"code": failure[0], "message": failure[1]}} if failure else {}
    run.emit(asdict(result) | error, text)
    if failure:
        if not run.as_json:
            click.echo(_text([f"hardwon: {failure[1]}"]), err=True)
        sys.exit(1)


def _agents_failure(changes: Changes) -> tuple[str, str] | None:
    errors = [f"{agents.title(agent.agent)} was left alone. {agent.error}" for agent in changes.agents if agent.error]
    return ("bad_config", " ".join(errors)) if errors else None


def _plan(changes: Changes) -> list[str]:
    def listed(title: str, edits: Iterable[FileEdit]) -> list[str]:
        return [line for edit in edits for line in (f"  {title}: {edit.path}", f"      {edit.description}")]

    lines = [line for agent in changes.agents for line in listed(agents.title(agent.agent), agent.edits)]
    backups = [f"An agent's file is first copied to {Home(Path(changes.home)).backups}."] if lines else []
    return ["This will change:", *lines, *listed("Hardwon", changes.edits), *backups]


def _set_up(done: SetUp) -> str:
    lines = [
        f"{agents.title(agent.agent)} {'is now' if agent.edits else 'was already'} set up."
        for agent in done.changes.agents
        if not agent.error
    ]
    if not done.changes.agents:
        lines.append("No agent was found to set up. To name one: hardwon setup --agent claude-code")
    team = sharing(done.team).splitlines() if done.team else []
    parts = [[*lines, *_history(done)], team, render.highlights(done.highlights).splitlines(), _steps(done.changes)[1:]]
    closing = _TRY if done.sessions else ["To see what will happen as you work, run `hardwon demo`."]
    return _text("\n\n".join("\n".join(part) for part in [*parts, closing] if part).splitlines())


def _history(done: SetUp) -> list[str]:
    is_empty = not done.sessions and not done.imported.notes
    lines = ["There is no history to import. Your next session is the first." if is_empty else imported(done.imported)]
    if skipped := {one.path for one in done.imported.skipped}:
        first = done.imported.skipped[0]
        lines.append(f"Skipped all or part of {counted(len(skipped), 'file')}, such as {first.path}: {first.reason}")
    by_agent = ", ".join(f"{agents.title(agent)} {count:,}" for agent, count in done.sessions.items())
    lines.append(f"The memory is in {done.store}." + (f" Its sessions: {by_agent}." if by_agent else ""))
    if done.degraded:
        lines += ["Search goes by words for now, and not yet by meaning. All else works.", f"  {done.degraded}"]
    if done.in_background:
        lines.append("You can search now. The rest is done in the background, and `hardwon` shows how far it is.")
    elif done.highlights.learning:
        lines.append("You can search now. `hardwon learn` finishes the learning.")
    return lines


def _uninstalled(done: Changes) -> str:
    lines = [f"Removed from {agents.title(agent.agent)}." for agent in done.agents if not agent.error]
    kept = f"The memory is kept in {done.home}, or in your PostgreSQL database if you chose one."
    return _text([*(lines or ["No agent's settings were changed."]), kept, *_steps(done)])


def _steps(changes: Changes) -> list[str]:
    steps = [f"  {agents.title(agent.agent)}: {step}" for agent in changes.agents for step in agent.steps]
    return ["", "Left for you to do:", *steps] if steps else []


def _diagnosis(found: Diagnosis) -> str:
    width = max(len(check.name) for check in found.checks)

    def row(check: Check) -> str:
        status = click.style(f"{check.status:8}", fg=_COLOURS[check.status])
        mend = "\n" + textwrap.indent(_text([check.mend]), " " * (width + 11)) if check.mend else ""
        return f"{status} {check.name:{width}}  {_text([check.detail])}{mend}"

    repair = [repair_render.repaired(found.repaired), ""] if found.repaired else []
    return "\n".join([*repair, *map(row, found.checks)])


def _text(lines: Iterable[str]) -> str:
    return "\n".join(printable(clean(line)) for line in lines)


def _from_home(text: str) -> str:
    """With `~` for the user's folder, which would otherwise be most of each line."""
    return re.sub(rf"(?<= ){re.escape(str(Path.home()))}(?=[/\\])", "~", text)
