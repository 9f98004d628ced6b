"""Commands that keep long output out of an agent's context, and give back what it has lost."""

import contextlib
import sys
from dataclasses import replace

import click

from hardwon.core import config
from hardwon.core.errors import ConfigError
from hardwon.core.figures import counted, minute
from hardwon.outputs import actions
from hardwon.outputs.records import Compacted, CompactionReport
from hardwon.runtime.command import Run, all_projects_option, command, warn
from hardwon.runtime.runtime import Runtime
from hardwon.text.plain import clean

_ask_option = click.option("--ask", metavar="QUESTION", help="Print only the passages that answer this.")
_WAYS = {
    "replaced": "Replaced in the host",
    "aged": "Aged into references",
    "run": "hardwon run",
    "compact": "hardwon compact",
}


def _emit(run: Run, done: Compacted) -> None:
    warn(done.degraded)
    if run.as_json:
        run.emit(replace(done, text=done.text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")), str)
        return
    with contextlib.suppress(BrokenPipeError):  # `| head` must not change the exit code
        sys.stdout.buffer.write(done.text.encode("utf-8", "surrogateescape"))
        sys.stdout.buffer.flush()


@command("run", any_settings=True, context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="-- COMMAND...", nargs=-1, required=True, type=click.UNPROCESSED)
@_ask_option
def run_command(run: Run, words: tuple[str, ...], ask: str | None) -> None:
    """Run a command, store all of its output, and print only what matters, such as its failures.

    It exits with the command's code. One quoted argument is run as a shell script.

    \b
    hardwon run -- pytest -x
    hardwon run --ask "which migration failed?" -- make deploy
    """
    try:
        settings = config.load()
    except ConfigError as error:
        warn(clean(str(error)))
        # Without the exclusions, nothing may be stored.
        settings = config.Config(config.find_home(), exclude=("*",))
    with Runtime(settings) as runtime:
        done = actions.run_program(runtime, run.actor, words, ask=ask, project=run.project)
    _emit(run, done)
    click.get_current_context().exit(done.exit_code or 0)


@command()
@click.option("--command", "source", metavar="CMD", help="The command that printed it.")
@click.option("--exit-code", type=int, metavar="N", help="That command's.")
@_ask_option
def compact(run: Run, source: str | None, exit_code: int | None, ask: str | None) -> None:
    """Store the output on stdin, and print only what matters, such as its failures.

    \b
    hardwon compact --command "npm test" < test.log
    """
    if sys.stdin.isatty():
        raise click.UsageError("Pipe an output in, or use `hardwon run -- COMMAND`.")
    _emit(
        run,
        actions.compact(
            run.runtime, run.actor, sys.stdin.buffer, command=source, exit_code=exit_code, ask=ask, project=run.project
        ),
    )


@command()
@click.argument("file")
def index(run: Run, file: str) -> None:
    """Make a big file searchable without printing it.

    \b
    hardwon index server.log
    """
    _emit(run, actions.index_file(run.runtime, run.actor, file, project=run.project))


@command("compaction")
@click.option("--since", metavar="WHEN", help="A date, an age such as 7d, or words such as 'last week'.")
@all_projects_option
def report_compaction(run: Run, since: str | None, all_projects: bool) -> None:
    """Show the tokens saved by shortening output, less all that Hardwon added.

    \b
    hardwon report compaction --since 7d
    """
    found = actions.report_compaction(run.runtime, project=run.project, all_projects=all_projects, since=since)
    run.emit(found, lambda: _accounts(found))


def _accounts(report: CompactionReport) -> str:
    rows = [
        (f"{_WAYS.get(way.way, way.way)}: {way.count:,}", f"{way.tokens_before:,} → {way.tokens_after:,}")
        for way in report.ways
    ]
    rows += [
        (f"Saved by {counted(report.compactions, 'compaction')}", f"{report.tokens_saved:,}"),
        (f"Fetched back: {report.refetches:,}", f"{-report.tokens_refetched:,}"),
        *((f"Injected: {source}", f"{-tokens:,}") for source, tokens in report.injected.items()),
        ("Net saving" if report.tokens_net >= 0 else "Net cost", f"{abs(report.tokens_net):,}"),
    ]
    heading = "Estimated tokens" + (f" since {minute(report.since)}" if report.since else "")
    return "\n".join([heading, *(f"  {label:<34}{figure:>22}" for label, figure in rows), "", report.method])
