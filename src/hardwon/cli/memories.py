"""Commands that write and list memories."""

from typing import BinaryIO

import click

from hardwon import render
from hardwon.cli.frame import Run, all_projects_option, command, limit_option
from hardwon.cli.lessons import trigger_options
from hardwon.cli.piped import piped_text
from hardwon.model import LEARNED_KINDS, MEMORY_KINDS, MEMORY_STATUSES
from hardwon.render.gates import understood
from hardwon.results import Triggers


@command()
@click.argument("text", required=False)
@click.option("--batch", type=click.File("rb"), help="An agent's memories as JSON, in place of TEXT. `-` is stdin.")
@click.option("--kind", type=click.Choice(MEMORY_KINDS, case_sensitive=False), default="fact", show_default=True)
@click.option("--global", "is_global", is_flag=True, help="For every project.")
@click.option("--tag", "tags", multiple=True, help="A label to list and search by. May be repeated.")
@click.option("--file", "files", multiple=True, help="Tell agents before they edit this file. May be repeated.")
@trigger_options
def remember(
    run: Run,
    triggers: Triggers,
    text: str | None,
    batch: BinaryIO | None,
    kind: str,
    is_global: bool,
    tags: tuple[str, ...],
    files: tuple[str, ...],
) -> None:
    """Tell every agent something, from now on.

    TEXT may be `-` for stdin. A batch is a JSON array or JSON Lines of {text, kind, tags, files, session,
    evidence: [{event, quote}]}, in which only text is required.

    \b
    hardwon remember "Prices are whole cents, never floats" --kind decision
    """
    if batch and text is None and not (is_global or tags or files or kind != "fact" or triggers != Triggers()):
        done = run.memory.remember_batch(batch.read(), project=run.project)
        run.emit(done, lambda: render.batch(done))
        return
    if batch or text is None:
        raise click.UsageError("Give TEXT, or else --batch alone: each entry has its own kind, tags and files.")
    text = piped_text() if text == "-" else text
    memory = run.memory.remember(
        text,
        kind=kind,
        project=run.project,
        is_global=is_global,
        tags=tags,
        files=files,
        triggers=triggers,
        author=run.speaker,
    )
    run.emit(memory, lambda: "Remembered " + render.memory_line(memory) + understood(memory.gate))


@command("list")
@click.option("--kind", type=click.Choice((*MEMORY_KINDS, *LEARNED_KINDS), case_sensitive=False))
@click.option(
    "--status", type=click.Choice(MEMORY_STATUSES, case_sensitive=False), help="Default: candidate and active."
)
@click.option("--tag")
@limit_option(None)
@all_projects_option
def list_memories(
    run: Run, kind: str | None, status: str | None, tag: str | None, limit: int | None, all_projects: bool
) -> None:
    """List the project's memories and the global ones.

    \b
    hardwon list --kind decision
    """
    found = run.memory.list(
        project=run.project, all_projects=all_projects, kind=kind, status=status, tag=tag, limit=limit
    )
    empty = 'No memories match. `hardwon remember "..."` adds one.'
    run.emit({"memories": found}, lambda: "\n".join(map(render.memory_line, found)) or empty)


@command()
@click.argument("id")
@click.argument("text")
def correct(run: Run, id: str, text: str) -> None:
    """Replace a memory's words, keeping the old ones as history.

    \b
    hardwon correct m3f2a "Prices are whole cents, stored as BIGINT"
    """
    memory = run.memory.correct(id, text, author=run.speaker)
    run.emit(memory, lambda: "Now " + render.memory_line(memory) + understood(memory.gate))


@command()
@click.argument("id")
def archive(run: Run, id: str) -> None:
    """Stop recalling a memory, without deleting it.

    \b
    hardwon archive m3f2a
    """
    memory = run.memory.archive(id)
    run.emit(memory, lambda: "Archived " + render.memory_line(memory))


COMMANDS = [remember, list_memories, correct, archive]
