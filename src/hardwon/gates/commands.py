"""Commands that check, add, lift and list gates."""

from collections.abc import Callable
from typing import Any

import click

from hardwon.core import pauses
from hardwon.core.actor import Actor
from hardwon.gates import actions, render
from hardwon.memories.records import Gate
from hardwon.runtime.command import Run, all_projects_option, command, limit_option, piped_text, warn
from hardwon.runtime.runtime import Runtime

_global_option = click.option("--global", "is_global", is_flag=True, help="For every project.")


def _list_option(flag: str, metavar: str, help: str, *name: str) -> Callable[[Any], Any]:
    return click.option(flag, *name, multiple=True, metavar=metavar, help=help)


@click.group()
def gate() -> None:
    """Stop agents from doing something.

    A gate checks a tool call before it runs, and blocks it, asks you or warns the agent. `hardwon remember` makes one
    from a rule such as "Never force-push to main".
    """


@command()
@click.argument("command_line", metavar="COMMAND")
@click.option("--session", metavar="ID", help="Also apply the gates that depend on this session's history.")
def check(run: Run, command_line: str, session: str | None) -> None:
    """Say whether a command would be allowed, warned about, asked about or blocked.

    Nothing is run. COMMAND may be `-` for stdin.

    \b
    hardwon gate check "git push -f origin main"
    """
    text = piped_text() if command_line == "-" else command_line
    verdict = actions.check_command(run.runtime, text, project=run.project, session=session)
    warn(None if pauses.since(run.runtime.config.home) is None else pauses.NOTICE)
    run.emit(verdict, lambda: render.verdict(verdict))


@command("list")
@all_projects_option
def list_gates(run: Run, all_projects: bool) -> None:
    """List the gates, and the rules that agents are only told.

    \b
    hardwon gate list
    """
    found = actions.list_gates(run.runtime, project=run.project, all_projects=all_projects)
    empty = 'No gates. `hardwon remember "Never force-push to main"` makes one.'
    run.emit({"gates": found}, lambda: "\n".join(map(render.line, found)) or empty)


@command()
@click.argument("command_line", metavar="[COMMAND]", default="")
@_list_option("--path", "GLOB", "Protect these files.", "paths")
@_list_option("--access", "KIND", "From what: edit (the default), delete, read, create or modify.")
@_list_option("--tool", "NAME", "Forbid this tool, such as an MCP server's.", "tools")
@_list_option("--adds", "REGEX", "Forbid adding a line that matches, to --path or to any file.")
@_list_option("--message", "REGEX", "Forbid this in a commit's message, or in that of COMMAND.")
@_list_option("--message-must", "REGEX", "Demand this there.")
@_list_option("--branch-name", "REGEX", "Forbid this in a new branch's name.")
@_list_option("--branch-name-must", "REGEX", "Demand this there.")
@_list_option("--branch", "GLOB", "Only on this branch.", "branches")
@_list_option("--unless", "OPTION", "Allow it with this option, or through this wrapper.")
@_list_option("--except", "COMMAND", "Allow this command.", "except_commands")
@_list_option("--except-path", "GLOB", "Allow it for these files.", "except_paths")
@_list_option("--except-branch", "GLOB", "Allow it on this branch.", "except_branches")
@_list_option("--except-tool", "NAME", "Allow this tool.", "except_tools")
@_list_option("--except-text", "REGEX", "Allow a line, message or name that matches.")
@_list_option("--needs", "CHECK", "Allow it after tests, lint, types, build or a command.")
@click.option("--finish", is_flag=True, help="Send the agent back once if it changed files and stops without --needs.")
@click.option("--ask", is_flag=True, help="Ask the user, and do not block.")
@click.option("--session", metavar="ID", help="Only until this session ends. `current` is the project's latest.")
@click.option("--rule", default="", metavar="TEXT", help="What agents are told.")
@click.option("--instead", default="", metavar="TEXT", help="What agents should do in its place.")
@_global_option
def add(run: Run, command_line: str, **options: Any) -> None:
    """Forbid a command, a change to files, a tool, or text that an agent writes.

    A call is stopped if it has all the parts of COMMAND, however they are spelled. Options may be repeated.

    \b
    hardwon gate add "git push --force" --branch main
    hardwon gate add --path "generated/" --instead "make generate"
    hardwon gate add "git push" --ask
    hardwon gate add --adds "console\\.log" --path src/ --except-path "*.test.ts"
    hardwon gate add --finish --needs tests
    """
    added = actions.add_gate(run.runtime, run.actor, command_line, project=run.project, **options)
    run.emit(added, lambda: render.understood(added).strip())


@command()
@click.argument("id")
@click.option("--for", "duration", metavar="TIME", help="Such as 30m, 2h or 1d. Default: for one call.")
def lift(run: Run, id: str, duration: str | None) -> None:
    """Let a call through, once or for a while.

    \b
    hardwon gate lift m3f2a --for 1h
    """
    done = actions.lift_gate(run.runtime, run.actor, id, duration=duration)
    run.emit(done, lambda: render.lift(done))


def _switch(name: str, summary: str, act: Callable[[Runtime, Actor, str], Gate]) -> click.Command:
    @command(name, help=f"{summary}\n\n\b\nhardwon gate {name} m3f2a")
    @click.argument("id")
    def switch(run: Run, id: str) -> None:
        changed = act(run.runtime, run.actor, id)
        run.emit(changed, lambda: render.line(changed))

    return switch


@command()
@click.argument("id", required=False)
@limit_option(50)
@all_projects_option
def log(run: Run, id: str | None, limit: int, all_projects: bool) -> None:
    """List what the gates did, the latest first.

    \b
    hardwon gate log -n 10
    """
    entries = actions.gate_log(run.runtime, id, project=run.project, all_projects=all_projects, limit=limit)
    run.emit({"entries": entries}, lambda: "\n".join(map(render.entry, entries)) or "No gate has fired here yet.")


for _one in (check, list_gates, add, lift, log):
    gate.add_command(_one)
gate.add_command(_switch("off", "Turn a gate off. Agents are still told its rule.", actions.gate_off))
gate.add_command(_switch("on", "Turn a gate on again, after `gate off` or `gate lift`.", actions.gate_on))
gate.add_command(_switch("confirm", "Make a gate that only warns or advises always block.", actions.confirm_gate))
