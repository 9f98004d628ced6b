"""Commands for lessons and their triggers."""

import functools
from collections.abc import Callable
from typing import Any

import click

from hardwon.core.figures import counted
from hardwon.lessons import actions, render
from hardwon.memories.records import Triggers
from hardwon.runtime.command import Run, all_projects_option, command, warn

_TRIGGER_OPTIONS = {
    "keywords": ("--keyword", "WORDS", "when a prompt, a call or an error has these words"),
    "patterns": ("--pattern", "REGEX", "when one of those matches this"),
    "tools": ("--tool", "NAME", "when this tool is used"),
    "files": ("--glob", "GLOB", "when such a file is read or edited"),
}


def trigger_options(function: Callable[..., None]) -> Callable[..., None]:
    """The function gets them as one argument, `triggers`."""

    @functools.wraps(function)
    def invoke(run: Run, **options: Any) -> None:
        triggers = Triggers(**{field: options.pop(f"on_{field}") for field in _TRIGGER_OPTIONS})
        function(run, triggers=triggers, **options)

    for field, (flag, value, when) in reversed(_TRIGGER_OPTIONS.items()):
        click.option(flag, f"on_{field}", multiple=True, metavar=value, help=f"Tell it {when}. May be repeated.")(
            invoke
        )
    return invoke


@click.group()
def lessons() -> None:
    """Manage lessons: advice that an agent is told only when it applies.

    A trigger says when: the words, the tool or the files that bring the lesson up.
    """


@command("list")
@all_projects_option
def list_lessons(run: Run, all_projects: bool) -> None:
    """List lessons with their triggers, the most trusted first.

    \b
    hardwon lessons list
    """
    found = actions.list_lessons(run.runtime, project=run.project, all_projects=all_projects)
    run.emit({"lessons": found}, lambda: render.listed(found))


@command()
@click.argument("id")
@click.option("--none", is_flag=True, help="Remove its triggers.")
@trigger_options
def trigger(run: Run, id: str, none: bool, triggers: Triggers) -> None:
    """Replace a memory's triggers.

    \b
    hardwon lessons trigger m3f2a --keyword "alembic upgrade" --glob "migrations/**"
    """
    if none == bool(triggers):
        raise click.UsageError("Give --keyword, --pattern, --tool or --glob, or else --none.")
    memory = actions.set_triggers(run.runtime, run.actor, id, triggers)
    run.emit(memory, lambda: render.listed([memory]))


@command()
@click.option("--apply", is_flag=True, help="Take the proposals for this project's lessons.")
def check(run: Run, apply: bool) -> None:
    """Find triggers that fire on everything or nothing.

    \b
    hardwon lessons check
    """
    found = actions.check_triggers(run.runtime, run.actor, project=run.project, apply=apply)
    run.emit(found, lambda: render.audit(found))


@command("import")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--global", "is_global", is_flag=True, help="For every project.")
def import_lessons(run: Run, paths: tuple[str, ...], is_global: bool) -> None:
    """Read Markdown lessons with YAML front matter.

    \b
    hardwon lessons import ~/.config/gptme/lessons --global
    """
    done = actions.import_lessons(run.runtime, run.actor, paths, project=run.project, is_global=is_global)
    for skipped in () if run.as_json else done.skipped:
        warn(f"Skipped {skipped.path}: {skipped.reason}")
    run.emit(done, lambda: render.lessons_imported(done))


@command()
@click.argument("folder")
@click.option("--overwrite", is_flag=True, help="Replace files that say something else.")
def export(run: Run, folder: str, overwrite: bool) -> None:
    """Write each lesson as a Markdown file.

    \b
    hardwon lessons export ./lessons
    """
    done = actions.export_lessons(run.runtime, folder, project=run.project, overwrite=overwrite)
    run.emit(done, lambda: f"{done.folder} holds {counted(len(done.files), 'exported lesson')}.")


@command()
@click.argument("state", type=click.Choice(["on", "off"], case_sensitive=False))
def trial(run: Run, state: str) -> None:
    """Find out whether lessons help, by keeping each back from some sessions at random.

    Gates and your rules are never withheld.

    \b
    hardwon lessons trial on
    """
    on = actions.set_trial(run.runtime, run.actor, state == "on")
    run.emit({"trial": on}, lambda: render.trial(on))


@command("lessons")
@all_projects_option
def report_lessons(run: Run, all_projects: bool) -> None:
    """Show each lesson's effect on how sessions went.

    \b
    hardwon report lessons
    """
    found = actions.report_lessons(run.runtime, project=run.project, all_projects=all_projects)
    run.emit(found, lambda: render.report(found))


for _command in (list_lessons, trigger, check, import_lessons, export, trial):
    lessons.add_command(_command)
