"""What the rest of Hardwon needs from an agent's package."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol, runtime_checkable

from hardwon.core.model import Event, Json, SessionRef, ToolCall

if TYPE_CHECKING:
    from hardwon.agents.logfile import LogFile

Moment = Literal[
    "session_start", "subagent_start", "prompt", "before_tool", "after_tool", "aging", "turn_end", "session_end"
]


class LogFormat(Protocol):
    def locations(self, environ: Mapping[str, str]) -> list[Path]:
        """The log files that the agent keeps on this machine."""

    def recognises(self, log: "LogFile") -> bool:
        """Judge by content, cheaply: this is asked of every file in a folder."""

    def read(self, log: "LogFile") -> Iterator[Event | SessionRef]:
        """Yield events, and a bare session to report a title or a session in which nothing happened.

        An event may be yielded again when more is known about it. Text is yielded raw: the ingest redacts it.
        """


@runtime_checkable
class SpreadFormat(Protocol):
    """A log format in which one session spans several files."""

    def companions(self, path: Path) -> list[Path]:
        """The files that belong to the log at `path`: a change to one is a change to the log, and none is a log itself.

        This is asked of every file before any is opened, so the path alone must rule out other formats' files.
        """


@dataclass(frozen=True, slots=True)
class HookCall:
    """One hook payload, understood."""

    moment: Moment
    name: str  # the host's name for the event
    session: SessionRef
    events: tuple[Event, ...] = ()  # what to store; at the moment "prompt", a typed prompt gets ambient recall
    # At "before_tool": the call that is about to run. A host that takes no context then names it again at
    # "after_tool", so that the notes on its files come with its result.
    pending: ToolCall | None = None
    subagent: str = ""
    fresh_context: bool = False  # the model has lost what we told it: it gets the brief, even at "prompt"
    log: str = ""  # the session's log, read at the end of a turn for all that hooks do not report
    pending_key: str = ""  # the host's id for `pending`, where it gives the same to an MCP server
    takes_context: bool = True  # False where the host would drop our text. A brief then waits for the next prompt
    compaction: str = ""  # names the latest one, for a host that does not announce them: a new name is a fresh context
    identity: str = ""  # for a host that reports one event to two of our hooks: the same for both, and one of them acts
    saved_output: str = ""  # at "after_tool": the host's file with the whole of an output that it cut short
    shown: int = 0  # the bytes of that output that the model would see, where they are not all that the hook got
    replaceable: bool = True  # False for a result that even a host with `REPLACES_OUTPUT` would keep, or not show
    original: Json | None = None  # the call's input before it, its result after it: a host wants the same shape back
    compacted: bool = False  # the host announces that it has compacted its context
    ages: bool = False  # the host will later swap this result for `Advice.reference`
    aged: tuple[tuple[str, int], ...] = ()  # at "aging": each reference just swapped in, and the bytes that it replaced
    cwd: str = ""  # where `pending` runs, if the host says
    asks: bool = False  # the host can put `Advice.ask` to the user now
    repeats: bool = False  # it may report this pending call to several of our hooks, each of which acts
    takes_notice: bool = True  # False where the user would not see `Advice.notice`
    follow_up: str = ""  # at "turn_end": the message that began the turn, if it now turns out that a hook sent it
    finishes: bool = False  # at "turn_end": the agent has stopped of its own accord, and `Advice.send_back` resumes it
    is_sent_back: bool = False  # it is working because a hook sent it back
    handoff: str = ""  # at "prompt": the text of the one that the prompt names


@dataclass(frozen=True, slots=True)
class Advice:
    """Our answer. It can add text or refuse a call; it has no way to grant a permission."""

    context: str = ""  # for the model
    notice: str = ""  # one line for the user
    deny: str = ""  # the reason to refuse the pending call
    ask: str = ""  # the reason to have the user approve it, where the host `asks`
    output: str | None = None  # at "after_tool": what the model sees in place of the result, if `REPLACES_OUTPUT`
    reference: str = ""  # at "after_tool": what it sees once the result is old, if the host `ages` it
    command: str = ""  # at "before_tool": the command to run in place of the pending one, subject to the same approval
    send_back: str = ""  # why the agent must go on, where it `finishes`


class Hooks(Protocol):
    CONTEXT_LIMIT: int  # UTF-8 bytes that the host passes on whole
    REPLACES_OUTPUT: bool  # whether `render` honours `Advice.output`

    def parse(self, payload: Json, environ: Mapping[str, str], now: float) -> HookCall | None:
        """None for an event that is of no interest."""

    def render(self, call: HookCall, advice: Advice) -> str:
        """The hook's whole stdout. It is called for empty advice too."""
