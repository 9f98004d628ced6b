"""Finds the prompts that only other events give away: an agent scheduled or sent them, or a job repeats them.

Either side of the evidence may be stored first, so each arrival looks for the other.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache

from hardwon.capture import revising
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import BareEventRow, CallRow
from hardwon.capture.untyped_queries import MessageRow, SenderRow, UntypedQueries
from hardwon.store import Store

# How often one task has been run when it counts as a job's. A person may try twice, or say one thing in a few sessions.
HEADLESS_RUNS, UNMARKED_RUNS = 3, 5
# In their logs, a headless run looks like any other session.
UNMARKED_AGENTS = ("gemini", "pi", "goose", "qwen")

_AGENTS = r"claude|codex|gemini|opencode|cursor-agent|agent|pi|gptme|aider|copilot|qwen|cline|kimi|droid|goose|kilo|amp"
_STARTS_AGENT = re.compile(rf"(?<![\w.-])(?:{_AGENTS}|tmux)(?:-code|-cli|-ai|\.exe)?(?:@\S+)?(?:\s|$)")
_AGENT_TOOL = re.compile(rf"(?:mcp[_:]+)?(?:{_AGENTS})[_-]")
_SCHEDULER = re.compile(r"(?i)cron|schedul|wake_?up|automation")
_HOUR = 3600  # a log dates a call by its start and a hook by its end, so the prompt may lie on either side
_EARLIER_CALLS = 20  # in which the prompt may have been written to a file
_FEWEST_BYTES, _COMPARED, _TEMPLATE = 12, 200, 60


def disown_sent(store: Store, arrived: Sequence[BareEventRow]) -> list[str]:
    """Returns the prompts that a call has sent or scheduled, where one of the two has just `arrived`."""
    queries, fresh = UntypedQueries(store), {row["id"] for row in arrived}
    prompts = [row for row in arrived if row["kind"] == "prompt"]
    times = [row["at"] for row in (*prompts, *filter(_is_sender, arrived))]
    senders = [row for span in _spans(times) for row in queries.calls_between(*span)]
    senders += [row for id in {one["session"] for one in prompts} for row in queries.other_calls(id, _SCHEDULER.search)]
    found, messages = set(), cache(queries.messages)  # a long session may have scheduled many things
    for call in filter(_is_sender, {row["id"]: row for row in senders}.values()):
        if heard := [row for row in _reached(store, call, messages) if fresh & {row["id"], call["id"]}]:
            texts = {_words(text): not _is_scheduler(call) and _is_sentence(text) for text in _passed_on(store, call)}
            found |= {row["id"] for row in heard if _is_among(_words(row["text"]), texts)}
    return revising.disown(store, list(found))


def disown_jobs(store: Store, tasks: Iterable[str], runs: int, sessions: Collection[str], latest: int) -> list[str]:
    """Returns the prompts of each of these `tasks` that has been run `runs` times.

    A run is a session, among the `latest`, that holds no other message, or a message in one of `sessions`.
    Earlier runs get the last for their parent, so that a job takes one place in a brief.
    """
    if not (wanted := {mark for text in tasks for mark in _marks(text)}):
        return []
    queries, alike = UntypedQueries(store), dict[str, dict[str, MessageRow]]()
    for row in [*queries.openings(latest), *(row for session in sessions for row in queries.messages(session))]:
        for mark in _marks(row["text"]) & wanted:
            alike.setdefault(mark, {})[row["id"]] = row
    found = []
    for rows in (group.values() for group in alike.values() if len(group) >= runs):
        # A session that has a parent was counted before, which spares a query for each run of a long job.
        top = queries.top_level([row["session"] for row in rows])
        alone = [row for row in rows if row["session"] not in top or len(queries.messages(row["session"])) == 1]
        repeats = {row["id"] for row in rows if row["session"] in sessions} | {row["id"] for row in alone}
        if len(repeats) >= runs:
            found += revising.disown(store, list(repeats))
            *earlier, last = sorted(alone, key=lambda row: (row["at"], row["id"])) or list(rows)[:1]
            for row in (row for row in earlier if row["session"] in top):
                queries.set_parent(row["session"], last["native_id"])
    return found


def take_over(store: Store, sessions: Collection[str]) -> None:
    """A person has typed in these. One that began as a job's run is theirs from now on."""
    queries = UntypedQueries(store)
    for session in set(sessions) - queries.top_level(list(sessions)):
        if len(queries.messages(session)) > 1:
            queries.set_parent(session, "")


