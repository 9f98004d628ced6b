"""Replays triggers over a project's history, to find those that fire on everything or nothing, and better ones."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.lessons import replay
from hardwon.lessons.records import TriggerAudit, TriggerCheck
from hardwon.lessons.replay import Scene
from hardwon.memories.records import Triggers
from hardwon.memories.trigger_queries import LessonRow, TriggerQueries
from hardwon.memories.triggers import FIELDS, Matcher
from hardwon.store import Store
from hardwon.text.prompts import topic_terms
from hardwon.text.terms import term_set

_SESSIONS = 200  # the latest
_LEAST_SESSIONS = 5
_LEAST_MATCHES = 10  # before a share means anything
_BROAD = 0.15  # of the prompts, or of the calls
_SHARP = 0.03  # what a proposed keyword may match
_PROPOSED = 3
_WORD = re.compile(r"-{0,2}\w(?:[\w./-]*\w)?")
_CLAUSE_END = re.compile(r"[.,;:!?](?:\s|$)|[\n`()\"]")
_CODE_LIKE = re.compile(r"[_./-]|[a-z][A-Z]")


class _History:
    def __init__(self, scenes: Sequence[Scene]) -> None:
        self.scenes = scenes
        self._prompts = {number for number, scene in enumerate(scenes) if scene.event["kind"] == "prompt"}

    def hits(self, triggers: Mapping[str, Triggers]) -> dict[str, set[int]]:
        matcher, found = Matcher(triggers), defaultdict[str, set[int]](set)
        for number, scene in enumerate(self.scenes if triggers else ()):
            for key in scene.matches(matcher):
                found[key].add(number)
        return found

    def exceeds(self, hits: set[int], share: float) -> bool:
        prompts = len(hits & self._prompts)
        sides = ((prompts, len(self._prompts)), (len(hits) - prompts, len(self.scenes) - len(self._prompts)))
        return any(part >= _LEAST_MATCHES and part > share * whole for part, whole in sides)

    def sessions(self, hits: Collection[int]) -> int:
        return len({self.scenes[number].event["session"] for number in hits})


def audit(store: Store, project: str) -> TriggerAudit:
    rows = [row for row in TriggerQueries(store).listed(project) if row["triggers"]]
    sessions = SessionQueries(store).recent(project, _SESSIONS) if rows else []
    events = (event for session in sessions for event in EventQueries(store).of_session(session["id"]))
    history = _History([scene for event in events if (scene := replay.scene(store, event))])
    hits = history.hits({row["id"]: row["triggers"] for row in rows})
    verdicts = {row["id"]: _verdict(history, hits[row["id"]], len(sessions)) for row in rows}
    proposals = _proposals(history, [row for row in rows if verdicts[row["id"]] in ("broad", "silent")])
    tried = history.hits(proposals)
    checks = []
    for row in rows:
        id = row["id"]
        better = proposals.get(id) if _verdict(history, tried[id], len(sessions)) == "fine" else None
        reach = len(hits[id]), history.sessions(hits[id])
        tries = len(tried[id]) if better else 0
        checks.append(TriggerCheck(id, row["text"], row["triggers"], verdicts[id], *reach, better, tries))
    return TriggerAudit(len(sessions), len(history.scenes), tuple(checks))


def _verdict(history: _History, hits: set[int], sessions: int) -> str:
    if sessions < _LEAST_SESSIONS:
        return "too little data"
    return "silent" if not hits else "broad" if history.exceeds(hits, _BROAD) else "fine"


def _proposals(history: _History, rows: Sequence[LessonRow]) -> dict[str, Triggers]:
    """What is too broad goes. If what is left matches nothing, the lesson's own phrases that do occur are added."""
    phrases = {row["id"]: _phrases(row) for row in rows}
    singles = {(name, value) for row in rows for name in FIELDS for value in getattr(row["triggers"], name)}
    singles |= {("keywords", phrase) for found in phrases.values() for phrase in found}
    hits = history.hits({f"{name} {value}": Triggers(**{name: (value,)}) for name, value in singles})
    proposals = {}
    for row in rows:
        kept = {
            name: tuple(v for v in getattr(row["triggers"], name) if not history.exceeds(hits[f"{name} {v}"], _BROAD))
            for name in FIELDS
        }
        if not any(hits[f"{name} {value}"] for name in FIELDS for value in kept[name]):
            kept["keywords"] += _best(history, {one: hits[f"keywords {one}"] for one in phrases[row["id"]]})
        proposals[row["id"]] = Triggers(**kept)
    return proposals


def _best(history: _History, hits: Mapping[str, set[int]]) -> tuple[str, ...]:
    """Those that recur in the most sessions, each for what the ones before it miss."""
    chosen, covered = list[str](), set[int]()
    for phrase in sorted(hits, key=lambda phrase: (-history.sessions(hits[phrase]), -len(phrase))):
        if hits[phrase] - covered and not history.exceeds(hits[phrase], _SHARP):
            chosen.append(phrase)
            covered |= hits[phrase]
    return tuple(chosen[:_PROPOSED])


def _phrases(row: LessonRow) -> list[str]:
    """Pairs of telling words, and single words that look like code."""
    found = []
    for clause in _CLAUSE_END.split("\n".join([row["text"][:2000], *row["triggers"].keywords])):
        words = _WORD.findall(clause)
        found += [word for word in words if _CODE_LIKE.search(word) and len(word) > 3]
        found += [f"{a} {b}" for a, b in pairwise(words) if term_set(a) and term_set(b) and topic_terms(f"{a} {b}")]
    return list(dict.fromkeys(phrase.lower() for phrase in found))
