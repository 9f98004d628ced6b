"""An account of a session, in labelled lines that quote it. The diary keeps them, and the brief tells them."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.memories import wording
from hardwon.memories.rows import MemoryRow
from hardwon.shell.chores import chore
from hardwon.shell.steps import steps
from hardwon.store.queries import lines
from hardwon.text import failures
from hardwon.text.authorship import headline
from hardwon.text.excerpts import undecorated
from hardwon.text.plain import one_line
from hardwon.text.prompts import is_substantial

ASKED = "Asked"
LAST_ASKED = "Last asked"
EDITED = "Edited"
DECIDED = "Decided"
MILESTONE = "Milestone"
ERROR = "Error"
OPEN = "Left open"
OUTCOME = "Outcome"
CUT_SHORT = "Stopped mid-turn; last said"
_MAX_FILES = 5
_MAX_LINES = 4  # with one label
_MESSAGE = re.compile(
    r"""\bgit (?:-C \S+ )?commit\b[^\n]{0,300}?(?: -[aqsvn]*m|--message|-F ?-)[ =]*(?:"?\$\(cat )?"""
    r"""(?:<<-?\s*['"]?\w+['"]?[^\n]{0,300}+\n\s*([^\n]+)|"((?:[^"\\\n]|\\.)+)|'([^'\n]+))"""
)
_PUBLISHING = (
    (re.compile(r"git (?:-C \S+ )?push\b(?!.* (?:--dry-run|--delete))"), "pushed"),
    (re.compile(r"(?:gh pr|glab mr) create\b(?!.* --help)"), "opened a pull request"),
    (re.compile(r"(?:gh pr|glab mr) merge\b"), "merged a pull request"),
    (re.compile(r"gh release create\b|(?:npm|pnpm|cargo|uv) publish\b(?!.* --dry-run)"), "published a release"),
)
_TITLE = re.compile(r"(?:[^\n]{0,60}plan:)?\s*# (?:Plan: )?([^\n]+)\n")
_FAILED_TEST = re.compile(r"FAIL|\(fail\)|[Aa]ssert")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_CHOICE = re.compile(
    r"(?i)(?:(?:ok(?:ay)?|yes|yeah|no|then|so|actually)[,.]? +)*(?:"
    r"(?:let['’]?s|we(?:['’]ll| will)) (?:just )?(?:go (?:with|for)|use|keep|stick|switch|drop|stay|not|skip|leave"
    r"|rename|default)\b|we (?:should(?:n['’]t| not)|do(?:n['’]t| not) (?:need|want))\b"
    r"|I(?:['’]d| would) (?:keep|go|drop|not)\b"
    r"|go with\b|(?:I|we)(?:['’]ve| have)? (?:decided|chose|prefer)\b|(?:use|keep) .{3,80} (?:instead|rather than))"
)
_UNFINISHED = re.compile(
    r"(?i)\b(?:still (?:needs?|fails?|failing|to do|open|missing)|not yet (?:been )?\w+ed"
    r"|(?:remaining|left) (?:work|to do)"
    r"|I (?:did not|didn['’]t|have not|haven['’]t|could not|couldn['’]t) (?:yet )?"
    r"(?:run|test|verify|commit|push|finish)"
    r"|next step is|(?<![\"'`])TODO: )"
)


class AccountLine(NamedTuple):
    label: str
    words: str
    events: Sequence[EventRow]  # all whose words it holds

    @property
    def text(self) -> str:
        return f"{self.label}: {self.words}"


def of(session: SessionRow, events: Sequence[EventRow]) -> list[AccountLine]:
    """Nothing, where nothing was asked."""
    own = [event for event in events if not event["subagent"]]
    asked = [event for event in own if event["kind"] in ("prompt", "request")]
    if not asked:
        return []
    topics = [event for event in asked if is_substantial(event["text"])] or asked[:1]
    account = [
        AccountLine(label, wording.quoted(_subject(event["text"]), 160), [event])
        for label, event in zip((ASKED, LAST_ASKED), [topics[0], *topics[1:][-1:]], strict=False)
    ]
    commands = [event for event in own if event["action"] == "shell"]
    account += [*_edited(session, events), *list(_decisions(asked))[-_MAX_LINES:], *_milestones(commands)]
    account += errors(own)
    if replies := [event for event in own if event["kind"] == "reply" and undecorated(event["text"]).strip()]:
        last = replies[-1]
        outcome = AccountLine(OUTCOME if own[-1] is last else CUT_SHORT, wording.quoted(last["text"], 220), [last])
        loose = [said for said in _sentences(last) if _UNFINISHED.search(said) and said[:60] not in outcome.words]
        account += [*(AccountLine(OPEN, wording.quoted(said, 160), [last]) for said in loose[:2]), outcome]
    return account


def as_parts(account: Sequence[AccountLine]) -> tuple[str, ...]:
    return tuple(part for line in account for part in (line.label, line.words))


def stored(entry: MemoryRow) -> list[AccountLine]:
    """The lines of a diary entry, without their events."""
    parts = json.loads(entry["parts"])
    return [AccountLine(label, words, ()) for label, words in zip(parts[::2], parts[1::2], strict=False)]


