"""Picks what a user would most want to learn from their own history. Fewer than three is better than filler."""

import json
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from hardwon import agents
from hardwon.capture.session_queries import SessionQueries, is_running
from hardwon.commits import messages
from hardwon.commits.queries import CommitQueries
from hardwon.core.figures import counted
from hardwon.core.model import STANDING_KINDS
from hardwon.core.times import local_day
from hardwon.fixes.procedures import unusual_in
from hardwon.fixes.snapshot import fixes_by_signature
from hardwon.journal import account
from hardwon.journal.stopping import stops
from hardwon.memories.derived import quality_of
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.standing_queries import StandingQueries
from hardwon.offers.records import Offer
from hardwon.setup import prompts
from hardwon.setup.queries import HistoryQueries
from hardwon.setup.records import Highlight
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.text import failures
from hardwon.text.plain import one_line, verbatim

_SHOWN = 3
_READ = 5000  # the latest prompts, and as many failures
_LONGEST = 420  # characters. What is longer is passed over, since half of it would mislead
_GIST = 100  # characters
_RECORD = re.compile(r" \(in \w+ sessions?\)(?=\.$)")  # of a cure, which beside that of its error would confuse
_WORDS = 3  # in a script with spaces. "Always subagent" says nothing
_OFTEN = 3  # sessions
_RECENT, _QUIET = 7 * 86_400, 600
_SESSIONS, _COMMITS = 20, 300


def find(store: Store, names: Mapping[str, str], offers: Sequence[Offer]) -> tuple[Highlight, ...]:
    """Of the projects in `names`, by id. Every kind gives its best before any gives its second."""
    typed = [row for row in HistoryQueries(store).prompts(_READ) if row["project"] in names]
    kinds = [
        (_offer(one) for one in offers if one.broken and not one.asks),
        filter(None, (cut_off(store, project, name) for project, name in names.items())),
        _stated(store, names),
        _cured(store, names),
        prompts.repeated(typed, names),
        (_offer(one) for one in offers if not one.broken or one.asks),
        _reasons(store, names),
        prompts.answered(store, typed, names),
        _commands(store, names),
    ]
    whole = [(one for one in kind if len(one.text) <= _LONGEST and "[redacted]" not in one.text) for kind in kinds]
    chosen: list[Highlight] = []
    for kind in [*whole, *whole[:4], *whole[:4]]:
        if len(chosen) < _SHOWN and (found := next(kind, None)):
            chosen.append(found)
    return tuple(chosen)


def cut_off(store: Store, project: str, name: str) -> Highlight | None:
    """The project's latest work, if it stopped among its edits in the last days and nobody has taken it up."""
    rows, now = SessionQueries(store).recent(project, _SESSIONS, top_level=True, mine=True), time.time()
    recent = stops(store, [row for row in rows if row["last_at"] > now - _RECENT])
    stop = next((one for one in recent if not one.is_trivial), None)
    if not stop or is_running(row := stop.session, now):
        return None
    # A session that no hook has heard from may be at work all the same.
    is_over = row["ended_at"] or row["last_at"] < now - _QUIET
    if not (is_over and stop.is_cut_off and stop.progress["edited"] and not stop.is_settled):
        return None
    heading = f"{agents.title(row['agent'])} was cut off in {name} on {local_day(row['last_at'])}, with work half done:"
    asked = [line for line in stop.lines if line.startswith((account.ASKED, account.LAST_ASKED))]
    return Highlight("cut off", row["native_id"], name, heading, "".join(asked[-1:]).partition(": ")[2], row["agent"])


def _offer(found: Offer) -> Highlight:
    where = f"{found.source}{f' of {found.project}' if found.project else ''}"
    if found.broken and not found.asks:
        times = counted(found.broken, "call") + " or more" * found.is_partial
        heading = f"{times} by your agents went against this rule in {where}. Hardwon can stop the next:"
    else:
        heading = f"Agents can ignore this rule in {where}. Hardwon can enforce it:"
    return Highlight("offer", found.id, found.project, heading, verbatim(one_line(found.rule)))


