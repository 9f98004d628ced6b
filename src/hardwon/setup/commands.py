"""Commands that set up and remove Hardwon."""

import sys

import click

from hardwon import agents
from hardwon.core.errors import NotConfirmed
from hardwon.core.home import Home
from hardwon.reflection import render as reflection_render
from hardwon.reflection.actions import offer_to_reflect, reflect
from hardwon.reflection.commands import ask_to_reflect, can_ask
from hardwon.runtime.command import Run, command, warn
from hardwon.setup import actions, render
from hardwon.setup.records import Changes
from hardwon.text.plain import printable_lines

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
        _confirm(run, "setup", [*render.plan(plan), then + "."], yes)
    done = actions.set_up(
        run.runtime,
        run.actor,
        names,
        own_database=own_database,
        project=run.project,
        watch=lambda stage: run.progress(stage, in_bytes=True),
    )
    try:
        if not run.as_json:
            click.echo(render.from_home(render.set_up(done)))
            _offer_reflection(run, may_ask=not yes)
    finally:  # it may hold a step without which an agent runs no hook
        run.finish(done, lambda: render.from_home(render.ending(done)), _agents_failure(done.changes))


@command(any_settings=True)
@_yes_option
def uninstall(run: Run, yes: bool) -> None:
    """Remove what setup added. The memory is kept.

    \b
    hardwon uninstall --yes
    """
    if _has_edits(plan := actions.plan_uninstall(run.runtime)):
        _confirm(run, "uninstall", render.plan(plan), yes)
    done = actions.uninstall(run.runtime, run.actor)
    for left in actions.plan_uninstall(run.runtime).edits:
        warn(f"{left.path} is running, so it stays. To remove it, close your agents and run this again.")
    run.finish(done, lambda: render.uninstalled(done), _agents_failure(done))


def _offer_reflection(run: Run, *, may_ask: bool) -> None:
    if Home(run.runtime.config.home).reflection_offered.is_set() or not (offer := offer_to_reflect(run.runtime)):
        return
    click.echo()
    if not (may_ask and can_ask(run)):
        click.echo(f"{reflection_render.offer(offer)}\nNothing is sent unless you run `hardwon reflect` and agree.")
    elif ask_to_reflect(run, offer):
        with run.progress("Reading"):
            done = reflect(run.runtime, run.actor, all_projects=True)
        warn(done.paused)
        click.echo(reflection_render.reflected(done))
    else:
        click.echo("`hardwon reflect` does it whenever you like.")


def _has_edits(changes: Changes) -> bool:
    return bool(changes.edits) or any(agent.edits for agent in changes.agents)


def _confirm(run: Run, name: str, plan: list[str], yes: bool) -> None:
    click.echo(render.from_home(printable_lines(plan)) + "\n", err=run.as_json)
    if yes:
        return
    if not (sys.stdin and sys.stdin.isatty()):
        raise NotConfirmed(f"Nothing was changed: there is no terminal to ask on. Run `hardwon {name} --yes`.")
    click.echo("Go ahead? [Y/n] ", nl=False, err=True)  # not click.confirm, which writes to stdout too
    answer = sys.stdin.readline()
    if not answer or answer.strip().lower() not in ("", "y", "yes"):
        raise NotConfirmed("Nothing was changed.")


def _agents_failure(changes: Changes) -> tuple[str, str] | None:
    errors = [f"{agents.title(agent.agent)} was left alone. {agent.error}" for agent in changes.agents if agent.error]
    return ("bad_config", " ".join(errors)) if errors else None
