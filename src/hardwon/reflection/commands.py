"""Commands with which a model reflects on past sessions."""

import click

from hardwon.reflection import actions, render
from hardwon.runtime.command import Run, all_projects_option, command, limit_option, warn


@command()
def quickstart(run: Run) -> None:
    """Print instructions that an agent can follow by itself.

    \b
    hardwon quickstart
    """
    text = actions.quickstart(run.runtime)
    run.emit({"text": text}, lambda: text)


@click.group()
def onboard() -> None:
    """Let your own agent fill the playbook from past sessions."""


@command()
def status(run: Run) -> None:
    """Say what has been read, and what the playbook lacks.

    \b
    hardwon onboard status
    """
    found = actions.onboard_status(run.runtime, project=run.project)
    run.emit(found, lambda: render.onboarding(found))


@command()
@click.option("--fill-gaps", is_flag=True, help="Favour those rich in what the playbook lacks, not the latest.")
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
@click.option("--page", type=click.IntRange(min=1), default=1, metavar="N")
def read(run: Run, session: str, template: bool, page: int) -> None:
    """Print a session's digest, with the ids to quote it by.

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
@click.option("--dry-run", is_flag=True, help="Print what would be sent for the next session, and send nothing.")
@click.option("--retry", is_flag=True, help="Do not wait after a failure.")
@limit_option(None)
@all_projects_option
def reflect(run: Run, dry_run: bool, retry: bool, limit: int | None, all_projects: bool) -> None:
    """Have the configured language model read unread sessions now.

    `learn` and the worker do the same for all projects, once the setting `llm` names a service.

    \b
    hardwon reflect --dry-run
    """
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


for step in (status, sample, read, mark_done):
    onboard.add_command(step)
