"""Learns a short map of a project: where the work happens, where it starts, and which files change together."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.core.model import Json
from hardwon.memories.derived import DrawnMemory, Quote, quality_of, settle
from hardwon.runtime.learning_run import LearnerTally, LearningRun
from hardwon.store.queries import lines

KIND = "map"
_SESSIONS = 80  # the latest, so that the map follows a project that is rearranged
_ENOUGH = 3  # sessions
_MAX_FILES = 200
_SWEEPING = 25  # files; a rename that touches everything says nothing about what belongs together
_MAX_FOLDERS = 6
_MAX_ENTRIES = 3
_MAX_PAIRS = 3
_TOGETHER = 4
_NOT_SOURCE = re.compile(r"[/.~]|\w:|(?:.*/)?(?:node_modules|dist|build|target|vendor|tmp|out|\.\w+)/|.*[\s`]")
_ENTRY = re.compile(
    r"(?:(?:[^/]+/){0,3}(?:main|__main__|manage|Program|Main)|(?:[^/]+/)?(?:src/)?(?:cli|app|App|server|extension)"
    r"|(?:(?:[^/]+/){0,2}src/(?:cli/|api/)?)?index|(?:[^/]+/){0,2}src/lib)\.(?:py|go|rs|[cm]?[jt]sx?|java|kt|cs|c|cpp|rb|swift)"
)
_TEST = re.compile(r"(?i)(?:^|[/._-])(?:tests?|specs?|testdata|fixtures?|examples?)[/._-]")
# These change with everything.
_BYSTANDER = re.compile(r"(?i).*(?:\.md|\.lock|\.sum|-lock\.\w+)$")

Touched = dict[str, dict[str, Quote]]  # for each name, its latest event in each session


@dataclass
class Tally(LearnerTally):
    touched: dict[str, dict[str, str]] = field(default_factory=lambda: {"edit": {}, "read": {}})

    def add(self, run: LearningRun, session: SessionRow, events: Sequence[EventRow]) -> None:
        for event in events:
            if event["action"] in self.touched and event["status"] == "ok":
                for file in lines(event["files"]):
                    wanted = not _NOT_SOURCE.match(file) and (event["action"] == "edit" or _ENTRY.fullmatch(file))
                    if wanted and len(self.touched[event["action"]]) < _MAX_FILES:
                        self.touched[event["action"]].setdefault(file, event["id"])

    def conclude(self, run: LearningRun, session: SessionRow, *, ended: bool) -> None:
        run.keep(session, KIND, {"files": self.touched} if any(self.touched.values()) else {})


def from_project(run: LearningRun) -> None:
    if not run.has_changed(KIND):
        return
    findings = FindingQueries(run.store).findings(run.project, KIND, _SESSIONS)
    settle(run, KIND, [*_places(findings), *_pairs(findings)])


def _places(findings: list[Json]) -> Iterator[DrawnMemory]:
    """Agents get these only by asking, since one `ls` shows as much."""
    folders: Touched = defaultdict(dict)
    entries: Touched = defaultdict(dict)
    for found in findings:
        for file, event in (found["read"] | found["edit"]).items():
            if file in found["edit"] and (folder := posixpath.dirname(file)):
                folders[f"{folder}/"][found["session"]] = (event, file)
            if _ENTRY.fullmatch(file) and not _TEST.search(file):
                entries[file][found["session"]] = (event, file)
    for key, opening, touched, least, most in (
        ("folders", "Most changes are in ", folders, 2, _MAX_FOLDERS),
        ("entry points", "Entry points: ", entries, 1, _MAX_ENTRIES),
    ):
        ranked = sorted(touched, key=lambda name: (-len(touched[name]), name))
        if len(main := [name for name in ranked[:most] if len(touched[name]) >= _ENOUGH]) >= least:
            quotes = [[*touched[name].values()][-1] for name in main]
            yield DrawnMemory(key, opening + ", ".join(main), quotes, quality_of(len(touched[main[-1]])))


def _pairs(findings: list[Json]) -> Iterator[DrawnMemory]:
    alone: Counter[str] = Counter()
    both: dict[tuple[str, str], list[Json]] = defaultdict(list)
    for found in findings:
        if len(found["edit"]) <= _SWEEPING:
            # That a file changes with its tests is no news.
            files = sorted(file for file in found["edit"] if not _TEST.search(file) and not _BYSTANDER.match(file))
            alone.update(files)
            for pair in combinations(files, 2):
                both[pair].append(found)
    either = {pair: alone[pair[0]] + alone[pair[1]] - len(shared) for pair, shared in both.items()}
    close = [pair for pair, shared in both.items() if len(shared) >= max(_TOGETHER, 0.6 * either[pair])]
    for pair in sorted(close, key=lambda pair: (-(len(both[pair]) ** 2) / either[pair], pair))[:_MAX_PAIRS]:
        count = len(both[pair])
        text = f"{pair[0]} and {pair[1]} change together ({count} of the {either[pair]} sessions that changed either)"
        quotes = [(found["edit"][file], file) for found in both[pair][-2:] for file in pair]
        yield DrawnMemory(" ".join(pair), text, quotes, round(quality_of(count) * count / either[pair], 2), pair)
