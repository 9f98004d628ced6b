"""Commands with which a model reflects on past sessions."""

import sys

import click

from hardwon import agents
from hardwon.core.errors import NotConfirmed
from hardwon.reflection import actions, render
from hardwon.reflection.records import Offer
from hardwon.runtime.command import Run, all_projects_option, command, limit_option, warn

_HOW_TO_AGREE = 'To agree, run `hardwon reflect` in a terminal, or put llm = "{}" in config.toml.'


@command()
def quickstart(run: Run) -> None:
    """Print instructions with which an agent can use Hardwon and read your past sessions.

    \b
    hardwon quickstart
    """
    text = actions.quickstart(run.runtime)
    run.emit({"text": text}, lambda: text)


@click.group()
def onboard() -> None:
    """Let your own agent read past sessions, and remember the rules and lessons in them."""


@command()
def status(run: Run) -> None:
    """Say what has been read, and which kinds of memory are still few.

    \b
    hardwon onboard status
    """
    found = actions.onboard_status(run.runtime, project=run.project)
    run.emit(found, lambda: render.onboarding(found))


@command()
@click.option("--fill-gaps", is_flag=True, help="Favour those rich in the kinds of memory that are still few.")
@limit_option(5)
def sample(run: Run, fill_gaps: bool, limit: int) -> None:
    """List unread sessions.

    \b
    hardwon onboard sample --fill-gaps
    """
    found = actions.onboard_sample(run.runtime, project=run.project, fill_gaps=fill_gaps, limit=limit)
    run.emit({"sessions": found}, lambda: render.sample(found))


@command()
@click.argument("session")
@click.option("--template", is_flag=True, help="Add the task, and the JSON to answer with.")
@click.option("--page", type=click.IntRange(min=1), default=1, metavar="N", help="Of a long session.")
def read(run: Run, session: str, template: bool, page: int) -> None:
    """Print a session in short, with the ids to quote it by.

    \b
    hardwon onboard read 4f1c9a --template
    """
    found = actions.onboard_read(run.runtime, session, page=page, template=template)
    run.emit(found, lambda: render.reading(found))


@command("mark-done")
@click.argument("session")
def mark_done(run: Run, session: str) -> None:
    """Record that a session has been read.

    \b
    hardwon onboard mark-done 4f1c9a
    """
    done = actions.onboard_mark_done(run.runtime, run.actor, session)
    run.emit(done, lambda: render.marked_done(done))


@command()
@click.option("--dry-run", is_flag=True, help="Print what would be sent in the next call, and send nothing.")
@click.option("--retry", is_flag=True, help="Do not wait after a failure.")
@limit_option(None)
@all_projects_option
def reflect(run: Run, dry_run: bool, retry: bool, limit: int | None, all_projects: bool) -> None:
    """Have a model read your past prompts, and remember the rules and habits in them.

    The first time, it says what that would cost and asks which of your agents may do it. After that, `learn` and the
    worker do the same for all projects. --limit counts calls.

    \b
    hardwon reflect --dry-run
    """
    if run.runtime.config.llm == "off" and not dry_run and (found := actions.offer_to_reflect(run.runtime)):
        if not can_ask(run):
            raise NotConfirmed(f"{render.offer(found)}\nNothing was sent. {_HOW_TO_AGREE.format(found.agents[0])}")
        if not ask_to_reflect(run, found):
            raise NotConfirmed("Nothing was sent.")
        all_projects = True  # as the offer said
    done = actions.reflect(
        run.runtime,
        run.actor,
        project=run.project,
        all_projects=all_projects,
        limit=limit,
        retry=retry,
        dry_run=dry_run,
    )
    warn(done.paused)
    run.emit(done, lambda: render.reflected(done))


def can_ask(run: Run) -> bool:
    return bool(sys.stdin and sys.stdin.isatty()) and not run.as_json and run.actor.is_user


def ask_to_reflect(run: Run, offer: Offer) -> bool:
    """Only a typed yes spends the user's quota."""
    click.echo(render.offer(offer))
    names = [*offer.agents, "no"]
    if len(offer.agents) == 1:
        answer = names[0] if click.confirm(f"May {agents.title(names[0])} read them?") else "no"
    else:
        answer = click.prompt("Which may read them?", "no", type=click.Choice(names, case_sensitive=False))
    actions.answer_offer(run.runtime, run.actor, None if answer == "no" else answer)
    return answer != "no"


for step in (status, sample, read, mark_done):
    onboard.add_command(step)
