"""The group that holds every command."""

import os

import click

from hardwon import wiring
from hardwon.cli.groups import Menu
from hardwon.core.version import VERSION


@click.group(
    cls=Menu,
    menu=wiring.COMMANDS,
    subcommands=wiring.SUBCOMMANDS,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    options_metavar="[--version]",
    epilog="""\b
`hardwon` alone says how things stand. `hardwon pause` switches it all off.
`hardwon help` lists every command, and `hardwon help COMMAND` explains one.
Every command takes --json, and the start of an id is enough.""",
)
@click.version_option(VERSION, prog_name="hardwon")
@click.option("--json", is_flag=True, hidden=True)
@click.option("--project", hidden=True)
@click.pass_context
def cli(context: click.Context, json: bool, project: str | None) -> None:
    """One local memory for all your coding agents. Start with `hardwon setup`."""
    if os.environ.get("NO_COLOR"):
        context.color = False
    if not context.invoked_subcommand:
        context.invoke(cli.command_named("status"))
