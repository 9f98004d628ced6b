"""Commands that switch everything off and on."""

from hardwon.core import pauses
from hardwon.pausing import actions
from hardwon.pausing.actions import Paused
from hardwon.runtime.command import Run, command


@command(any_settings=True)
def pause(run: Run) -> None:
    """Switch off the hooks, the gates, the worker and the MCP tools, in every project.

    What agents do until `resume` is never imported. Your own commands, such as `search`, still work.

    \b
    hardwon pause
    """
    state = actions.pause(run.runtime, run.actor)
    run.emit(state, lambda: _as_text(state))


@command()
def resume(run: Run) -> None:
    """Switch everything on again after `pause`.

    \b
    hardwon resume
    """
    state = actions.resume(run.runtime, run.actor)
    run.emit(state, lambda: _as_text(state))


def _as_text(state: Paused) -> str:
    if not state.paused:
        return "Hardwon is on. Work that was done during a pause is not imported."
    return f"{pauses.NOTICE}\nWork done until then will not be imported later."
