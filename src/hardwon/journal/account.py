"""An account of a session, in labelled lines that quote it. The diary keeps them, and the brief tells them."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.journal.errors import Errors
from hardwon.memories import wording
from hardwon.memories.rows import MemoryRow
from hardwon.runtime.learning_run import keep_latest
from hardwon.shell.steps import steps
from hardwon.store.queries import lines
from hardwon.text.authorship import RESUMED, headline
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
_MAX_MESSAGES = 50  # among which a repeated one counts once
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
    events: Sequence[str]  # the ids of all whose words it holds

    @property
    def text(self) -> str:
        return f"{self.label}: {self.words}"


_Said = tuple[str, str]  # words, and their event


@dataclass
class Account:
    first_asked: _Said | None = None
    topics: list[_Said] = field(default_factory=list)  # the first and the last
    edits: dict[str, tuple[int, str]] = field(default_factory=dict)  # for each file: how many, and the last
    decisions: list[_Said] = field(default_factory=list)
    messages: dict[str, tuple[str, float]] = field(default_factory=dict)  # of commits, with their event and its time
    earlier_commits: int = 0
    published: dict[str, tuple[str, float]] = field(default_factory=dict)
    errors: Errors = field(default_factory=Errors)
    reply: _Said | None = None
    ends_with_reply: bool = False

    def add(self, session: SessionRow, event: EventRow) -> None:
        id, text = event["id"], event["text"]
        for file in lines(event["files"]) if event["action"] == "edit" and event["status"] == "ok" else ():
            if not file.startswith("/") or not session["root"]:
                self.edits[file] = self.edits.get(file, (0, ""))[0] + 1, id
        if event["subagent"]:
            return
        self.errors.add(event)
        self.ends_with_reply = event["kind"] == "reply" and bool(undecorated(text).strip())
        if self.ends_with_reply:
            self.reply = text, id
        elif event["kind"] in ("prompt", "request"):
            asked = wording.quoted(_subject(text.removeprefix(RESUMED)), 160), id
            self.first_asked = self.first_asked or asked
            if is_substantial(text):  # what was said before it was about something else
                self.topics, self.reply = [*self.topics[:1], asked], None
            self.decisions = [*self.decisions, *((words, id) for words in _decisions(event))][-_MAX_LINES:]
        elif event["action"] == "shell" and event["status"] == "ok":
            cores, when = [step.core for step in steps(text)], (id, event["at"])
            if commits(event):
                self.messages |= {"".join(groups): when for groups in _MESSAGE.findall(text)}
                self.earlier_commits += len(keep_latest(self.messages, _MAX_MESSAGES))
            self.published |= {words: when for pattern, words in _PUBLISHING if any(map(pattern.match, cores))}

    def lines(self) -> list[AccountLine]:
        """Nothing, where nothing was asked."""
        if not self.first_asked:
            return []
        asked = zip((ASKED, LAST_ASKED), self.topics or [self.first_asked], strict=False)
        return [
            *(AccountLine(label, words, [id]) for label, (words, id) in asked),
            *self._edited(),
            *(AccountLine(DECIDED, words, [id]) for words, id in self.decisions),
            *self._milestones(),
            *(AccountLine(ERROR, words, ids) for words, ids in self.errors.past()),
            *(AccountLine(OPEN, one["words"], [one["event"]]) for one in self.errors.open()),
            *self._ending(),
        ]

    def _edited(self) -> Iterator[AccountLine]:
        if files := sorted(self.edits, key=lambda file: -self.edits[file][0]):
            more = f" and {len(files) - _MAX_FILES} more" if len(files) > _MAX_FILES else ""
            named = files[:_MAX_FILES]
            words = ", ".join(one_line(file, 100) for file in named) + more
            yield AccountLine(EDITED, words, [self.edits[file][1] for file in named])

    def _milestones(self) -> Iterator[AccountLine]:
        latest, count = [*self.messages.items()][-_MAX_LINES:], self.earlier_commits + len(self.messages)
        done = [(f"committed {wording.quoted(message, 100)}", [id]) for message, (id, _) in latest]
        if count > _MAX_LINES:
            done[-1] = f"{done[-1][0]} (the last of {count} commits)", done[-1][1]
        # The last line is where the work has got to, so it also says what was published.
        if self.published:
            words, ids = done.pop() if done else ("", [])
            late = not latest or max(at for _, at in self.published.values()) >= latest[-1][1][1]
            sent = ", ".join(self.published)
            parts = [words, sent if late else f"before that, {sent}"]
            done.append(("; ".join(filter(None, parts)), [*ids, *(id for id, _ in self.published.values())]))
        return (AccountLine(MILESTONE, words, ids) for words, ids in done)

    def _ending(self) -> Iterator[AccountLine]:
        if self.reply:
            text, id = self.reply
            outcome = AccountLine(OUTCOME if self.ends_with_reply else CUT_SHORT, wording.quoted(text, 220), [id])
            loose = [said for said in _sentences(text) if _UNFINISHED.search(said) and said[:60] not in outcome.words]
            yield from (AccountLine(OPEN, wording.quoted(said, 160), [id]) for said in loose[:2])
            yield outcome


def of(session: SessionRow, events: Sequence[EventRow]) -> list[AccountLine]:
    account = Account()
    for event in events:
        account.add(session, event)
    return account.lines()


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


def _decisions(event: EventRow) -> Iterator[str]:
    if event["kind"] == "prompt" and len(event["text"]) < 1500:  # a longer one is mostly pasted
        for said in _sentences(event["text"]):
            if _CHOICE.match(said) and not said.endswith("?") and is_substantial(said):
                yield wording.quoted(said, 160)


def commits(event: EventRow) -> bool:
    return any(re.match(r"git (?:-C \S+ )?commit\b", step.core) for step in steps(event["text"]))


def _sentences(text: str) -> list[str]:
    return [said.strip(" -*") for said in _SENTENCE_END.split(undecorated(text[:6000]))]
