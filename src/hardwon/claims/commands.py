"""Commands that show why something is believed, and let a person rule on it."""

import sys
from collections.abc import Sequence

import click

from hardwon.claims import actions, render
from hardwon.claims.records import Belief
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.model import MEMORY_KINDS
from hardwon.gates.render import understood
from hardwon.memories.records import Memory
from hardwon.memories.render import memory_line
from hardwon.runtime.command import Run, all_projects_option, command, limit_option, warn


@command()
@click.argument("id")
def why(run: Run, id: str) -> None:
    """Show where a memory came from, and how it has changed.

    \b
    hardwon why m3f2a
    """
    found = actions.why(run.runtime, id)
    run.emit(found, lambda: render.why(found))


@command()
@all_projects_option
def beliefs(run: Run, all_projects: bool) -> None:
    """List what was learned from your words, with the evidence for and against.

    \b
    hardwon beliefs
    """
    found = actions.list_beliefs(run.runtime, project=run.project, all_projects=all_projects)
    empty = "Nothing has been learned from your words yet. `hardwon review` shows what waits for you."
    run.emit({"beliefs": found}, lambda: "\n\n".join(map(render.belief, found)) or empty)


@command()
@click.option("--accept", multiple=True, metavar="ID", help="Treat it as if you had written it. May be repeated.")
@click.option("--reject", multiple=True, metavar="ID", help="Never learn it again. May be repeated.")
@click.option("--edit", type=(str, str), multiple=True, metavar="ID TEXT", help="Accept it in these words.")
@click.option("--kind", type=click.Choice(MEMORY_KINDS, case_sensitive=False), help="Accept it as this kind.")
@click.option("--list", "only_list", is_flag=True, help="Only list what waits, as happens without a terminal.")
@limit_option(None)
@all_projects_option
def review(
    run: Run,
    accept: tuple[str, ...],
    reject: tuple[str, ...],
    edit: tuple[tuple[str, str], ...],
    kind: str | None,
    only_list: bool,
    limit: int | None,
    all_projects: bool,
) -> None:
    """Accept, edit or reject what Hardwon learned from your prompts and your agents.

    At a terminal, and without flags, it asks about each in turn. A rule that you accept can block commands.

    \b
    hardwon review --accept m3f2a --reject m91c0
    """
    if kind and not (accept or edit):
        raise click.UsageError("--kind goes with --accept or --edit.")
    if accept or reject or edit:
        changes = [*((id, None) for id in accept), *edit]
        done = actions.rule_on(run.runtime, run.actor, accept=changes, reject=reject, kind=kind)
        run.emit({"memories": done}, lambda: "\n".join(map(_ruled, done)))
        return
    waiting = actions.to_review(run.runtime, project=run.project, all_projects=all_projects, limit=limit)
    if waiting and sys.stdin.isatty() and not (only_list or run.as_json):
        _ask(run, waiting)
    else:
        run.emit({"memories": waiting}, lambda: render.waiting(waiting))


def _ask(run: Run, waiting: Sequence[Belief]) -> None:
    for number, one in enumerate(waiting, 1):
        try:
            now = actions.why(run.runtime, one.id)  # an earlier answer may have settled or merged it
        except NotFound:
            continue
        if now.status not in ("active", "candidate"):
            continue
        click.echo(f"\n{number} of {len(waiting)}: {render.belief(now)}")
        answer = click.prompt(
            "[a]ccept, [e]dit, [r]eject, [s]kip or [q]uit",
            "s",
            type=click.Choice(list("aersq"), False),
            show_choices=False,
        )
        if answer == "q":
            return
        try:
            if answer == "r":
                click.echo(_ruled(actions.reject(run.runtime, run.actor, one.id)))
            elif answer != "s":
                words = click.prompt("New words") if answer == "e" else None
                click.echo(_ruled(actions.accept(run.runtime, run.actor, one.id, text=words)))
        except InvalidInput as error:
            warn(str(error))


def _ruled(memory: Memory) -> str:
    return ("Archived " if memory.status == "archived" else "Accepted ") + memory_line(memory) + understood(memory.gate)
