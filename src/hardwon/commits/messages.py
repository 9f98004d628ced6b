"""Reads a commit's message, and puts it to an agent."""

import re
from collections.abc import Collection

from hardwon.core.model import digest
from hardwon.core.times import local_day
from hardwon.text.plain import one_line, verbatim
from hardwon.text.terms import term_set

_HASH_DIGITS = 12
_LONGEST_SENTENCE = 400
_FRAGMENT = 25  # characters: "Two changes:"
_TRAILER = re.compile(
    r"(?im)^(?:[a-z]+(?:-[a-z]+)*-(?:by|id|checkpoint|session|on|with): .*|\W*Generated with .*|-{3,}"
    r"|\(cherry picked from commit \w+\)|This reverts commit \w+(?:, reversing\s+changes made to \w+)?\.?)$"
)
_CHORE = re.compile(
    r"(?i)(?:docs?|chore|style|tests?|ci|build|release|bump|wip|typo)\b|.*\b(?:lint|gofmt|changelog|typos?|readme)\b"
)
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{40,64})\b")
_SENTENCE_END = re.compile(r"\n\s*\n\s*(?:[-*] )?|\n\s*(?:[-*]|\d+\.) |(?<=[a-z)`\"']{2}[.!?])\s+(?=[A-Z`])|(?<=。)")
_REASON = re.compile(
    r"(?i)\b(?:because|since (?:the|it|we|they)|otherwise|so \w+ \w+|to (?:avoid|prevent)|instead of|rather than"
    r"|on purpose|deliberate|intentional|must|can(?:not|'t)|would(?:n't)? |caus(?:e[ds]|ing)|broke|workaround"
    r"|trade-?off|(?:do not|don't|never) |weil|porque|parce qu|потому что)"
    r"|ため|ので|なぜなら|因[为為]|避免|否[则則]|導致|导致|때문"
)


def id_of(hash: str, project: str) -> str:
    return f"r{hash[:_HASH_DIGITS]}{digest(project, size=2)}"


def lasting_id(id: str) -> str:
    """The same in every project, since projects merge and split."""
    return id[: 1 + _HASH_DIGITS]


def essence(message: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", _TRAILER.sub("", message)).strip()


def reverted_by(message: str) -> str:
    return found[1] if (found := _REVERTS.search(message)) else ""


def subject(text: str) -> str:
    return text.partition("\n")[0]


def gives_reason(text: str) -> bool:
    return bool(_REASON.search(text))


def is_chore(text: str, files: str) -> bool:
    """Such a commit shares words with the next chore, and settles no behaviour."""
    return bool(_CHORE.match(text)) or (bool(files) and all(file.endswith(".md") for file in files.split("\n")))


def sentences(text: str) -> list[str]:
    """Each item of a list is one."""
    return [said for said in (one_line(part, _LONGEST_SENTENCE) for part in _SENTENCE_END.split(text)) if said]


def excerpt(text: str, about: Collection[int], limit: int) -> str:
    """The subject, and the sentences that say most of `about`, or why, in their order."""
    head, _, body = text.partition("\n")
    # A squashed commit repeats its subject.
    told = [one_line(said, limit) for said in sentences("\n" + body) if not head.startswith(said.rstrip("."))]
    wanted = frozenset(about)
    worth = [len(wanted & term_set(said)) + 1.5 * gives_reason(said) for said in told]
    # A reason often stands beside the sentence that names the thing.
    worth = [own + max(worth[max(n - 1, 0) : n + 2]) / 3 for n, own in enumerate(worth)]
    chosen, room = set[int](), limit
    is_whole = len("".join(told).encode()) <= limit
    for number in sorted(range(len(told)), key=lambda number: -worth[number]):
        if chosen and not is_whole and (not worth[number] or len(told[number]) < _FRAGMENT):
            continue
        if (size := len(told[number].encode())) <= room or not chosen:
            chosen.add(number)
            room -= size + 1
    parts = [("" if not n or n - 1 in chosen else "… ") + told[n] for n in sorted(chosen)]
    parts = [part if part[-1] in ".!?:;。…" else part + "." for part in [one_line(head, 140), *parts] if part]
    return " ".join(parts).replace("**", "")


def line(id: str, at: float, words: str, more: str = "") -> str:
    return f"- {local_day(at)}, commit {id[1:8]}: {verbatim(words)}{more} [{id}]"
