"""Prints docs/commands.md from the commands themselves: python scripts/command_reference.py > docs/commands.md"""

import inspect
import re

import click

from hardwon.cli.root import cli

OPENING = """\
# Commands

`hardwon help COMMAND` prints the same text as this page, which `scripts/command_reference.py` generates.

- A command acts on the current folder's project, unless `--project` names another.
- `--json` prints [one object](interfaces.md#json-output) on stdout. Other messages go to stderr.
- The exit code is 0 for success, 1 for a failure and 2 for a usage error.
- Wherever a command takes an id, the start of the id is enough.
"""
EVERYWHERE = {"as_json", "project", "help"}


def option_line(name, about):
    about = re.sub(r"; x>=\d+| *\[[\d<=]*x[<>]=\d+\]", "", about)  # click's notation for a range
    return f"- `{name}`{': ' if about else ''}{about}"


def described(command, path):
    if isinstance(command, click.Group):
        return [part for name, one in command.commands.items() for part in described(one, [*path, name])]
    context = click.Context(command, show_default=False)
    text, _, example = inspect.cleandoc(command.help).partition("\b")
    usage = " ".join([*path, *command.collect_usage_pieces(context)[1:]])
    options = [
        one.get_help_record(context)
        for one in command.params
        if isinstance(one, click.Option) and one.name not in EVERYWHERE
    ]
    listed = "\n".join(option_line(*record) for record in filter(None, options))
    return [f"### `{usage}`", text.strip(), listed, example.strip() and f"```sh\n{example.strip()}\n```"]


def page():
    parts = [OPENING.strip()]
    for heading, entries in cli.menu.items():
        commands = [cli.get_command(None, entry.name) for entry in entries]
        parts += [f"## {heading}", *(part for one in commands for part in described(one, [one.name]))]
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    print(page(), end="")