def _is_scheduler(row: CallRow) -> bool:
    return row["action"] == "other" and bool(_SCHEDULER.search(row["tool"]))


def _is_sender(row: CallRow) -> bool:
    if row["action"] == "shell":
        return bool(_STARTS_AGENT.search(row["text"]))
    return row["action"] == "other" and bool(_is_scheduler(row) or _AGENT_TOOL.match(row["tool"]))


def _spans(times: Iterable[float]) -> list[list[float]]:
    spans: list[list[float]] = []
    for at in sorted(times):
        if not spans or at - _HOUR > spans[-1][1]:
            spans.append([at - _HOUR, at])
        spans[-1][1] = at + _HOUR
    return spans


def _reached(store: Store, call: SenderRow, messages: Callable[[str], list[MessageRow]]) -> list[MessageRow]:
    """Never what was said before the call's turn: an agent may pass a person's words on, and they stay theirs."""
    began = [row["at"] for row in EventQueries(store).before(call, 1, ["prompt", "request"])]
    near = UntypedQueries(store).prompts_between(max([call["at"] - _HOUR, *began]), call["at"] + _HOUR)
    own = messages(call["session"]) if _is_scheduler(call) else []
    return [row for row in near if row["session"] != call["session"]] + [row for row in own if row["at"] > call["at"]]


def _passed_on(store: Store, call: SenderRow) -> Iterator[str]:
    events = EventQueries(store)
    if call["action"] != "shell":
        whole = events.call(call)
        yield from (value for value in (whole.input.values() if whole else ()) if isinstance(value, str))
        return
    from hardwon.shell.script import invocations  # slow to load, and few prompts need it

    runs = invocations(call["text"])
    if not (agents := [run for run in runs if _STARTS_AGENT.search(" ".join([run.program, *run.arguments[:2]]))]):
        return
    for text in (text for run in agents for text in (*run.arguments, run.stdin)):
        yield from (text, text.partition("$")[0])  # what the shell adds there is unknown
    earlier = events.before(call, _EARLIER_CALLS, ["tool"])
    for patch in events.patches([row["id"] for row in earlier if row["action"] == "edit"]).values():
        yield "\n".join(re.findall(r"(?m)^\+(?!\+\+ )(.*)", patch))
    lines = [row["text"] for row in earlier if row["action"] == "shell" and ">" in row["text"]]
    runs += [run for line in lines for run in invocations(line)]
    yield from (change.added for run in runs for change in run.changes)


def _is_sentence(text: str) -> bool:
    """A person's prompt may well begin or end with a path or a name that a command has too."""
    return len(re.findall(r"\s+\w|[^\0-\x7f]{3}", text[:_COMPARED])) >= 4


def _is_among(prompt: str, texts: Mapping[str, bool]) -> bool:
    """`texts` says of each whether a client may have put more before or after it, as it does with stdin."""
    parts = (text for text, is_part in texts.items() if is_part and len(text.encode()) >= _FEWEST_BYTES)
    return len(prompt.encode()) >= _FEWEST_BYTES and (
        prompt in texts or any(prompt.startswith(one[:_COMPARED]) or prompt.endswith(one[-_COMPARED:]) for one in parts)
    )


def _marks(task: str) -> set[str]:
    """A job fills in a template: its runs begin alike or end alike, but for numbers and ids."""
    words = _words(re.sub(r"[a-f-]*\d[\da-f-]*", "", task.lower()))
    return {words[:_TEMPLATE], words[-_TEMPLATE:]} if len(words.encode()) >= _FEWEST_BYTES else set()


def _words(text: str) -> str:
    """Without the spacing, quotes and escapes that change on the way."""
    return re.sub(r"\\[nt]|\W", "", text)
