"""The command that shows the brief."""

import click

from hardwon.brief import actions, render
from hardwon.runtime.command import Run, command, warn


@command()
@click.argument("task", nargs=-1)
@click.option("--budget", type=click.IntRange(min=1), metavar="TOKENS", help="Default: the brief_tokens setting.")
@click.option("--explain", is_flag=True, help="Also say what was left out, and why.")
@click.option("--file", "as_file", is_flag=True, help="Keep it in a file from now on, and print that file's path.")
def context(run: Run, task: tuple[str, ...], budget: int | None, explain: bool, as_file: bool) -> None:
    """Print the brief that an agent gets when it starts here.

    \b
    hardwon context "add refunds to the checkout"
    aider --read "$(hardwon context --file)"
    """
    if as_file:
        if task or budget or explain:
            raise click.UsageError("--file takes no task, --budget or --explain.")
        path = str(actions.context_file(run.runtime, project=run.project))
        run.emit({"path": path}, lambda: path)
        return
    brief = actions.compose_brief(run.runtime, " ".join(task) or None, project=run.project, budget=budget)
    warn(brief.degraded)
    if not brief.text and not run.as_json:
        warn(
            "There is nothing to tell an agent here yet."
            if not brief.left_out
            else "The brief is empty: see --explain."
        )
    run.emit(brief, lambda: "\n\n".join(filter(None, [brief.text, render.explanation(brief) if explain else ""])))
