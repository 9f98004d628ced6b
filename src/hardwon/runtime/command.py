"""What all commands share: the runtime, the actor, `--json` and `--project`."""

import functools
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, is_dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from hardwon.core.decoding import text_of
from hardwon.core.errors import InvalidInput, NotConfirmed
from hardwon.text.plain import clean, printable, printable_lines

if TYPE_CHECKING:
    from hardwon.core.actor import Actor
    from hardwon.runtime.runtime import Runtime

_BAR = 30  # characters

all_projects_option = click.option("--all-projects", is_flag=True, help="Look in every project.")


def limit_option(default: int | None) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        "--limit", "-n", type=click.IntRange(min=1), default=default, metavar="N", help="At most this many."
    )


class Relayed(NamedTuple):
    """For a command that the worker runs in another process's place."""

    runtime: "Runtime"
    folder: str
    printed: list[tuple[bool, str]]  # whether it is a warning, and the text


@dataclass(frozen=True)
class Run:
    """One run of a command."""

    context: click.Context
    project: str | None
    as_json: bool
    any_settings: bool

    @functools.cached_property
    def runtime(self) -> "Runtime":
        from hardwon.core import config
        from hardwon.runtime.runtime import Runtime

        if relayed := _relayed():
            return relayed.runtime
        settings = config.Config(config.find_home()) if self.any_settings else config.load()
        return self.context.with_resource(Runtime(settings))

    @functools.cached_property
    def actor(self) -> "Actor":
        """The user, or an agent that runs this command in its shell."""
        from hardwon.capture import callers
        from hardwon.core.config import find_home

        return callers.actor(find_home(), sys.argv[1:])

    def emit(self, data: Any, text: Callable[[], str]) -> None:
        """Print `data`, a dataclass or a dict, under `--json`; otherwise the text."""
        words = json.dumps(data, default=_plain) if self.as_json else text()
        if words and (relayed := _relayed()):
            relayed.printed.append((False, words))
        elif words:
            click.echo(words)

    def finish(self, data: Any, text: Callable[[], str], failure: tuple[str, str] | None) -> None:
        """Like `emit`, for a command that may fail in part: it tells all that was done, then the code and message."""
        error = {"error": {"code": failure[0], "message": failure[1]}} if failure else {}
        self.emit(asdict(data) | error, text)
        if failure:
            if not self.as_json:
                click.echo(printable_lines([f"hardwon: {failure[1]}"]), err=True)
            sys.exit(1)

    @contextmanager
    def progress(self, label: str, *, in_bytes: bool = False) -> Iterator[Callable[[int, int], None] | None]:
        """A bar on stderr, for a person to watch."""
        if not sys.stderr.isatty():
            yield None
            return
        click.echo(f"{label}...", nl=False, err=True)
        drawn = 0.0

        def advance(done: int, total: int) -> None:
            nonlocal drawn
            if time.monotonic() - drawn > 0.1:
                drawn, filled = time.monotonic(), _BAR * done // max(total, done, 1)
                figures = f"{done / 1e6:,.1f} of {total / 1e6:,.1f} MB" if in_bytes else f"{done:,} of {total:,}"
                click.echo(f"\r{label} [{'#' * filled:-<{_BAR}}] {figures}\x1b[K", nl=False, err=True)

        try:
            yield advance
        finally:
            click.echo("\r\x1b[K", nl=False, err=True)


def command(
    name: str | None = None, *, any_settings: bool = False, **settings: Any
) -> Callable[[Callable[..., None]], click.Command]:
    """Like `click.command`. The function takes a `Run` first, and gets the options that every command has.

    With `any_settings`, it runs even when the settings are broken, and its runtime knows only the home.
    """

    def decorate(function: Callable[..., None]) -> click.Command:
        @functools.wraps(function)
        def invoke(as_json: bool, project: str | None, **options: Any) -> None:
            context = click.get_current_context()
            leading = context.find_root().params
            as_json = as_json or bool(leading.get("json"))
            if relayed := _relayed():
                return function(Run(context, project or relayed.folder, as_json, any_settings), **options)
            try:
                function(Run(context, project or leading.get("project"), as_json, any_settings), **options)
            except (InvalidInput, NotConfirmed):
                from hardwon.capture import callers
                from hardwon.core.config import find_home

                callers.note_refusal(find_home(), sys.argv[1:])
                raise
            return None

        made: click.Command = click.command(name, **settings)(invoke)
        made.params += [
            click.Option(["--project"], metavar="PROJECT", help="A name, id or folder. Default: this folder."),
            click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object."),
        ]
        return made

    return decorate


def warn(text: str | None) -> None:
    if text and (relayed := _relayed()):
        relayed.printed.append((True, text))
    elif text:
        click.secho(printable(clean(text)), err=True, fg="yellow")


def _relayed() -> Relayed | None:
    context = click.get_current_context(silent=True)
    return context.find_object(Relayed) if context else None


def piped_text() -> str:
    """Windows PowerShell pipes it as UTF-16."""
    try:
        return text_of(sys.stdin.buffer.read())
    except InvalidInput as error:
        raise InvalidInput(f"Cannot read stdin: {error}.") from error


def _plain(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"cannot print a {type(value).__name__} as JSON")
