"""What the user's prompts show with no model to read them: words typed again and again, and answered questions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from hardwon.capture.event_queries import EventQueries
from hardwon.claims.typed import sentences
from hardwon.core.times import local_day
from hardwon.setup.queries import MomentInProject
from hardwon.setup.records import Highlight
from hardwon.store import Store
from hardwon.text.excerpts import undecorated
from hardwon.text.plain import one_line, verbatim
from hardwon.text.prompts import CHORES, topic_terms

_HABIT = 4  # sessions, each with another task
_TOPIC = 3  # terms
_QUESTIONS_READ = 40
_MORE = 3  # times as long as its first paragraph. A longer reply opens with an introduction
_QUESTION = re.compile(r"[^\n/@]{20,160}[?？]")
_ANSWER = re.compile(r"[^\n]{60,300}[.。]")
# It leads up to the answer, or holds only on that day.
_NO_ANSWER = re.compile(r"(?i)\b(?:here|below|following|now|let me|I|yet|currently|branch|PR)\b")


def repeated(prompts: Sequence[MomentInProject], names: Mapping[str, str]) -> Iterator[Highlight]:
    """A sentence that rides along with different tasks is a standing wish. One that stands alone is a command."""
    tasks: dict[tuple[str, str], dict[str, MomentInProject]] = defaultdict(dict)
    for row in prompts:
        said = sentences(row["text"])
        for sentence in said[1:]:
            tasks[row["project"], sentence][said[0]] = row
    counts = {key: len({row["session"] for row in rows.values()}) for key, rows in tasks.items()}
    for (project, sentence), count in sorted(counts.items(), key=lambda one: -one[1]):
        if count >= _HABIT and len(topic_terms(sentence) - CHORES) >= _TOPIC:
            heading = f"You typed this in {count} sessions of {names[project]}. `hardwon remember` says it for you:"
            latest = next(iter(tasks[project, sentence].values()))
            yield Highlight("repeated", latest["id"], names[project], heading, verbatim(one_line(sentence)))


def answered(store: Store, prompts: Sequence[MomentInProject], names: Mapping[str, str]) -> Iterator[Highlight]:
    """Only a session's first prompt is sure to stand by itself, and only a reply's first paragraph."""
    first = {row["session"]: row for row in prompts}.values()
    for row in [row for row in first if _QUESTION.fullmatch(row["text"].strip())][:_QUESTIONS_READ]:
        events = EventQueries(store).between(row["session"], (row["at"], row["seq"]))
        later = (one for one in events if not one["subagent"])
        turn = list(takewhile(lambda one: one["kind"] in ("tool", "reply"), later))
        if not turn or turn[-1]["kind"] != "reply" or any(one["action"] == "edit" for one in turn):
            continue
        answer, _, rest = undecorated(turn[-1]["text"]).strip().partition("\n")
        is_whole = _ANSWER.fullmatch(answer) and not _NO_ANSWER.search(answer) and len(rest) <= _MORE * len(answer)
        if is_whole and len(topic_terms(row["text"]) & topic_terms(answer) - CHORES) >= 2:
            name = names[row["project"]]
            heading = f"Any agent can now find what you asked in {name} on {local_day(row['at'])}, and the answer:"
            text = f"{verbatim(one_line(row['text']))}\n{one_line(answer)}"
            yield Highlight("answer", row["id"], name, heading, text)
