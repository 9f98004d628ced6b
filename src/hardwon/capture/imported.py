"""What an import brought in."""

from dataclasses import dataclass

from hardwon.core.findings import Skipped


@dataclass(frozen=True, slots=True)
class KnowledgeBase:
    path: str
    project: str | None  # its folder; None for all projects
    exists: bool
    files: int
    sections: int


@dataclass(frozen=True, slots=True)
class Merged:
    """What one export added or changed, besides sessions and events."""

    path: str
    person: str
    machine: str
    exported_at: str
    trusted: bool  # the user's own, or taken for it. Any other only adds
    memories: int
    tasks: int
    threads: int
    outputs: int
    feedback: int
    others: int  # new rows of the projects' other tables, such as checkpoints
    gates_switched: int
    gates_held: int  # left off, because the export is not trusted
    deleted: int
    spared_teammates: bool  # some of its deletions were of their work in a shared store, and were left out


@dataclass(frozen=True, slots=True)
class Moved:
    """Sessions that an import took from one project to another."""

    sessions: int
    source: str
    source_id: str
    target: str


@dataclass(frozen=True, slots=True)
class Imported:
    """What was new."""

    files: int
    sessions: int
    prompts: int
    tool_calls: int
    failed_tool_calls: int
    rejection_notes: int  # the part of `prompts` typed while rejecting a call
    hidden_failures: int  # the part of `failed_tool_calls` that the host took for successes
    skipped: tuple[Skipped, ...]
    notes: int = 0  # sections
    lessons: int = 0
    knowledge_bases: tuple[KnowledgeBase, ...] = ()  # the named paths that are now followed as notes
    exports: tuple[Merged, ...] = ()
    moved: tuple[Moved, ...] = ()  # sessions that were stored already, and that `project` has filed elsewhere
