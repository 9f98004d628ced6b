"""Commands that show how sessions went."""

import click

from hardwon.runtime.command import Run, all_projects_option, command, limit_option
from hardwon.state import actions, render


@command()
@click.option("--session", metavar="ID", help="Only this session's calls.")
@click.option("--state", metavar="STATE", help="Only calls in this state, such as looping, struggling or recovering.")
@limit_option(30)
@all_projects_option
def packets(run: Run, session: str | None, state: str | None, limit: int, all_projects: bool) -> None:
    """Browse how the session was going at each tool call.

    \b
    hardwon packets --state looping
    """
    found = actions.list_packets(
        run.runtime, project=run.project, all_projects=all_projects, session=session, state=state, limit=limit
    )
    run.emit({"packets": found}, lambda: render.packets(found))


@command()
@click.option("--by", multiple=True, metavar="WHAT", help="Group by project, agent or model. May be repeated.")
@all_projects_option
def capabilities(run: Run, by: tuple[str, ...], all_projects: bool) -> None:
    """Show how often each kind of work succeeds, and what has lately got worse.

    \b
    hardwon capabilities --by agent --by model
    """
    found = actions.list_capabilities(run.runtime, project=run.project, all_projects=all_projects, by=by)
    run.emit({"capabilities": found}, lambda: render.capabilities(found))


@command()
@click.option("--debug", is_flag=True, help="Show what each stage found.")
def state(run: Run, debug: bool) -> None:
    """Preview what the living state adds to the next brief.

    \b
    hardwon state
    """
    found = actions.living_state(run.runtime, project=run.project, debug=debug)
    run.emit(found, lambda: render.living_state(found))
