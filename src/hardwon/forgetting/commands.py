"""The command that deletes for good."""

import sys
from collections.abc import Callable, Mapping
from functools import partial

import click

from hardwon.core.errors import NotConfirmed
from hardwon.core.figures import counted
from hardwon.forgetting import actions
from hardwon.forgetting.actions import Forgotten
from hardwon.runtime.command import Run, command
from hardwon.text.plain import clean, printable

_ORDER = ("session", "event", "memory", "note", "commit", "output", "task", "thread", "checkpoint", "quote")
_NOUNS = {"memory": ("memory", "memories"), "quote": ("other record",)}


@command()
@click.argument("id", required=False)
@click.option("--session", metavar="ID", help="A whole session, with its subagents'.")
@click.option("--pattern", metavar="TEXT", help="Every item that holds this text, in any letter case.")
@click.option("--regex", is_flag=True, help="The pattern is a regular expression.")
@click.option("--everyone", is_flag=True, help="In a database of several people's whole stores, theirs too.")
@click.option("--dry-run", is_flag=True, help="Only show what would go.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def forget(
    run: Run,
    id: str | None,
    session: str | None,
    pattern: str | None,
    regex: bool,
    everyone: bool,
    dry_run: bool,
    yes: bool,
) -> None:
    """Delete an item, a session, a project or whatever matches a pattern, for good.

    No later import brings it back. An ID goes at once; the others show what will go, and ask. --project alone means
    that whole project. A pattern covers all projects, unless --project names one.

    \b
    hardwon forget m3f2a
    hardwon forget --pattern "Project Osprey"
    hardwon forget --project ~/clients/acme --yes
    """
    given = sum(choice is not None for choice in (id, session, pattern))
    if given > 1 or not (given or run.project) or (regex and pattern is None):
        raise click.UsageError(
            "Give one of: ID, --session ID, --project PROJECT, or --pattern TEXT with or without --regex."
        )
    act: Callable[..., Forgotten]
    if id is not None:
        act = partial(actions.forget, run.runtime, run.actor, id)
    elif session is not None:
        act = partial(actions.forget_session, run.runtime, run.actor, session)
    elif pattern is not None:
        act = partial(actions.forget_matching, run.runtime, run.actor, pattern, regex=regex, project=run.project)
    else:
        act = partial(actions.forget_project, run.runtime, run.actor, run.project)
    gone = act(everyone=everyone, preview=dry_run or not (yes or id))
    if gone.preview and gone.counts and not dry_run:
        _confirm(_as_text(gone))
        gone = act(everyone=everyone)
    run.emit(gone, lambda: _as_text(gone))


def _confirm(preview: str) -> None:
    click.echo(preview, err=True)
    if not (sys.stdin and sys.stdin.isatty()):
        raise NotConfirmed("Nothing was forgotten: there is no terminal to ask on. Add --yes.")
    click.echo("This cannot be undone. Forget it? [y/N] ", nl=False, err=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise NotConfirmed("Nothing was forgotten.")


def _as_text(gone: Forgotten) -> str:
    subject = f'what matches "{gone.id}"' if gone.kind == "pattern" else f"{gone.kind} {gone.id}"
    amounts = "" if gone.counts == {gone.kind: 1} else _listed(gone.counts)
    if gone.kind == "pattern" and not gone.counts:
        lines = [f'Nothing{" of yours" if gone.teammates else ""} matches "{gone.id}".']
    elif gone.preview:
        lines = [f"This would forget {subject}{amounts and ': '}{amounts}.", *(f"  {one}" for one in gone.examples)]
        if gone.counts.get("event"):
            lines.append("What was learned from those events alone goes with them.")
    else:
        lines = [f"Forgot {subject}{amounts and ': '}{amounts}."]
    if gone.teammates:
        lines.append(f"Left alone, as your teammates' or the team's: {_listed(gone.teammates)}. --everyone takes them.")
    if gone.remains:
        lines += ["It may remain here:", *(f"  {one}" for one in gone.remains)]
    return "\n".join(printable(clean(line)) for line in lines)


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(counted(counts[kind], *_NOUNS.get(kind, (kind,))) for kind in _ORDER if counts.get(kind))
