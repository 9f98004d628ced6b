"""Commands for threads."""

from collections.abc import Callable
from typing import Any

import click

from hardwon.runtime.command import Run, all_projects_option, command
from hardwon.tasks import actions, render
from hardwon.tasks.records import HYPOTHESIS_STATUSES, THREAD_STATES, HypothesisChange


@click.group()
def thread() -> None:
    """Keep an open question with its hypotheses and their evidence."""


def _fields(function: Callable[..., None]) -> Callable[..., None]:
    def each(name: str, metavar: str, help: str) -> Callable[..., Any]:
        return click.option(name, multiple=True, nargs=len(metavar.split()), metavar=metavar, help=help)

    options = [
        each("--hypothesis", "H TEXT", "Add or reword the hypothesis with the id H, such as h1."),
        each("--status", "H STATUS", f"One of: {', '.join(HYPOTHESIS_STATUSES)}."),
        each("--parent", "H PARENT", "H branches from PARENT."),
        each("--evidence", "H WHAT", "A path, an event's, output's or hypothesis's id, '$ command', or words."),
        each("--rechecked", "H", "H has had another look, and stands."),
        each("--retract", "WHAT", "This evidence no longer holds."),
        click.option("--next", "next_action", metavar="TEXT", help="The first thing to try."),
        click.option("--conclusion", metavar="TEXT", help="The answer, which resolves the thread."),
        click.option("--state", type=click.Choice(THREAD_STATES, case_sensitive=False), help="Where it stands."),
    ]
    for option in reversed(options):
        function = option(function)
    return function


def _save(run: Run, id: str | None, given: dict[str, Any]) -> None:
    hypotheses = [
        *(HypothesisChange(label, text) for label, text in given.pop("hypothesis")),
        *(HypothesisChange(label, status=status) for label, status in given.pop("status")),
        *(HypothesisChange(label, parent=parent) for label, parent in given.pop("parent")),
        *(HypothesisChange(label, evidence=(what,)) for label, what in given.pop("evidence")),
        *(HypothesisChange(label, rechecked=True) for label in given.pop("rechecked")),
    ]
    saved = actions.save_thread(run.runtime, run.actor, id, hypotheses=hypotheses, project=run.project, **given)
    run.emit(saved, lambda: render.work(saved))


@command()
@click.argument("question")
@_fields
def add(run: Run, **given: Any) -> None:
    """Start a thread. The options on hypotheses may be repeated.

    \b
    hardwon thread add "Why is checkout slow?" --hypothesis h1 "A missing index" \\
        --status h1 ruled_out --evidence h1 db/schema.sql
    """
    _save(run, None, given)


@command()
@click.argument("id")
@click.option("--question", metavar="TEXT", help="A new wording.")
@_fields
def update(run: Run, id: str, **given: Any) -> None:
    """Change a thread. What is not named stays as it is.

    \b
    hardwon thread update q3f2a --rechecked h1 --next "Profile the tax lookup"
    """
    _save(run, id, given)


@command()
@click.argument("id")
def show(run: Run, id: str) -> None:
    """Show a thread, and what in it needs another look.

    \b
    hardwon thread show q3f2a
    """
    shown = actions.get_thread(run.runtime, id, project=run.project)
    run.emit(shown, lambda: render.work(shown))


@command("list")
@click.option("--state", type=click.Choice((*THREAD_STATES, "all"), case_sensitive=False), help="Default: open.")
@all_projects_option
def list_threads(run: Run, state: str | None, all_projects: bool) -> None:
    """List the project's threads.

    \b
    hardwon thread list --state all
    """
    found = actions.list_threads(run.runtime, state=state, project=run.project, all_projects=all_projects)
    empty = 'No threads match. `hardwon thread add "..."` starts one.'
    run.emit({"threads": found}, lambda: "\n".join(map(render.thread_line, found)) or empty)


for _command in (add, list_threads, show, update):
    thread.add_command(_command)
