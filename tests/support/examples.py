import re
import shlex

import click

from hardwon.cli.root import cli


def parsed(example):
    """The command that an example runs. Parsing converts and checks every argument, and runs nothing."""
    words = shlex.split(re.split(r" [|<>] ", example)[0], comments=True)
    command, path = cli.get_command(None, words[0]), [words.pop(0)]
    while isinstance(command, click.Group) and (words or not command.invoke_without_command):
        command = command.commands[words[0]]
        path.append(words.pop(0))
    command.make_context(path[-1], words).close()
    return " ".join(path)
