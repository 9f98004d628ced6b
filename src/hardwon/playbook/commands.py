"""Commands that write and list memories."""

from typing import BinaryIO

import click

from hardwon.claims.actions import restore as restore_memory
from hardwon.core.model import LEARNED_KINDS, MEMORY_KINDS, MEMORY_STATUSES
from hardwon.gates.render import line as gate_line
from hardwon.gates.render import understood
from hardwon.lessons.commands import trigger_options
from hardwon.memories.records import Triggers
from hardwon.memories.render import memory_line
from hardwon.playbook import actions, muting
from hardwon.reflection import render as reflection_render
from hardwon.reflection.actions import remember_batch
from hardwon.runtime.command import Run, all_projects_option, command, limit_option, piped_text


@command()
@click.argument("text", required=False)
@click.option("--batch", type=click.File("rb"), help="An agent's memories as JSON, in place of TEXT. `-` is stdin.")
@click.option(
    "--kind",
    type=click.Choice(MEMORY_KINDS, case_sensitive=False),
    help="Default: rule for an instruction, or else fact.",
)
@click.option("--global", "is_global", is_flag=True, help="For every project.")
@click.option("--tag", "tags", multiple=True, help="A label to list and search by. May be repeated.")
@click.option("--file", "files", multiple=True, help="Tell agents before they edit this file. May be repeated.")
@trigger_options
def remember(
    run: Run,
    triggers: Triggers,
    text: str | None,
    batch: BinaryIO | None,
    kind: str | None,
    is_global: bool,
    tags: tuple[str, ...],
    files: tuple[str, ...],
) -> None:
    """Tell every agent something, from now on.

    TEXT may be `-` for stdin. A batch is a JSON array or JSON Lines of {text, kind, tags, files, session,
    evidence: [{event, quote}]}, in which only text is required.

    \b
    hardwon remember "Prices are whole cents, never floats" --kind decision
    hardwon remember "Never run make reset-db, it wipes the dev database"
    """
    if (
        batch
        and text is None
        and not (is_global or tags or files or kind not in (None, "fact") or triggers != Triggers())
    ):
        done = remember_batch(run.runtime, run.actor, batch.read(), project=run.project)
        run.emit(done, lambda: reflection_render.batch(done))
        return
    if batch or text is None:
        raise click.UsageError("Say what to remember, in quotes. Or give --batch alone, with no other option.")
    text = piped_text() if text == "-" else text
    memory = actions.remember(
        run.runtime,
        run.actor,
        text,
        kind=kind,
        project=run.project,
        is_global=is_global,
        tags=tags,
        files=files,
        triggers=triggers,
    )
    run.emit(memory, lambda: "Remembered " + memory_line(memory) + understood(memory.gate))


@command("list")
@click.option("--kind", type=click.Choice((*MEMORY_KINDS, *LEARNED_KINDS), case_sensitive=False), help="Only these.")
@click.option(
    "--status",
    type=click.Choice(MEMORY_STATUSES, case_sensitive=False),
    help="Default: active, and candidate, which waits for review.",
)
@click.option("--tag", help="Only those with this label.")
@limit_option(None)
@all_projects_option
def list_memories(
    run: Run, kind: str | None, status: str | None, tag: str | None, limit: int | None, all_projects: bool
) -> None:
    """List the project's memories and the global ones.

    \b
    hardwon list --kind decision
    """
    found = actions.list_memories(
        run.runtime, project=run.project, all_projects=all_projects, kind=kind, status=status, tag=tag, limit=limit
    )
    empty = 'No memories match. `hardwon remember "..."` adds one.'
    run.emit({"memories": found}, lambda: "\n".join(map(memory_line, found)) or empty)


@command()
@click.argument("id")
@click.argument("text")
def correct(run: Run, id: str, text: str) -> None:
    """Replace a memory's words, keeping the old ones as history.

    \b
    hardwon correct m3f2a "Prices are whole cents, stored as BIGINT"
    """
    memory = actions.correct(run.runtime, run.actor, id, text)
    run.emit(memory, lambda: "Now " + memory_line(memory) + understood(memory.gate))


@command()
@click.argument("id")
def archive(run: Run, id: str) -> None:
    """Stop telling agents a memory, without deleting it.

    \b
    hardwon archive m3f2a
    """
    memory = actions.archive(run.runtime, run.actor, id)
    run.emit(memory, lambda: "Archived " + memory_line(memory) + understood(memory.gate))


@command()
@click.argument("id")
def restore(run: Run, id: str) -> None:
    """Bring back an archived, rejected or reworded memory, exactly as it was.

    \b
    hardwon restore m3f2a
    """
    memory = restore_memory(run.runtime, run.actor, id)
    run.emit(memory, lambda: "Restored " + memory_line(memory) + understood(memory.gate))


@command()
@click.argument("id")
@click.option("--undo", is_flag=True, help="Let it be told again.")
def mute(run: Run, id: str, undo: bool) -> None:
    """Stop telling agents a past turn, a commit, a note or a task. A search still finds it.

    \b
    hardwon mute e91c04
    """
    done = muting.mute(run.runtime, run.actor, id, undo=undo)
    undoing = f"Agents are no longer told {done.id}. Undo: hardwon mute {done.id} --undo"
    run.emit(done, lambda: undoing if done.is_muted else f"Agents may be told {done.id} again.")


@command()
@click.option("--global", "is_global", is_flag=True, help="For every project.")
def starter(run: Run, is_global: bool) -> None:
    """Add rules against common disasters.

    \b
    hardwon gate starter --global
    """
    added = actions.add_starter_gates(run.runtime, run.actor, project=run.project, is_global=is_global)
    run.emit({"gates": added}, lambda: "\n".join([*map(gate_line, added), "Undo any of them: hardwon gate off ID"]))