def _stated(store: Store, names: Mapping[str, str]) -> Iterator[Highlight]:
    rows = [row for row in MemoryQueries(store).listed(None, ["active"], STANDING_KINDS) if not row["received"]]
    standings = StandingQueries(store).of([row["id"] for row in rows if row["author"] == "learned"])
    for row in sorted(rows, key=lambda row: (STANDING_KINDS.index(row["kind"]), -row["quality"])):
        is_sentence = len(row["text"].split()) >= _WORDS or not row["text"].isascii()
        if row["id"] in standings and is_sentence and row["project"] in ("", *names):
            name = names.get(row["project"])
            heading = f"You told one agent this. Now every agent {f'in {name} ' if name else ''}starts with it:"
            yield Highlight("stated", row["id"], name, heading, one_line(row["text"]))


def _cured(store: Store, names: Mapping[str, str]) -> Iterator[Highlight]:
    """A failing test or lint is the work itself, and an error with no cure gives the user nothing to do."""
    met: dict[tuple[str, str], set[str]] = defaultdict(set)
    for error in HistoryQueries(store).errors(_READ):
        if failures.nature(error["text"]) in ("usage", "other"):
            met[error["project"], _gist(error["text"])].add(error["session"])
    by_error = fixes_by_signature(store, None).values()
    known = [fix.id for fixes in by_error for project, fix in fixes.items() if project in names]
    rows = [row for row in MemoryQueries(store).by_ids(known).values() if row["author"] == "learned"]
    counts = {row["id"]: len(met[row["project"], _gist("".join(json.loads(row["parts"])[:1]))]) for row in rows}
    told: set[str] = set()
    for row in sorted(rows, key=lambda row: (-counts[row["id"]], row["text"])):
        text = _RECORD.sub("", one_line(row["text"]))
        # One cause, such as a sandbox, shows as many errors. They share their command or their cure.
        signs = {" ".join(text.replace("`", "").split()[:2]), text.rpartition('". ')[2]}
        if counts[row["id"]] > 1 and told.isdisjoint(signs):
            told |= signs
            name = names[row["project"]]
            heading = f"Agents met this error in {counts[row['id']]} sessions of {name}. Now they get the cure:"
            yield Highlight("fix", row["id"], name, heading, text)


def _gist(error: str) -> str:
    """Stricter than a signature, for which any two missing files are one error."""
    return re.sub(r"\d+", "", one_line(error)[:_GIST])


def _reasons(store: Store, names: Mapping[str, str]) -> Iterator[Highlight]:
    """Only a commit of one or two files is sure to be about them."""
    queries = CommitQueries(store)
    for row in sorted(queries.by_ids(queries.explaining()[:_COMMITS]).values(), key=lambda row: -row["at"]):
        files, (subject, _, body) = lines(row["files"]), row["text"].partition("\n")
        is_telling = 0 < len(files) <= 2 and not messages.is_chore(row["text"], row["files"])
        if row["project"] in names and is_telling and messages.gives_reason(body) and not queries.reverts_of(row):
            name = names[row["project"]]
            heading = f"Agents now get the reasons in {name}'s commits, such as this one for {min(files, key=len)}:"
            text = one_line(f"{subject.rstrip('.')}. {body}")
            yield Highlight("commit", row["id"], name, heading, verbatim(text))


def _commands(store: Store, names: Mapping[str, str]) -> Iterator[Highlight]:
    """Any agent would guess `go test ./...`."""
    for row in sorted(MemoryQueries(store).listed(None, ["active"], ["procedure"]), key=lambda row: -row["quality"]):
        parts = json.loads(row["parts"])
        is_unusual = len(parts) > 1 and unusual_in(parts[0])
        if is_unusual and row["quality"] >= quality_of(_OFTEN) and row["project"] in names:
            heading = f"No agent in {names[row['project']]} has to work this command out again:"
            yield Highlight("procedure", row["id"], names[row["project"]], heading, one_line(row["text"]))
