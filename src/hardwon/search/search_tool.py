"""A short index of what matches."""

from dataclasses import asdict
from typing import Literal

from pydantic import Field

from hardwon.checkpoints import recap
from hardwon.checkpoints import render as checkpoints_render
from hardwon.checkpoints.actions import recap_session
from hardwon.core.errors import InvalidInput
from hardwon.recall import render as recall_render
from hardwon.runtime.tool import Arguments, Call, Tool
from hardwon.search import actions, showing

_MAX_HITS = 15


class SearchArguments(Arguments):
    query: str
    scope: Literal["project", "session", "all"] = "project"
    kind: str = Field("", description="memory, note, commit, prompt, reply, edit or failure")
    limit: int = 6


def _search(call: Call, given: SearchArguments) -> str:
    asker, limit = call.asker, min(given.limit, _MAX_HITS)
    wanted = recap.understood(given.query)
    if wanted and (given.scope == "session" or (given.scope == "project" and wanted.ago is not None)):
        return checkpoints_render.recap(
            recap_session(call.runtime, session=_own_session(call), project=asker.folder, **asdict(wanted))
        )
    hits = actions.search_memory(
        call.runtime,
        given.query,
        project=asker.folder,
        all_projects=given.scope == "all",
        session=_own_session(call) if given.scope == "session" else None,
        kind=given.kind or None,
        limit=limit,
        asker=asker,
    )
    if not hits:
        advice = recall_render.nothing(
            hits, given.query, " Try other words" + ("." if given.scope == "all" else ', or scope="all".')
        )
    elif len(hits) < limit:
        advice = "`show` opens an id."
    else:
        advice = f"`show` opens an id. For more, narrow the query{' or raise `limit`' if limit < _MAX_HITS else ''}."
    # Someone who chose to have no vectors need not pay to hear of it on every search.
    degraded = hits.degraded if call.runtime.config.embeddings != "off" else None
    return "\n".join(filter(None, [recall_render.hits(hits, given.query, given.scope == "all"), advice, degraded]))


def _own_session(call: Call) -> str:
    """Where the host does not say which session is calling, it is the one that is running, if only one is."""
    if call.asker.id:
        return call.asker.id
    sessions = showing.list_sessions(call.runtime, project=call.asker.folder)
    running = [one.session for one in sessions if one.running and not one.parent]
    if len(running) != 1:
        raise InvalidInput("This host does not say which session is calling. Leave out `scope` to search the project.")
    return running[0]


TOOL = Tool(
    "Search memories, notes and all agents' past sessions, by words, an error or a file name. "
    'scope=session also takes "15 turns ago", "turn 3", "file PATH" or "last error".',
    "reads",
    SearchArguments,
    _search,
)
