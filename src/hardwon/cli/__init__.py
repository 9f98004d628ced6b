"""The `hardwon` command. Each command parses, calls an action and renders."""

import gc
import os
import sys

import click

from hardwon import wiring
from hardwon.cli.exits import run
from hardwon.cli.groups import Menu
from hardwon.core.version import VERSION


@click.group(
    cls=Menu,
    menu=wiring.COMMANDS,
    subcommands=wiring.SUBCOMMANDS,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="`hardwon COMMAND --help` says more. Every command takes --json, and the start of an id is enough.",
)
@click.version_option(VERSION, prog_name="hardwon")
@click.option("--json", is_flag=True, hidden=True)
@click.option("--project", hidden=True)
@click.pass_context
def cli(context: click.Context, json: bool, project: str | None) -> None:
    """One local memory for all of your coding agents. Start with `hardwon setup`."""
    if os.environ.get("NO_COLOR"):
        context.color = False
    if not context.invoked_subcommand:
        context.invoke(cli.command_named("status"))


def main() -> None:
    if os.path.basename(sys.argv[0]).lower().removesuffix(".exe") == "hardwon-mcp":  # the launcher, on Windows
        from hardwon.hook.client import adopt_home

        adopt_home(sys.argv[0])
        sys.argv.insert(1, "mcp")
    if "run" not in sys.argv[1:5]:  # whose command must get the caller's environment
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its thread pool only slows numpy's import
    gc.set_threshold(50_000)  # an import makes millions of short-lived objects, and next to no cycles
    run(cli)
