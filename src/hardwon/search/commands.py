"""Commands that ask the memory."""

import sys
from typing import Any

import click

from hardwon.capture import render as capture_render
from hardwon.checkpoints.actions import recap_session
from hardwon.checkpoints.render import recap
from hardwon.outputs.actions import output_bytes, read_output
from hardwon.recall import render as recall_render
from hardwon.recall.render import file_history, recall
from hardwon.runtime.command import Run, all_projects_option, command, limit_option, warn
from hardwon.search import actions, render, showing

_WHEN = "A date, an age such as 7d, or words such as 'last week'."


@command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(min=1), default=10, metavar="N", help="At most this many.")
@click.option(
    "--kind",
    multiple=True,
    help="A kind of memory, or memory, prompt, request, reply, tool, edit, failure, note, commit, task or thread.",
)
@click.option("--agent", metavar="NAME", help="Only this agent's, such as codex.")
@click.option("--session", metavar="ID", help="An id, or `current`.")
@click.option("--since", metavar="WHEN", help=_WHEN)
@click.option("--until", metavar="WHEN", help="The same, for the end.")
@all_projects_option
def search(run: Run, query: tuple[str, ...], **filters: Any) -> None:
    """Search memories, notes, commits and past sessions.

    \b
    hardwon search "why did we drop redis last month?"
    """
    # A query may itself start with a dash, but a flag beside one is a slip.
    if len(query) > 1 and (unknown := [word for word in query if word.startswith("--") and " " not in word]):
        raise click.UsageError(f"No such option: {unknown[0]}. To search for it, quote the whole query.")
    if "-n" in query[:-1] and query[query.index("-n") + 1].isdecimal():  # as an option, it would swallow `-name`
        raise click.UsageError("Here, write -n as --limit. To search for it, quote the whole query.")
    hits = actions.search_memory(run.runtime, " ".join(query), project=run.project, **filters)
    warn(hits.degraded)
    wider = "" if filters["all_projects"] else " --all-projects looks beyond this project."
    run.emit(
        {"hits": hits, "nearest": hits.nearest, "degraded": hits.degraded},
        lambda: (
            recall_render.hits(hits, " ".join(query), filters["all_projects"])
            or recall_render.nothing(hits, " ".join(query), wider)
        ),
    )


@command()
@click.argument("id")
@click.option("--page", type=click.IntRange(min=1), default=1, metavar="N", help="Of a session's transcript.")
@click.option("--raw", is_flag=True, help="Print the stored text and nothing else. For a tool call, its output.")
@click.option("--lines", metavar="A-B", help="Of an output: these lines. Also A-, or -N for the last N.")
@click.option("--grep", "--pattern", metavar="RE", help="Of an output: the lines that match.")
@click.option("--ask", metavar="QUESTION", help="Of an output: the passages that answer.")
@click.option("--failures", is_flag=True, help="Of an output: every distinct failure line.")
@limit_option(100)
def show(run: Run, id: str, page: int, raw: bool, limit: int, **part: Any) -> None:
    """Show a memory, a note, an event, an output or a session's transcript.

    The start of an id is enough.

    \b
    hardwon show e91c07
    hardwon show o4f2a9 --grep "timed out"
    hardwon show o4f2a9 --raw | sort | uniq -c
    """
    if any(value not in (None, False) for value in part.values()):
        excerpt = read_output(run.runtime, id, limit=limit, **part)
        warn("The host cut this output before it was stored." if excerpt.cut else None)
        run.emit(excerpt, lambda: excerpt.text)
    elif raw and not run.as_json:
        sys.stdout.buffer.writelines(output_bytes(run.runtime, id))
    else:
        shown = showing.show(run.runtime, id, page=page)
        run.emit(shown, lambda: render.item(shown))


@command()
@click.argument("id")
@limit_option(10)
def related(run: Run, id: str, limit: int) -> None:
    """Find what shares files, symbols, commands or errors with an item.

    \b
    hardwon related e91c07
    """
    hits = actions.related(run.runtime, id, limit=limit)
    run.emit(
        {"hits": hits},
        lambda: recall_render.hits(hits) or "Nothing shares a file, symbol, command, error or package with it.",
    )


@command()
@click.argument("id", required=False)
@click.option("--before", type=click.IntRange(min=0), default=5, metavar="N", help="Events before ID. Default: 5.")
@click.option("--after", type=click.IntRange(min=0), default=5, metavar="N", help="Events after ID. Default: 5.")
@click.option("--turn", type=click.IntRange(min=1), metavar="N", help="This turn of the session.")
@click.option("--ago", type=click.IntRange(min=0), metavar="N", help="The turn this many before the latest.")
@click.option("--file", metavar="PATH", help="What the session did with a file.")
@click.option("--last-error", is_flag=True, help="The latest call that failed.")
@click.option("--session", metavar="ID", help="Default: the current one, which is the project's latest.")
def timeline(run: Run, id: str | None, before: int, after: int, **wanted: Any) -> None:
    """Show what happened before and after a search result.

    With no ID, it lists the turns of the current session. A turn is a prompt and all that followed it.

    \b
    hardwon timeline e91c07 --after 10
    hardwon timeline --ago 15
    """
    if id is None:
        found = recap_session(run.runtime, project=run.project, **wanted)
        run.emit(found, lambda: recap(found))
        return
    if any(value is not None and value is not False for value in wanted.values()):
        raise click.UsageError("Give an id, or options that pick from a session, but not both.")
    events = actions.timeline(run.runtime, id, before=before, after=after)
    run.emit({"events": events}, lambda: capture_render.timeline(events, id))


@command()
@click.argument("path")
@limit_option(10)
def history(run: Run, path: str, limit: int) -> None:
    """Show what agents did to a file, and why.

    \b
    hardwon history src/cart.py
    """
    found = actions.file_history(run.runtime, path, project=run.project, limit=limit)
    run.emit(found, lambda: file_history(found))


@command()
@click.option("--session", metavar="ID", help="Only what this session was told.")
@limit_option(1)
def last(run: Run, session: str | None, limit: int) -> None:
    """Show exactly what an agent was just told.

    \b
    hardwon last -n 3
    """
    recalls = actions.last(run.runtime, project=run.project, session=session, limit=limit)
    data = {"text": recalls[0].text if recalls else "", "recalls": recalls}
    run.emit(data, lambda: "\n\n".join(map(recall, recalls)) or "No agent has been told anything here yet.")


@command()
@click.option("--agent", metavar="NAME", help="Only this agent's, such as codex.")
@limit_option(20)
@all_projects_option
def sessions(run: Run, agent: str | None, limit: int, all_projects: bool) -> None:
    """List sessions, the latest first.

    \b
    hardwon sessions --agent codex
    """
    found = showing.list_sessions(run.runtime, project=run.project, all_projects=all_projects, agent=agent, limit=limit)
    empty = "No sessions here. `hardwon import` reads the agents' logs; --all-projects looks beyond this project."
    run.emit(
        {"sessions": found}, lambda: "\n".join(capture_render.session(one, all_projects) for one in found) or empty
    )


@command("recall")
@click.option("--since", metavar="WHEN", help=_WHEN)
@all_projects_option
def report_recall(run: Run, since: str | None, all_projects: bool) -> None:
    """Show how often Hardwon found something for an agent, and how often that was used.

    \b
    hardwon report recall --since 7d
    """
    found = actions.report_recall(run.runtime, project=run.project, all_projects=all_projects, since=since)
    run.emit(found, lambda: recall_render.recall_report(found))
