"""The command that shows what Hardwon does, for someone who has no history yet."""

import click

from hardwon.demo import actions
from hardwon.demo.records import DemoLine
from hardwon.runtime.command import Run, command
from hardwon.text.plain import printable
from hardwon.text.wrapping import wrapped

_COLOURS = {"to agent": "green", "to you": "cyan"}
_MARGIN = " " * 13


@command(any_settings=True)
def demo(run: Run) -> None:
    """Watch what Hardwon does, in six short scenes.

    A scripted story goes through the real hooks, in a scratch home. It needs no network and touches none of your data.

    \b
    hardwon demo
    """

    def show(line: DemoLine) -> None:
        click.secho(_as_text(line), fg=_COLOURS.get(line.voice), bold=line.voice == "scene")

    if not run.as_json:
        click.echo("The story is scripted. What Hardwon says is real, and runs in a scratch folder.")
    lines = actions.play_demo(run.runtime, None if run.as_json else show)
    run.emit(
        {"lines": lines}, lambda: "\nThe scratch folder is gone again. `hardwon` shows how your own memory stands."
    )


def _as_text(line: DemoLine) -> str:
    if line.voice == "scene":
        return "\n" + "\n".join(wrapped(line.text, "", "   ")) + "\n"
    if line.voice in ("to agent", "to you"):
        rows = [f"{_MARGIN}Hardwon, to {line.agent or 'you'}:", *wrapped(line.text, f"{_MARGIN}| ", f"{_MARGIN}|   ")]
        return printable("\n".join(rows))
    speaker, prompt = line.agent or "You", "$ " * (line.voice == "terminal")
    return speaker + "\n".join(wrapped(prompt + line.text, _MARGIN, _MARGIN))[len(speaker) :]
