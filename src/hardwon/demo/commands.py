"""The command that shows what Hardwon does, for someone who has no history yet."""

import textwrap

import click

from hardwon.demo import actions
from hardwon.demo.records import DemoLine
from hardwon.runtime.command import Run, command
from hardwon.text.plain import printable

_COLOURS = {"to agent": "green", "to you": "cyan"}


@command(any_settings=True)
def demo(run: Run) -> None:
    """Watch one agent learn, and another one know it.

    A scripted story goes through the real hook, in a scratch home. It needs no network and touches none of your data.

    \b
    hardwon demo
    """

    def show(line: DemoLine) -> None:
        click.secho(_as_text(line), fg=_COLOURS.get(line.voice), bold=line.voice == "scene")

    if not run.as_json:
        click.echo("The story is scripted. What Hardwon says is what its hook answers, just now.")
    lines = actions.play_demo(run.runtime, None if run.as_json else show)
    run.emit({"lines": lines}, lambda: "\nThe scratch home is gone again. `hardwon` shows how your own memory stands.")


def _as_text(line: DemoLine) -> str:
    if line.voice == "scene":
        return f"\n{line.text}\n"
    if line.voice in ("to agent", "to you"):
        rows = [
            part for row in line.text.splitlines() for part in textwrap.wrap(row, 84, subsequent_indent="  ") or [""]
        ]
        heading = f"Hardwon, to {line.agent or 'you'}:"
        return printable("\n".join([f"{'':13}{heading}", *(f"{'':13}| {row}".rstrip() for row in rows)]))
    speaker, prompt = line.agent or "You", "$ " * (line.voice == "terminal")
    return f"{speaker:13}{prompt}" + line.text.replace("\n", "\n" + " " * 15)
