"""Commands that switch everything off and on."""

from hardwon.pausing import actions, render
from hardwon.runtime.command import Run, command


@command(any_settings=True)
def pause(run: Run) -> None:
    """Switch off the hooks, the gates, the worker and the MCP tools, in every project.

    What agents do until `resume` is never imported. Your own commands, such as `search`, still work.

    \b
    hardwon pause
    """
    state = actions.pause(run.runtime, run.actor)
    run.emit(state, lambda: render.pause(state))


@command()
def resume(run: Run) -> None:
    """Switch everything on again after `pause`.

    \b
    hardwon resume
    """
    state = actions.resume(run.runtime, run.actor)
    run.emit(state, lambda: render.pause(state))
