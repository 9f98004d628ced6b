"""Commands that keep the memories worth having."""

import click

from hardwon.runtime.command import Run, all_projects_option, command
from hardwon.tidying import actions, render


@command()
@click.argument("ids", nargs=-1)
@click.option("--apply", is_flag=True, help="Merge and archive as shown.")
@click.option("--undo", is_flag=True, help="Undo the latest tidy, or what was done to IDS.")
@all_projects_option
def tidy(run: Run, ids: tuple[str, ...], apply: bool, undo: bool, all_projects: bool) -> None:
    """Find duplicate, contradicted, stale and never useful memories.

    It only shows them, until --apply. Nothing is deleted, and no gate is turned off. IDS narrows it to those memories.

    \b
    hardwon tidy
    hardwon tidy --apply m3f2a
    """
    if apply and undo:
        raise click.UsageError("Give --apply or --undo, not both.")
    if undo:
        done = actions.undo_tidy(run.runtime, run.actor, ids, project=run.project, all_projects=all_projects)
    else:
        done = actions.tidy(run.runtime, run.actor, ids, apply=apply, project=run.project, all_projects=all_projects)
    run.emit(done, lambda: render.tidied(done))


@command("governance")
@all_projects_option
def report_governance(run: Run, all_projects: bool) -> None:
    """Sum up the health of the memories and of the store.

    \b
    hardwon report governance --all-projects
    """
    found = actions.report_governance(run.runtime, project=run.project, all_projects=all_projects)
    run.emit(found, lambda: render.governance(found))
