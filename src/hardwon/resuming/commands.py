"""The command that moves work to another agent."""

import os
import sys

import click

from hardwon import agents
from hardwon.capture import handoffs
from hardwon.core.errors import NotFound
from hardwon.core.files import remove_file, write_atomically
from hardwon.core.model import SessionRef
from hardwon.resuming import actions, starting
from hardwon.runtime.command import Run, command
from hardwon.text.plain import printable, short_id


class _PassingOn(click.Command):
    """Keeps what follows `--` apart, where click would take its first word for the session."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        cut = args.index("--") if "--" in args else len(args)
        ctx.meta["passed_on"] = args[cut + 1 :]
        return super().parse_args(ctx, args[:cut])


@command("resume-in", cls=_PassingOn)
@click.argument("agent")
@click.argument("session", required=False)
@click.option("--here", is_flag=True, help="Start in this folder, and not in the session's.")
@click.option("--dry-run", is_flag=True, help="Print the handoff, and start nothing. So does --json.")
def resume_in(run: Run, agent: str, session: str | None, here: bool, dry_run: bool) -> None:
    """Start AGENT on the work where a session stopped, by default the project's latest.

    It starts in that session's folder, and is told the request, where it stands, the files changed and the open
    to-dos. Arguments after `--` go to the agent.

    \b
    hardwon resume-in codex
    hardwon resume-in claude-code 3f2a91c0 -- --model opus
    """
    agent = starting.agent_named(agent)
    found = actions.hand_over(run.runtime, session=session, project=run.project)
    if dry_run or run.as_json:
        run.emit(found, lambda: found.text)
        return
    folder = os.getcwd() if here else found.folder
    if not os.path.isdir(folder):
        cause = f"The session's folder {folder} is gone" if folder else "The session's folder is not known"
        raise NotFound(f"{cause}. Go to where the work is now, and add --here.")
    file = handoffs.file_of(run.runtime.config.home, SessionRef(found.agent, found.session).key)
    line = starting.command_line(agent, handoffs.notice(file), run.context.meta["passed_on"])
    whose = f"{agents.title(found.agent)} session {short_id(found.session)}"
    click.echo(printable(f"Starting {agents.title(agent)} in {folder}, to carry on {whose}."), err=True)
    run.context.close()  # the store need not stay open for hours
    write_atomically(file, found.text.encode())
    try:
        sys.exit(starting.run(line, folder))
    finally:
        remove_file(file)
