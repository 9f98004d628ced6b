"""Commands that take data out, and share rules through the repository."""

import sys
from dataclasses import asdict

import click

from hardwon.cli.frame import Run, command
from hardwon.errors import NotConfirmed
from hardwon.render import exchange as render
from hardwon.teams.text import sharing


@command()
@click.argument("path", metavar="FILE")
@click.option("--markdown", is_flag=True, help="Write the playbook, journal and tasks into the folder FILE, to read.")
def export(run: Run, path: str, markdown: bool) -> None:
    """Write everything to a file that `hardwon import` merges back.

    That is a backup, a move to another database, or one half of a sync. FILE may be `-` for stdout. With --project,
    only that project is written.

    \b
    hardwon export ~/Sync/laptop.jsonl
    hardwon export --markdown ~/hardwon-pages
    """
    if path == "-" and (markdown or run.as_json):
        raise click.UsageError("`-` sends the export itself to stdout, so it goes with neither --markdown nor --json.")
    if markdown:
        pages = run.memory.export_markdown(path, project=run.project)
        run.emit(pages, lambda: render.pages(pages))
    elif path == "-":
        click.echo(render.exported(run.memory.export(sys.stdout.buffer, project=run.project)), err=True)
    else:
        done = run.memory.export(path, project=run.project)
        run.emit(done, lambda: render.exported(done))


@click.group()
def team() -> None:
    """Share rules through a file in the repository, or a project through a database."""


@command()
def status(run: Run) -> None:
    """Show what you share, and which rules wait for your trust.

    \b
    hardwon team status
    """
    found, shared = run.memory.team_rules(project=run.project), run.memory.sharing()
    rules = render.team_rules(found) + "\nTo accept: hardwon team trust" * bool(found.changes)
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
    done = run.memory.join_team(url, project=run.project)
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
    done = run.memory.withdraw_exposed() if old else run.memory.withdraw_project(run.project)
    run.emit(done, lambda: sharing(done))


@command()
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def trust(run: Run, yes: bool) -> None:
    """Put the rules in hardwon-rules.toml, and teammates' rules, in force as they are now.

    A rule that has left the file is archived. An agent cannot run this.

    \b
    hardwon team trust
    """
    found = run.memory.team_rules(project=run.project)
    if found.changes:
        click.echo(render.team_rules(found), err=run.as_json)
        if not yes:
            _confirm()
        found = run.memory.trust_team_rules(project=run.project, version=found.version)
    run.emit(found, lambda: "Trusted." if found.changes else render.team_rules(found))


@command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
def share(run: Run, ids: tuple[str, ...]) -> None:
    """Write rules and decisions to hardwon-rules.toml, for you to commit.

    Without ids: your rules and decisions for this project, and whatever else blocks here.

    \b
    hardwon team share
    """
    done = run.memory.share_rules(ids, project=run.project)
    run.emit(done, lambda: render.shared(done))


def _confirm() -> None:
    if not (sys.stdin and sys.stdin.isatty()):
        raise NotConfirmed("Nothing was trusted: there is no terminal to ask on. Run `hardwon team trust --yes`.")
    click.echo("Trust these? [y/N] ", nl=False, err=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise NotConfirmed("Nothing was trusted.")


for _one in (status, trust, share, join, withdraw):
    team.add_command(_one)

COMMANDS = [export, team]
