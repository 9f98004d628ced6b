"""Answers `ledger` and `blame`."""

import os
from collections.abc import Callable, Collection, Sequence
from functools import cache
from itertools import groupby

from hardwon.capture import places
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.model import Place
from hardwon.core.times import iso
from hardwon.ledger import content, lines, recorded
from hardwon.ledger.queries import ChangeRow, LedgerQueries
from hardwon.ledger.records import Blame, BlamedLines, Change, Ledger
from hardwon.ledger.survey import Survey, bearing_on, sources
from hardwon.ledger.work import Work
from hardwon.recall.turns import request_behind
from hardwon.store import Store
from hardwon.text.plain import one_line

_REQUEST = 600


def ledger(store: Store, project: str, place: Place, path: str, *, hashes: bool) -> Ledger:
    """`path` is a file or a folder, from the top of the worktree, or '' for all."""

    def wanted(file: str) -> bool:
        return not path or f"{file}/".startswith(f"{path}/")

    rows, home = recorded.of_project(store, project), cache(lambda root: _worktree(root, place))
    changes, degraded = dict[int, Change](), None
    for worktree in {home(row["root"]) for row in rows}:
        traced = {row["path"] for row in rows if wanted(row["path"]) or wanted(row["old_path"])}
        survey = Survey(store, rows, worktree, traced | sources(rows, worktree.root, path))
        own = [(row, survey.works[row["id"]]) for row in rows if row["id"] in survey.works]
        own = [(row, work) for row, work in own if home(row["root"]) == worktree]
        own = [(row, w) for row, w in own if any(map(wanted, {row["path"], row["old_path"], w.file, *_files(w)}))]
        kept = survey.kept_in(work for _, work in own)
        changes |= {work.order: _change(row, work, kept.get(work), hashes) for row, work in own}
        degraded = degraded or survey.degraded
    return Ledger(tuple(change for _, change in sorted(changes.items())), degraded)


def of_changes(store: Store, project: str, place: Place, ids: Collection[str]) -> Ledger:
    """These rows of the ledger. Only their files are traced."""
    rows = recorded.of_project(store, project, bearing_on(store, project, LedgerQueries(store).paths_of([*ids])))
    home = cache(lambda root: _worktree(root, place))
    own = [row for row in rows if row["id"] in ids]
    changes, degraded = dict[int, Change](), None
    for worktree in {home(row["root"]) for row in own}:
        here = [row for row in own if home(row["root"]) == worktree]
        survey = Survey(store, rows, worktree, {row["path"] for row in here})
        works = [(row, survey.works[row["id"]]) for row in here]
        kept = survey.kept_in(work for _, work in works)
        changes |= {work.order: _change(row, work, kept.get(work), hashes=False) for row, work in works}
        degraded = degraded or survey.degraded
    return Ledger(tuple(change for _, change in sorted(changes.items())), degraded)


def blame(store: Store, project: str, place: Place, path: str, line: int | None) -> Blame:
    text = _numbered(os.path.join(places.on_disk(place.root), path), path, line)
    rows = recorded.of_project(store, project)
    survey = Survey(store, rows, place, {path, *sources(rows, place.root, path)})
    authors: dict[int, int | None] = {}
    for number, words in text:
        owners = [work for work in survey.tracer.owners.get((path, number), ()) if work.surviving]
        authors[number] = owners[-1].order if owners else None if lines.key(words) else authors.get(number - 1)
    if line is not None:
        text = [one for one in text if one[0] <= line][-1:]
    request = cache(lambda order: _request(store, rows[order]))
    runs = (list(run) for _, run in groupby(text, lambda one: authors[one[0]]))
    return Blame(path, tuple(_blamed(run, rows, authors[run[0][0]], request) for run in runs), survey.degraded)


def _numbered(file: str, name: str, line: int | None) -> list[tuple[int, str]]:
    try:
        data = content.read(file)
    except FileNotFoundError:
        raise NotFound(f"There is no file {name}. `hardwon ledger {name}` shows what was done to it.") from None
    if data is None or (b"\0" in data and not content.decoded(data)):
        raise InvalidInput(f"{name} is not a readable text file of at most {content.MAX_BYTES // 2**20} MB.")
    text = content.decoded(data).replace("\r\n", "\n").removesuffix("\n")
    length = text.count("\n") + bool(data)
    if line is not None and not 1 <= line <= length:
        raise InvalidInput(f"There is no line {line}: {name} has {length}.")
    return lines.numbered(text) if data else []


def _worktree(root: str, here: Place) -> Place:
    """Work is judged in the worktree where it was done, for as long as that exists."""
    there = places.locate(root) if os.path.isabs(root) and root != here.root else here
    return there if there.root == root and there.repository and there.repository == here.repository else here


def _files(work: Work) -> set[str]:
    return {file for spots in work.spots for file, _ in spots}


def _change(row: ChangeRow, work: Work, kept_in: str | None, hashes: bool) -> Change:
    added, removed = work.keys("+"), work.keys("-")
    return Change(
        path=row["path"],
        session=row["native_id"],
        state=work.state,
        lines_added=len(added),
        lines_surviving=None if work.state == "unknown" else work.surviving,
        lines_removed=len(removed),
        call=row["event"],
        agent=row["agent"],
        model=row["model"] or None,
        at=iso(row["at"]),
        source=row["source"],
        kind="rename" if row["old_path"] else row["kind"],
        sha256_before=row["sha_before"] or None,
        sha256_after=row["sha_after"] or None,
        renamed_from=row["old_path"] or None,
        now_in=tuple(sorted(_files(work) - {row["path"]})),
        kept_in=kept_in,
        added_hashes=tuple(recorded.packed(map(lines.hash_of, added)).split()) if hashes else (),
        removed_hashes=tuple(recorded.packed(map(lines.hash_of, removed)).split()) if hashes else (),
    )


def _request(store: Store, row: ChangeRow) -> str | None:
    found = request_behind(store, row)
    return one_line(found["text"], _REQUEST) if found else None


def _blamed(
    run: list[tuple[int, str]], rows: Sequence[ChangeRow], order: int | None, request: Callable[[int], str | None]
) -> BlamedLines:
    span = run[0][0], run[-1][0], "\n".join(words for _, words in run)
    if order is None:
        return BlamedLines(*span)
    row = rows[order]
    origin = row["native_id"], request(order), row["event"], row["agent"], row["model"] or None, iso(row["at"])
    return BlamedLines(*span, *origin)
