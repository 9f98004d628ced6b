"""Works out who is calling, and from where. Each host says it differently, and some hardly at all."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hardwon.agents import AGENTS
from hardwon.agents.fields import embedded, mapping, string
from hardwon.capture import callers
from hardwon.capture.sanitise import safe_session
from hardwon.core.errors import NotFound
from hardwon.core.model import Json, SessionRef


@dataclass(frozen=True, slots=True)
class Request:
    tool: str
    client: str  # its name for itself
    meta: Json
    roots: Sequence[str] = ()


def identify(request: Request, home: Path, environ: Mapping[str, str], named_folder: str | None = None) -> SessionRef:
    client = request.client.lower().removeprefix("@").replace("factory-cli", "droid")
    agent = next((name for name in AGENTS if re.match(rf"{name}\b", client)), "")
    turn = request.meta.get("x-codex-turn-metadata")
    turn = mapping(embedded(turn) if isinstance(turn, str) else turn)
    # Claude Code's CLAUDE_CODE_SESSION_ID is wrong after --continue and /clear, so it is never used.
    if key := string(request.meta.get("claudecode/toolUseId")):
        agent = "claude-code"
    elif turn:
        agent = "codex"
    given = environ.get("CLAUDE_PROJECT_DIR") if agent in ("claude-code", "") else None  # others may inherit it
    folder = named_folder or given or _folder([*mapping(turn.get("workspaces")), *request.roots])
    if agent == "codex":
        session = string(request.meta.get("sessionId") or turn.get("session_id") or request.meta.get("threadId"))
        return safe_session(SessionRef(agent, session, folder))
    if seen := callers.of_tool(home, agent, key, request.tool, folder):
        return replace(seen, folder=named_folder or seen.folder or folder)
    return SessionRef(agent, "", folder)


def _folder(workspaces: Sequence[str]) -> str:
    """The current folder, if it is in one of the host's workspaces: it says more than their tops do."""
    tops = [os.path.realpath(folder) for folder in workspaces if os.path.isdir(folder)]
    try:
        here = os.getcwd()
    except FileNotFoundError as error:
        if not tops:
            raise NotFound("The folder in which the server started no longer exists. Restart the server.") from error
        return tops[0]
    return here if not tops or any(Path(here).is_relative_to(top) for top in tops) else tops[0]
