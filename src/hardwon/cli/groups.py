"""The top of the command tree, which lists and completes commands without loading them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import click

from hardwon.core.loading import load

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_WHOLE = 200  # characters
# What people try, from other tools' habits.
_OTHER_WORDS = {
    "add": "remember",
    "config": "doctor",
    "delete": "forget",
    "edit": "correct",
    "find": "search",
    "init": "setup",
    "install": "setup",
    "log": "sessions",
    "ls": "list",
    "recall": "search",
    "remove": "forget",
    "rm": "forget",
    "rules": "gate list",
    "version": "--version",
}


class MenuEntry(NamedTuple):
    command: str  # as the wiring names it
    example: str
    purpose: str

    @property
    def name(self) -> str:
        return self.example.split()[0]


class Menu(click.Group):
    def __init__(
        self,
        *,
        menu: Mapping[str, Sequence[tuple[str, str, str]]],
        subcommands: Mapping[str, Sequence[str]],
        **settings: Any,
    ) -> None:
        super().__init__(**settings)
        self.menu = {heading: [MenuEntry(*entry) for entry in entries] for heading, entries in menu.items()}
        self.subcommands = subcommands
        self.entries = {entry.name: entry for entries in self.menu.values() for entry in entries}

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.entries)

    def get_command(self, context: click.Context | None, name: str) -> click.Command | None:
        return self.command_named(name) if name in self.entries else None

    def command_named(self, name: str) -> click.Command:
        found = load(self.entries[name].command)
        for subcommand in self.subcommands.get(name, ()):
            found.add_command(load(subcommand))
        for one in getattr(found, "commands", {}).values():
            one.short_help = one.get_short_help_str(_WHOLE)  # or click cuts the sentence where the line ends
        return cast(click.Command, found)

    def resolve_command(
        self, context: click.Context, words: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if words[0] in self.entries or words[0].startswith("-") or context.resilient_parsing:
            return super().resolve_command(context, words)
        from difflib import get_close_matches

        word = words[0].lower()
        meant = [_OTHER_WORDS[word]] if word in _OTHER_WORDS else get_close_matches(word, self.entries, 2, 0.7)
        hint = " Did you mean " + " or ".join(f"`hardwon {one}`" for one in meant) + "?" if meant else ""
        raise click.UsageError(f"There is no command {words[0]!r}.{hint} `hardwon help` lists them all.")

    def shell_complete(self, context: click.Context, incomplete: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        named = [CompletionItem(name, help=one.purpose) for name, one in self.entries.items()]
        options = click.Command.shell_complete(self, context, incomplete)
        return [*(one for one in named if one.value.startswith(incomplete)), *options]

    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        """One screen has room for the first heading alone. The epilog names the options."""
        self.write_menu(formatter, list(self.menu)[:1])

    def write_menu(self, formatter: click.HelpFormatter, headings: Sequence[str]) -> None:
        width = max(len(entry.example) for heading in headings for entry in self.menu[heading])
        for heading in headings:
            with formatter.section(heading):
                rows = [(one.example.ljust(width), one.purpose) for one in self.menu[heading]]
                formatter.write_dl(rows, col_max=width)