def _subject(request: str) -> str:
    """A plan's title says what it is for."""
    title = _TITLE.match(request := headline(request))
    return title[1] if title and len(title[1].split()) > 2 else request


def _edited(session: SessionRow, events: Sequence[EventRow]) -> Iterator[AccountLine]:
    edits = [
        (file, event)
        for event in events
        if event["action"] == "edit" and event["status"] == "ok"
        for file in lines(event["files"])
        if not file.startswith("/") or not session["root"]
    ]
    if files := [file for file, _ in Counter(file for file, _ in edits).most_common()]:
        more = f" and {len(files) - _MAX_FILES} more" if len(files) > _MAX_FILES else ""
        named, last = files[:_MAX_FILES], dict(edits)
        yield AccountLine(
            EDITED, ", ".join(one_line(file, 100) for file in named) + more, [last[file] for file in named]
        )


def _decisions(asked: Sequence[EventRow]) -> Iterator[AccountLine]:
    for event in asked:
        if event["kind"] == "prompt" and len(event["text"]) < 1500:  # a longer one is mostly pasted
            for said in _sentences(event):
                if _CHOICE.match(said) and not said.endswith("?") and is_substantial(said):
                    yield AccountLine(DECIDED, wording.quoted(said, 160), [event])


def _milestones(commands: Sequence[EventRow]) -> Iterator[AccountLine]:
    subjects: dict[str, EventRow] = {}
    published: dict[str, EventRow] = {}
    for event in commands:
        if event["status"] == "ok":
            cores = [step.core for step in steps(event["text"])]
            if commits(event):
                subjects |= {"".join(groups): event for groups in _MESSAGE.findall(event["text"])}
            published |= {words: event for pattern, words in _PUBLISHING if any(map(pattern.match, cores))}
    done = [(f"committed {wording.quoted(message, 100)}", [event]) for message, event in subjects.items()]
    if len(done) > _MAX_LINES:
        done = [*done[-_MAX_LINES:-1], (f"{done[-1][0]} (the last of {len(done)} commits)", done[-1][1])]
    # The last line is where the work has got to, so it also says what was published.
    if published:
        words, events = done.pop() if done else ("", [])
        late = not events or max(event["at"] for event in published.values()) >= events[0]["at"]
        sent = ", ".join(published)
        parts = [words, sent if late else f"before that, {sent}"]
        done.append(("; ".join(filter(None, parts)), [*events, *published.values()]))
    return (AccountLine(MILESTONE, words, events) for words, events in done)


def errors(own: Sequence[EventRow]) -> list[AccountLine]:
    """Each kind of command that failed: how that ended, or that it did not."""
    commands = [event for event in own if event["action"] == "shell"]
    failing: dict[str, EventRow] = {}
    ended: dict[str, AccountLine] = {}
    for event in commands:
        kinds = _kinds(event)
        if event["status"] == "ok":
            for kind in kinds:
                # A lint task and its fixing twin report the same faults.
                twin = {"lint": "format", "format": "lint"}.get(kind, "") if "lint" in kinds[kind] else ""
                if failure := failing.pop(kind, None) or failing.pop(twin, None):
                    words = f"{_failure(failure)}; later `{one_line(kinds[kind], 60)}` worked"
                    ended[failure["id"]] = AccountLine(ERROR, words, [failure, event])
        elif event["status"] == "failed" and kinds and failures.was_run(event["error"]):
            failing[failed_kind(event)] = event
    # Only a check can be said to be still failing. For the rest, moving on was the ending.
    last = [event for event in own if event["action"] == "shell" or event["kind"] in ("prompt", "request")][-1:]
    left = [event for kind, event in failing.items() if kind in ("build", "test", "lint", "typecheck") or event in last]
    dropped = [
        AccountLine(ERROR, f"{_failure(event)}; not seen to work later", [event])
        for event in failing.values()
        if event not in left
    ]
    return [
        *[*dropped, *ended.values()][-_MAX_LINES:],
        *(AccountLine(OPEN, _failure(event), [event]) for event in left[-2:]),
    ]


def failed_kind(event: EventRow) -> str:
    kinds = _kinds(event)
    return "test" if "test" in kinds and _FAILED_TEST.search(event["error"]) else [*kinds][-1]


def commits(event: EventRow) -> bool:
    return any(re.match(r"git (?:-C \S+ )?commit\b", step.core) for step in steps(event["text"]))


def _kinds(event: EventRow) -> dict[str, str]:
    """What a command line is for, and the step that does it."""
    kinds = {}
    for step in steps(event["text"]):
        if known := chore(step):
            kinds[known.purpose] = known.command + ("" if known.whole else " …")
        elif not (step.only_looks or step.piped or step.rewrites):
            kinds[" ".join(re.sub(r" -C \S+", "", step.core).split()[:2])] = step.short
    return kinds


def _failure(event: EventRow) -> str:
    command = " && ".join([*_kinds(event).values()][-3:])
    cause = f" with {wording.quoted(event['error'], 120)}" if event["error"] else ""
    return f"`{one_line(command, 80)}` failed{cause}"


def _sentences(event: EventRow) -> list[str]:
    return [said.strip(" -*") for said in _SENTENCE_END.split(undecorated(event["text"][:6000]))]
