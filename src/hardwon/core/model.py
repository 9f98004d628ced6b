"""What hooks and log readers hand to the ingest: plain data, the same for every agent."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from typing import Any, Literal

Json = dict[str, Any]

# A prompt is what a person typed. A request is a task in anyone else's words: an approved plan, a slash
# command, a subagent's assignment. Only prompts may ever count as the user's word.
EventKind = Literal["prompt", "request", "reply", "tool"]
Action = Literal["shell", "read", "edit", "search", "other"]
# "rejected" is a person's or a hook's refusal. "unknown" means that the host gave no verdict.
Status = Literal["ok", "failed", "rejected", "unknown"]
SHELL_FOLDER = "shell_in"  # in a command's input: where the agent's shell stood, if it had left the session's folder

EVENT_KINDS = ("prompt", "request", "reply", "tool")
MEMORY_KINDS = ("rule", "preference", "decision", "lesson", "fact")
DIARY = "diary"  # one for each session would drown the rest, so it is listed only when asked for, and is not searched
FIX = "fix"
LEARNED_KINDS = (FIX, "procedure", "map", DIARY)  # only learning from tool activity writes these
STANDING_KINDS = ("rule", "preference", "decision")
WARNING_TAG = "warning"  # on a lesson that warns against a memory which proved harmful
GATE_STOPS = ("blocked", "stopped", "asked")  # of a gate's actions, those after which a call did not simply run
RULES_FILE = "hardwon-rules.toml"  # at the top of a repository, if a team wants one
MEMORY_STATUSES = ("candidate", "active", "superseded", "archived")
CURRENT_STATUSES = ("candidate", "active")
RUNNING_FOR = 30 * 60  # a session that crashes never says that it has ended, so silence must count as an end too


def digest(*parts: str, size: int = 8) -> str:
    """A hash that is the same on every machine, so that stores can be merged."""
    return blake2b("\x1f".join(parts).encode("utf-8", "replace"), digest_size=size).hexdigest()


@lru_cache(maxsize=64)  # it is asked for several times for each event
def _session_key(agent: str, id: str) -> str:
    return "s" + digest(agent, id)


@dataclass(frozen=True, slots=True)
class SessionRef:
    """A session as its agent describes it. Empty fields are unknown."""

    agent: str
    id: str
    folder: str = ""  # where the session started, as the agent wrote it
    branch: str = ""
    remote: str = ""
    title: str = ""
    parent: str = ""  # the session that started this one, when a subagent has a session of its own

    @property
    def key(self) -> str:
        return _session_key(self.agent, self.id)


@dataclass(frozen=True, slots=True)
class ToolCall:
    tool: str  # the host's own name for it
    action: Action = "other"
    subject: str = ""  # the command, for a shell call; otherwise one line on what it was about
    input: Mapping[str, Any] = field(default_factory=dict)  # arguments that `subject` and `patch` do not hold
    files: tuple[str, ...] = ()  # read or edited; absolute, or relative to the session's folder
    patch: str = ""  # for edits: `+++ path`, then that file's `@@`, ` `, `-` and `+` lines
    output: str = ""
    status: Status = "unknown"
    exit_code: int | None = None


@dataclass(frozen=True, slots=True)
class Event:
    """One thing that happened.

    `key` is the host's id for it, the same each time that it is read. Where a hook and the log share no id,
    the hook leaves `key` empty, and the ingest pairs the two by session and content.
    """

    session: SessionRef
    kind: EventKind
    key: str
    at: float  # seconds since the epoch; 0 if unknown
    text: str = ""  # empty for tool calls
    call: ToolCall | None = None
    subagent: str = ""
    model: str = ""
    rejects: str = ""  # for a prompt typed while rejecting a call: that call's key
    polls: tuple[str, ...] = ()  # for a long command: the keys of the later calls that fetched the rest of its result
    folder: str = ""  # for a call: where it ran, if a log says so and that may not be the session's folder
    headless: bool = False  # for a prompt or request: it is the task of `claude -p` or its like


@dataclass(frozen=True, slots=True)
class Place:
    """Where work happened: all that is known about a folder, to decide which project it belongs to."""

    root: str  # the top of this worktree, or the folder itself outside a repository
    repository: str = ""  # the top of the main worktree; empty when the folder is not known to be in a repository
    remote: str = ""  # host/owner/name
    checkout: str = ""  # identifies the clone on this disk, through moves and renames
    branch: str = ""
    exists: bool = True
    superproject: str = ""  # the top of the repository of which this one is a submodule
    project: str = ""  # its project's id, where a person has named one that has no folder on this disk
