"""The command that shows the brief."""

import click

from hardwon.brief import actions
from hardwon.brief.records import Brief
from hardwon.runtime.command import Run, command, warn
from hardwon.text.plain import printable

_LEFT_OUT_SHOWN = 15


@command()
@click.argument("task", nargs=-1)
@click.option("--budget", type=click.IntRange(min=1), metavar="TOKENS", help="Default: the brief_tokens setting.")
@click.option("--explain", is_flag=True, help="Also say what was left out, and why.")
@click.option("--file", "as_file", is_flag=True, help="Keep it in a file from now on, and print that file's path.")
def context(run: Run, task: tuple[str, ...], budget: int | None, explain: bool, as_file: bool) -> None:
    """Print what an agent is told when it starts a session here.

    With TASK, it adds what bears on that task.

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
        warn("The brief is empty: see --explain." if brief.left_out else "There is nothing to tell an agent here yet.")
    run.emit(brief, lambda: "\n\n".join(filter(None, [brief.text, _explanation(brief) if explain else ""])))


def _explanation(brief: Brief) -> str:
    lines = [
        f"{brief.tokens} of {brief.budget} tokens used. " + ("Left out:" if brief.left_out else "Nothing was left out.")
    ]
    reasons: dict[str, int] = {}
    for one in brief.left_out:
        reason = one.cause or one.reason
        reasons[reason] = reasons.get(reason, 0) + 1
        if reasons[reason] <= _LEFT_OUT_SHOWN:
            lines.append(f"- {one.id} ({one.text}): {one.reason}")
    lines += [
        f"- {count - _LEFT_OUT_SHOWN} more: {reason}" for reason, count in reasons.items() if count > _LEFT_OUT_SHOWN
    ]
    return printable("\n".join(lines))
