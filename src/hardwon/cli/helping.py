"""The command that lists every command, of which `--help` shows only those for every day."""

import click

from hardwon.cli.groups import Menu
from hardwon.runtime.command import Run, command


@command("help", any_settings=True)
@click.argument("words", nargs=-1, metavar="[COMMAND]...")
def help_command(run: Run, words: tuple[str, ...]) -> None:
    """List every command, or explain one.

    \b
    hardwon help
    hardwon help gate add
    """
    context = run.context.find_root()
    for word in words:
        if isinstance(context.command, click.Group):
            name, found, _ = context.command.resolve_command(context, [word])
            assert found
            context = click.Context(found, context, name, **found.context_settings)
    formatter = context.make_formatter()
    if isinstance(context.command, Menu):
        context.command.write_menu(formatter, list(context.command.menu))
        formatter.write("\n`hardwon help COMMAND` explains one.")
    else:
        context.command.format_help(context, formatter)
    text = formatter.getvalue().rstrip()
    run.emit({"help": text}, lambda: text)
