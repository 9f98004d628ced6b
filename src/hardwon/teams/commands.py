"""Commands that share rules through the repository, or a project through a database."""

import sys
from dataclasses import asdict

import click

from hardwon.core.errors import NotConfirmed
from hardwon.runtime.command import Run, command
from hardwon.teams import actions, rule_actions, rule_render
from hardwon.teams.render import sharing


@click.group()
def team() -> None:
    """Share rules through a file in the repository, or a project through a database."""


@command()
def status(run: Run) -> None:
    """Show what you share, and which rules wait for your trust.

    \b
    hardwon team status
    """
    found, shared = rule_actions.team_rules(run.runtime, project=run.project), actions.sharing(run.runtime)
    rules = rule_render.team_rules(found) + "\nTo accept: hardwon team trust" * bool(found.changes)
    run.emit(asdict(found) | {"sharing": shared}, lambda: f"{sharing(shared)}\n\n{rules}" if shared else rules)


@command()
@click.argument("url", default="")
def join(run: Run, url: str) -> None:
    """Share this repository's sessions, memories and tasks through a team's database.

    URL is needed the first time only. Your other projects stay in your own store.

    \b
    hardwon team join postgresql://me@db.example.com/hardwon
    hardwon team join --project ~/code/api
    """
    done = actions.join_team(run.runtime, run.actor, url, project=run.project)
    run.emit(done, lambda: sharing(done))


@command()
@click.option("--old", is_flag=True, help="Delete what is there from when that database held your whole store.")
def withdraw(run: Run, old: bool) -> None:
    """Take your work in this project out of the team's database, and stop sharing it.

    Your own store keeps it, and teammates' stores drop their copies.

    \b
    hardwon team withdraw
    hardwon team withdraw --old
    """
    done = (
        actions.withdraw_exposed(run.runtime, run.actor)
        if old
        else actions.withdraw_project(run.runtime, run.actor, run.project)
    )
    run.emit(done, lambda: sharing(done))


@command()
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def trust(run: Run, yes: bool) -> None:
    """Put the rules in hardwon-rules.toml, and teammates' rules, in force as they are now.

    A rule that has left the file is archived. An agent cannot run this.

    \b
    hardwon team trust
    """
    found = rule_actions.team_rules(run.runtime, project=run.project)
    if found.changes:
        click.echo(rule_render.team_rules(found), err=run.as_json)
        if not yes:
            _confirm()
        found = rule_actions.trust_team_rules(run.runtime, run.actor, project=run.project, version=found.version)
    run.emit(found, lambda: "Trusted." if found.changes else rule_render.team_rules(found))


@command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
def share(run: Run, ids: tuple[str, ...]) -> None:
    """Write rules and decisions to hardwon-rules.toml, for you to commit.

    Without ids: your rules and decisions for this project, and whatever else blocks here.

    \b
    hardwon team share
    """
    done = rule_actions.share_rules(run.runtime, run.actor, ids, project=run.project)
    run.emit(done, lambda: rule_render.shared(done))


def _confirm() -> None:
    if not (sys.stdin and sys.stdin.isatty()):
        raise NotConfirmed("Nothing was trusted: there is no terminal to ask on. Run `hardwon team trust --yes`.")
    click.echo("Trust these? [y/N] ", nl=False, err=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise NotConfirmed("Nothing was trusted.")


for _one in (status, trust, share, join, withdraw):
    team.add_command(_one)
