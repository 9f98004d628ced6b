"""The command that shows what Hardwon does, for someone who has no history yet."""

import click

from hardwon.demo import actions, render
from hardwon.demo.records import DemoLine
from hardwon.runtime.command import Run, command

_COLOURS = {"to agent": "green", "to you": "cyan"}


@command(any_settings=True)
def demo(run: Run) -> None:
    """Watch one agent learn, and another one know it.

    A scripted story goes through the real hook, in a scratch home. It needs no network and touches none of your data.

    \b
    hardwon demo
    """

    def show(line: DemoLine) -> None:
        click.secho(render.demo_line(line), fg=_COLOURS.get(line.voice), bold=line.voice == "scene")

    if not run.as_json:
        click.echo("The story is scripted. What Hardwon says is what its hook answers, just now.")
    lines = actions.play_demo(run.runtime, None if run.as_json else show)
    run.emit({"lines": lines}, lambda: "\nThe scratch home is gone again. `hardwon` shows how your own memory stands.")
