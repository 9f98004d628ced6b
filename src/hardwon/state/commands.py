"""Commands that show how sessions went."""

from collections.abc import Sequence
from itertools import groupby

import click

from hardwon.core.figures import counted, minute
from hardwon.runtime.command import Run, all_projects_option, command, limit_option
from hardwon.state import actions
from hardwon.state.records import Capability, LivingState, Packet
from hardwon.text.plain import one_line, printable

_NOTHING = "No tool calls have been recorded here. `hardwon import` reads your agents' history."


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
    run.emit({"packets": found}, lambda: _packet_tables(found))


@command()
@click.option("--by", multiple=True, metavar="WHAT", help="Group by project, agent or model. May be repeated.")
@all_projects_option
def capabilities(run: Run, by: tuple[str, ...], all_projects: bool) -> None:
    """Show how often each kind of work succeeds, and what has lately got worse.

    \b
    hardwon capabilities --by agent --by model
    """
    found = actions.list_capabilities(run.runtime, project=run.project, all_projects=all_projects, by=by)
    run.emit({"capabilities": found}, lambda: _capability_lists(found))


@command()
@click.option("--debug", is_flag=True, help="Show what each stage found.")
def state(run: Run, debug: bool) -> None:
    """Show the checks that keep failing, and the kinds of work that go worse than before.

    \b
    hardwon state
    """
    found = actions.living_state(run.runtime, project=run.project, debug=debug)
    run.emit(found, lambda: _preview(found))


def _packet_tables(found: Sequence[Packet]) -> str:
    parts = []
    for (agent, session), group in groupby(found, key=lambda one: (one.agent, one.session)):
        rows = list(group)
        heading = f"{minute(rows[0].at)}  {agent}  session {one_line(session)}"
        columns = f"{'event':16}  load frus ener urge  {'stance':9}  {'state':10}  call"
        parts.append("\n".join([heading, columns, *map(_packet, rows)]))
    return "\n\n".join(parts) or "No tool call matches. `hardwon sessions` lists what has been recorded here."


def _capability_lists(found: Sequence[Capability]) -> str:
    parts = []
    for labels, group in groupby(found, key=lambda one: (one.project, one.agent, one.model)):
        heading = ", ".join(one_line(label) or "unknown model" for label in labels if label is not None)
        parts.append("\n".join(filter(None, [heading, *map(_capability, group)])))
    return "\n\n".join(parts) or _NOTHING


def _preview(state: LivingState) -> str:
    stages = ["\n  ".join([stage.name, *(stage.notes or ["nothing"])]) for stage in state.stages]
    return printable("\n\n".join([*stages, state.text or "There is nothing to act on."]))


def _packet(one: Packet) -> str:
    numbers = " ".join(f"{value:.2f}" for value in (one.load, one.frustration, one.energy, one.urgency))
    marks = ("(subagent) " if one.subagent else "") + ("failed: " if one.status == "failed" else "")
    call = marks + (one.text or one.tool)
    return f"{one.event:16}  {numbers}  {one.stance:9}  {one.state:10}  {one_line(call, 50)}"


def _capability(one: Capability) -> str:
    if not one.tried:
        return f"{one.name:16} not observed"
    line = f"{one.name:16} {one.confidence:.2f} ± {one.uncertainty:.2f}  {one.worked:,} of {one.tried:,}"
    line += f" in {counted(one.sessions, 'session')}"
    if drift := one.drift:
        line += f"; drifting: {drift.recent:.0%} lately, {drift.earlier:.0%} before [{drift.event}]"
    return line
