"""Thumbs up and down."""

import click

from hardwon.playbook import render
from hardwon.playbook.feedback import feedback_log, give_feedback
from hardwon.runtime.command import Run, all_projects_option, command, limit_option


@click.group()
def feedback() -> None:
    """Give a tool call or a memory a thumbs up or down."""


def _thumb(verdict: str, summary: str, example: str) -> click.Command:
    @command(verdict, help=f"{summary}\n\nWithout ID: the project's latest tool call.\n\n\b\n{example}")
    @click.argument("id", required=False)
    @click.option("--note", metavar="TEXT", help="Why.")
    @click.option("--tag", "tags", multiple=True, help="A label. May be repeated.")
    def thumb(run: Run, id: str | None, note: str | None, tags: tuple[str, ...]) -> None:
        given = give_feedback(run.runtime, run.actor, verdict, id, note=note, tags=tags, project=run.project)
        run.emit(given, lambda: render.given(given))

    return thumb


@command()
@limit_option(50)
@all_projects_option
def log(run: Run, limit: int, all_projects: bool) -> None:
    """List the feedback that was given, the latest first.

    \b
    hardwon feedback log -n 10
    """
    marks = feedback_log(run.runtime, project=run.project, all_projects=all_projects, limit=limit)
    run.emit({"feedback": marks}, lambda: "\n".join(map(render.mark, marks)) or "There is no feedback here yet.")


feedback.add_command(_thumb("up", "Say that it helped.", "hardwon feedback up m3f2a"))
feedback.add_command(_thumb("down", "Say that it did harm.", 'hardwon feedback down --note "that wiped my data"'))
feedback.add_command(log)
