"""The commits that explain what a prompt is about. The last word comes first, and a revert is never left out."""

import math
from dataclasses import replace
from functools import cache

from hardwon.capture.git import Git
from hardwon.commits import messages
from hardwon.commits.queries import CommitQueries, CommitRow
from hardwon.commits.records import fate
from hardwon.recall.items import Findings
from hardwon.recall.relevance import Asker, Prompt, margin, worth_telling
from hardwon.recall.search import Filters, Search
from hardwon.runtime.sections import BriefEntry
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.text.prompts import topic_terms

_CONSIDERED, _FEW = 6, 30
_HOPELESS = -1.2  # not worth the time of embedding a sentence
_GIT_SECONDS = 1.0
# Bytes of the best commit and of a second: with the budget to themselves, ahead of a past turn, and behind one.
_ALONE, _AHEAD, _BEHIND = (700, 330), (380, 150), (200, 100)
_HEAD_START, _FURTHER_DOWN, _BARE, _CHORE = 0.15, 0.28, 0.55, 0.3
_BY_WORDS = 0.2  # a message is terse, so the words that it shares say more
_AMONG_FEW = 0.45  # of a few messages, none shares words with a prompt by chance
_NEARLY = -0.5


def entries(
    search: Search, prompt: Prompt, filters: Filters, asker: Asker, now: float, rival: float
) -> list[BriefEntry]:
    """At most one, so that a budget never parts a decision from the one that replaced it.

    `rival` is the margin of the past turn that they share the budget with, or negative if there is none.
    """
    if not asker.place.repository or len(prompt.topic - prompt.said) < 2:
        return []
    findings = search.find(prompt.text, replace(filters, kinds=("commit",)), _CONSIDERED, now, top_up=0)
    if not findings.found:
        return []
    margins, queries = _margins(search, prompt, findings), CommitQueries(search.store)
    git = Git(asker.place.root, _GIT_SECONDS)  # its time runs from here, so that a busy machine loses no commit

    @cache
    def is_news(hash: str, subject: str) -> bool:
        """One of another branch says nothing of this code, and a session knows what it has committed itself."""
        return git.contains(hash) and not queries.was_made_in(asker.session, subject)

    while chosen := [margins[number] for number in worth_telling([by for _, by in margins], prompt)]:
        best, leads = chosen[0][0], chosen[0][1] >= rival
        if best["id"] in asker.told:
            break
        covered = {*asker.told, best["id"], *(row["id"] for row in queries.reverts_of(best))}
        others = [row for row, by in margins if _may_amend(row, by, best)] + [row for row, _ in chosen[1:] if leads]
        rows = [best, *[row for row in others if row["id"] not in covered and row["hash"] != best["reverts"]][:1]]
        if old := [row for row in rows if not is_news(row["hash"], messages.subject(row["text"]))]:
            margins = [one for one in margins if one[0] not in old]
            continue
        sizes = _ALONE if rival < 0 else _AHEAD if leads else _BEHIND
        sized = sorted(zip(rows, sizes, strict=False), key=lambda one: -one[0]["at"])
        text = "\n".join(_line(search.store, row, prompt.topic, size) for row, size in sized)
        return [BriefEntry(tuple(row["id"] for row in rows), text)]
    return []


def _margins(search: Search, prompt: Prompt, findings: Findings) -> list[tuple[CommitRow, float]]:
    margins, topic = [], prompt.topic
    is_long_history = CommitQueries(search.store).count(findings.found[0].item.row["project"]) >= _FEW
    for number, found in enumerate(findings.found):
        if not (row := found.item.commit):
            continue
        text, cosine = row["text"], found.rank.cosine
        is_bare = "\n" not in text and is_long_history  # a bare subject says what, not why
        doubt = _FURTHER_DOWN * min(number, 3) + _BARE * is_bare - _HEAD_START
        doubt -= _BY_WORDS * math.isnan(cosine) + _AMONG_FEW * ("\n" in text and not is_long_history)
        doubt += _CHORE * (messages.is_chore(text, row["files"]) and not row["explains"])
        clear_by = margin(prompt, findings, found, text, cosine) - doubt
        if not math.isnan(cosine) and clear_by > _HOPELESS:
            # A message often lists several changes, and its vector is their blur, so its best sentence counts too.
            sentence = max(messages.sentences(text), key=lambda said: len(topic & topic_terms(said)))
            if (closer := search.closeness(prompt.text, sentence)) > cosine:
                clear_by = margin(prompt, findings, found, text, closer) - doubt
        margins.append((row, clear_by))
    return margins


def _may_amend(later: CommitRow, clear_by: float, earlier: CommitRow) -> bool:
    """It changed the same files, and is about the prompt or has much the same subject."""
    if later["at"] < earlier["at"] or set(lines(later["files"])).isdisjoint(lines(earlier["files"])):
        return False
    subjects = [topic_terms(messages.subject(row["text"]).rpartition("): ")[2]) for row in (later, earlier)]
    return clear_by >= 0 or (clear_by >= _NEARLY and len(subjects[0] & subjects[1]) >= 2)


def _line(store: Store, row: CommitRow, topic: frozenset[int], size: int) -> str:
    since = fate(store, row)
    words = messages.excerpt(row["text"], topic, size // 2 if since else size)
    return messages.line(row["id"], row["at"], words, f" (Since then, {since}.)" if since else "")
