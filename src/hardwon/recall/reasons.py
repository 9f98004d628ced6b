"""The commits that explain what a prompt is about. The last word comes first, and a revert is never left out."""

import math
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import islice

from hardwon.capture.git import Git
from hardwon.commits import messages
from hardwon.commits.queries import CommitQueries, CommitRow
from hardwon.commits.records import fate
from hardwon.core.model import Place
from hardwon.index.ranking import Ranked
from hardwon.recall.episodes import Relevant
from hardwon.recall.relevance import Prompt
from hardwon.recall.search import Filters, Search
from hardwon.runtime.sections import BriefEntry
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.text.prompts import subject_of, topic_terms
from hardwon.text.terms import UNSPACED

_CONSIDERED, _FEW = 8, 30
_HOPELESS = 0.5  # not worth the time of embedding a sentence
_AS_GOOD = 0.12  # the most by which a second commit may trail the best
_SURPRISE = re.compile(r"(?i)\b(?:although|though|but|errors?|crash\w*|used to|disappear\w*|rejects|hangs|aborts)\b")
_GIT_SECONDS = 0.5
_EXCERPTS = 480, 240  # bytes: of the best commit, and of a second
_DOUBT, _FURTHER_DOWN = 0.15, 0.05  # what each doubt costs, and each of the first two places in the ranking


def entries(
    search: Search, prompt: str, filters: Filters, place: Place, session: str, told: Collection[str], now: float
) -> list[BriefEntry]:
    """At most one, so that a budget never parts a decision from the one that replaced it."""
    prompt, queries = subject_of(prompt), CommitQueries(search.store)
    if not place.repository or len(topic := topic_terms(prompt)) < 2:
        return []
    found = search.find(prompt, replace(filters, kinds=("commit",)), _CONSIDERED, now, top_up=0)[0]
    margins = _margins(search, Prompt(prompt, topic, {}), [(item.commit, rank) for item, rank in found if item.commit])
    clear = [row for row, margin in margins if margin >= 0]
    git = Git(place.root, _GIT_SECONDS)

    def is_news(row: CommitRow) -> bool:
        """One of another branch says nothing of this code, and a session knows what it has committed itself."""
        return git.contains(row["hash"]) and not queries.was_made_in(session, messages.subject(row["text"]))

    if not (best := next(filter(is_news, clear), None)) or best["id"] in told:
        return []
    covered = {*told, best["id"], *(row["id"] for row in queries.reverts_of(best))}
    amending = [row for row, margin in margins if _may_amend(row, margin, best)]
    close = [row for row, margin in margins if margin >= max(0, margins[0][1] - _AS_GOOD)]
    others = [row for row in [*amending, *close] if row["id"] not in covered and row["hash"] != best["reverts"]]
    rows = [best, *islice(filter(is_news, others), 1)]
    newest_first = sorted(zip(rows, _EXCERPTS, strict=False), key=lambda one: -one[0]["at"])
    text = "\n".join(_line(search.store, row, topic, size) for row, size in newest_first)
    return [BriefEntry(tuple(row["id"] for row in rows), text)]


def among(found: list[Relevant], commits: list[BriefEntry]) -> list[Relevant]:
    """After what is remembered, and before conversations: a commit holds what they came to."""
    kept = [one for one in found if one.entry.ids[0][0] == "m"]
    return [*kept, *(Relevant(entry, ("text",)) for entry in commits), *(one for one in found if one not in kept)]


def _margins(search: Search, prompt: Prompt, ranked: list[tuple[CommitRow, Ranked]]) -> list[tuple[CommitRow, float]]:
    """By how much each commit clearly bears on the prompt, the best first."""
    margins, topic = [], prompt.topic
    is_report = prompt.complains or (not prompt.is_pasted and bool(_SURPRISE.search(prompt.text)))
    count = CommitQueries(search.store).count(ranked[0][0]["project"]) if ranked else 0
    for number, (row, rank) in enumerate(ranked):
        shared, is_chore = len(topic & topic_terms(row["text"])), messages.is_chore(row["text"], row["files"])
        if shared < 2 or (is_chore and not row["explains"]):
            continue
        if "\n" not in row["text"] and not row["explains"] and count >= _FEW:  # a bare subject says what, not why
            continue
        # What looks like a fault was often decided on, so a complaint needs less.
        if math.isnan(rank.cosine):
            # The more commits there are, the more share a few words with any prompt. Among a few, rarity says nothing.
            coverage = max(rank.coverage, shared / len(topic) if count < _FEW else 0)
            margin = coverage - 0.16 - (0.12 if is_report else 0.3) * min(1, count / 200)
            margin -= _DOUBT * bool(re.search(f"[{UNSPACED}]", prompt.text))  # one of its words is several pairs
        else:
            # A message often lists several changes, and its vector is their blur, so its best sentence counts too.
            sentence = max(messages.sentences(row["text"]), key=lambda said: len(topic & topic_terms(said)))
            words = 0.5 * rank.coverage + 0.4 * len(topic & topic_terms(sentence)) / len(topic)
            is_hopeless = rank.cosine + words < _HOPELESS
            cosine = rank.cosine if is_hopeless else max(rank.cosine, search.closeness(prompt.text, sentence))
            margin = cosine + words - (0.66 if is_report else 0.8)
        doubts = is_chore + (shared < 3) + messages.is_mixed(row["text"], row["files"]) / 2
        margins.append((row, margin - _DOUBT * doubts - _FURTHER_DOWN * min(number, 2)))
    return sorted(margins, key=lambda one: -one[1])


def _may_amend(later: CommitRow, margin: float, earlier: CommitRow) -> bool:
    """It changed the same files, and is about the prompt or has much the same subject."""
    if later["at"] < earlier["at"] or set(lines(later["files"])).isdisjoint(lines(earlier["files"])):
        return False
    subjects = [topic_terms(messages.subject(row["text"]).rpartition("): ")[2]) for row in (later, earlier)]
    return margin >= 0 or (margin >= -_DOUBT and len(subjects[0] & subjects[1]) >= 2)


def _line(store: Store, row: CommitRow, topic: frozenset[int], size: int) -> str:
    since = fate(store, row)
    words = messages.excerpt(row["text"], topic, size // 2 if since else size)
    return messages.line(row["id"], row["at"], words, f" (Since then, {since}.)" if since else "")
