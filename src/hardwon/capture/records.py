"""Projects, sessions and events, as people and programs are shown them."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class MergedProject:
    """A project as it was before it became part of another. `split_project` takes its id."""

    id: str
    name: str
    root: str
    reason: str


@dataclass(frozen=True, slots=True)
class KnownProject:
    """It serves as the `project` of any method, even where its folder is gone or now holds another project."""

    id: str
    name: str
    root: str
    sessions: int
    last_at: str | None
    remote: str | None = None
    merged: tuple[MergedProject, ...] = ()

    def __fspath__(self) -> str:
        return self.root


@dataclass(frozen=True, slots=True)
class StoredEvent:
    id: str
    kind: str
    text: str  # for a tool call: its command, or what it was about
    session: str
    agent: str
    at: str
    subagent: str | None = None
    model: str | None = None
    tool: str | None = None
    action: str | None = None
    status: str | None = None
    exit_code: int | None = None
    error: str | None = None  # the line that best says why it failed
    files: tuple[str, ...] = ()
    # Filled only when this one event is asked for:
    input: dict[str, object] = field(default_factory=dict)
    patch: str | None = None
    output: str | None = None
    cut: bool = False  # the host cut the output before it was stored
    expired: bool = False  # retention has removed the output


@dataclass(frozen=True, slots=True)
class Session:
    session: str
    agent: str
    project: str
    title: str  # the agent's own title, or else the opening request
    folder: str
    branch: str
    started_at: str
    last_at: str
    running: bool
    parent: str | None
    prompts: int
    tool_calls: int
    person: str = ""
    machine: str = ""
    is_teammates: bool = False


@dataclass(frozen=True, slots=True)
class Transcript:
    id: str
    session: Session
    page: int
    pages: int
    events: tuple[StoredEvent, ...]
