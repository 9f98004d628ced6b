"""A command that outlasts its call returns early, and the model polls for the rest. All of that is one run."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from hardwon.agents.fields import string
from hardwon.core.model import Event, ToolCall

POLLING_TOOLS = ("write_stdin", "wait")


def process_of(call: ToolCall) -> str:
    """What a poll waits for, or nothing for any other call. Commands and scripts are numbered apart."""
    if call.tool not in POLLING_TOOLS or (id := call.input.get("session_id", call.input.get("cell_id"))) is None:
        return ""
    return f"{call.tool == 'wait'}:{id}"


def only_waits(call: ToolCall) -> bool:
    """A poll can also type into the process, which is something that the agent did."""
    return bool(process_of(call)) and not string(call.input.get("chars"))


@dataclass(slots=True)
class _Run:
    event: Event
    outputs: list[str] = field(default_factory=list)
    polls: list[str] = field(default_factory=list)

    def report(self, verdict: ToolCall | None = None) -> Event:
        assert self.event.call
        call = replace(self.event.call, output="".join([self.event.call.output, *self.outputs]))
        if verdict:
            call = replace(call, status=verdict.status, exit_code=verdict.exit_code)
        return replace(self.event, call=call, polls=tuple(self.polls))


class Processes:
    def __init__(self) -> None:
        self.running: dict[str, _Run] = {}

    def start(self, id: str, event: Event) -> Iterator[Event]:
        assert event.call
        process = f"{event.call.tool == 'exec'}:{id}"
        if (earlier := self.running.get(process)) and earlier.polls:  # a resumed session counts from the start
            yield earlier.report()
        self.running[process] = _Run(event)

    def poll(self, event: Event, *, still_running: bool, has_item: bool) -> Iterator[Event]:
        """With `has_item`, the log reports the whole command when it ends, and its polls add nothing."""
        assert event.call
        call, process = event.call, process_of(event.call)
        run = self.running.get(process)
        # A poll that is refused, or cannot reach the process, says nothing about the command.
        is_lost = not still_running and call.exit_code is None and call.tool == "write_stdin"
        if not (only_waits(call) and (run or has_item)):
            yield replace(event, call=replace(call, status="ok", exit_code=None)) if run and not is_lost else event
        elif run and not has_item:
            run.polls.append(event.key)
            run.outputs.append("" if is_lost else call.output)
        if run and not still_running and not is_lost:
            del self.running[process]
            has_verdict = call.exit_code is not None or call.status == "failed" or not _is_shell(run)
            yield from () if has_item else [run.report(call if has_verdict else None)]

    def unfinished(self) -> Iterator[Event]:
        return (run.report() for run in self.running.values() if run.polls)


def _is_shell(run: _Run) -> bool:
    """A script that ends well may still have run a command that failed."""
    return bool(run.event.call and run.event.call.action == "shell")
