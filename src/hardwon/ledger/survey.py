"""Holds a project's ledger against the files of one worktree."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

from hardwon.capture import places
from hardwon.capture.git import Git, Unanswered
from hardwon.core.model import Place
from hardwon.ledger import content, lines, recorded, states
from hardwon.ledger.queries import ChangeRow, LedgerQueries, TradedRow
from hardwon.ledger.tracing import Text, Tracer
from hardwon.ledger.work import Work, complete
from hardwon.store import Store

_GIT_SECONDS = 5.0
_MAX_WORDS = 200  # that git is asked to look for
_WORDS_A_FILE = 6
_WORD = re.compile(r"\w{5,}")
_MOSTLY = 0.5
_TELLING = 8  # letters and digits in a line


class _File(NamedTuple):
    sha: str | None  # '' if it is gone, None if it cannot be read
    text: Text

    @property
    def keys(self) -> list[str]:
        return [key for _, key in self.text]


class Survey:
    """`wanted` are files, by any name that they have had. Those that traded lines with them are traced too."""

    def __init__(self, store: Store, rows: Sequence[ChangeRow], place: Place, wanted: Collection[str]) -> None:
        self.degraded: str | None = None
        self.tracer = Tracer()
        self._place, self._git = place, Git(place.root, _GIT_SECONDS)
        self._files: dict[str, _File] = {}
        names = _latest_names(rows, place.root)
        chosen = {name for row, name in zip(rows, names, strict=True) if name in wanted or row["path"] in wanted}
        chosen |= _trading_with(chosen, rows, names)
        self.works: dict[str, Work] = {}  # by row
        for work in recorded.works(store, rows, [order for order, name in enumerate(names) if name in chosen]):
            row = rows[work.order]
            self.works[row["id"]], work.file, work.old_file = work, names[work.order], row["old_path"]
        if place.exists:
            self._trace()
        else:
            self.degraded = f"{place.root} is not on this machine, so what has survived is unknown."
            for works in self._by_file().values():
                complete(works, ())

    def kept_in(self, works: Iterable[Work]) -> dict[Work, str]:
        """For work that is not here: the branch or the stash that holds it. It was put aside, not thrown away."""
        lost = [work for work in works if work.state in (states.REVERTED, states.SUPERSEDED) and work.keys("+")]
        refs: list[str] = []
        if lost and self._place.repository:
            with suppress(Unanswered):  # before the first commit there is no HEAD, and no branch either
                refs = self._git.unmerged()
        try:
            blobs = self._git.blobs({f"{ref}:{work.file}" for work in lost for ref in refs}, content.MAX_BYTES)
        except Unanswered as error:
            self.degraded, blobs = f"Other branches were not looked at. {error}", {}
        held = {name: set(content.of_bytes(data or b"").lines) for name, data in blobs.items()}
        kept = {}
        for work in lost:
            here = set(map(lines.hash_of, self._file(work.file).keys))
            own = set(map(lines.hash_of, work.keys("+"))) - here
            for ref in reversed(refs):
                if len(own & held.get(f"{ref}:{work.file}", set())) > _MOSTLY * len(own):
                    kept[work] = ref.removeprefix("refs/").removeprefix("heads/")
        return kept

    def _trace(self) -> None:
        self._open_likely_homes()
        self._follow_renames()
        groups = self._by_file()
        for file, works in groups.items():
            complete(works, self._file(file).keys)
            self.tracer.in_place(file, works, self._file(file).text)
        self.tracer.moved({file: found.text for file, found in self._files.items()})
        for file, works in groups.items():
            if (found := self._file(file)).sha is not None:
                states.judge(works, found.keys, found.sha)

    def _open_likely_homes(self) -> None:
        """Lines that have left their file may be in one that no agent has touched."""
        words: list[str] = []
        for file, works in reversed(self._by_file().items()):
            found = self._file(file)
            held = set(found.keys)
            if found.sha != "" and _is_accounted_for(works, held):
                continue
            gone = _left(works, added_only=found.sha != "") - held
            rare = {word for key in gone for word in _WORD.findall(key)}
            words += sorted(rare, key=lambda word: (-len(word), word))[:_WORDS_A_FILE]
        try:
            in_repository = bool(self._place.repository)
            for file in self._git.holding(words[:_MAX_WORDS], in_repository=in_repository) if words else ():
                self._file(file)
        except Unanswered as error:
            self.degraded = f"Lines that moved to files which no agent has edited were not looked for. {error}"

    def _follow_renames(self) -> None:
        """Those that no hook saw. A file that is gone lives on in the one file that has most of its lines."""
        groups = self._by_file()
        held = {file: set(found.keys) for file, found in self._files.items()}
        for file, works in groups.items():
            if self._file(file).sha == "" and lines.weight(own := _left(works)):
                heirs = [
                    other
                    for other, keys in held.items()
                    if len(own & keys) > _MOSTLY * len(own)
                    and all(work.order > works[-1].order and work.kind != "write" for work in groups.get(other, ()))
                ]
                for work in works if len(heirs) == 1 else ():
                    work.file = heirs[0] if work.kind != "delete" else file

    def _by_file(self) -> dict[str, list[Work]]:
        groups = defaultdict(list)
        for work in self.works.values():
            groups[work.file].append(work)
        return groups

    def _file(self, name: str) -> _File:
        if name not in self._files:
            try:
                data = content.read(os.path.join(places.on_disk(self._place.root), name))
            except FileNotFoundError:
                self._files[name] = _File("", [])
            else:
                keyed = ((number, lines.key(line)) for number, line in lines.numbered(content.decoded(data or b"")))
                sha = None if data is None else content.of_bytes(data).sha
                self._files[name] = _File(sha, [line for line in keyed if line[1]])
        return self._files[name]


def bearing_on(store: Store, project: str, paths: Iterable[str]) -> list[str]:
    """The files whose rows a survey of these needs: their other names, and the files that traded lines with them."""
    renames = LedgerQueries(store).renames()

    def by_any_name(files: set[str]) -> set[str]:
        while more := {name for pair in renames if not files.isdisjoint(pair) for name in pair} - files:
            files = files | more
        return files

    rows = LedgerQueries(store).beside(project, sorted(own := by_any_name(set(paths))))
    return sorted(by_any_name(own | _trading_with(own, rows, [row["path"] for row in rows])))


def sources(rows: Sequence[ChangeRow], root: str, path: str) -> set[str]:
    """The files from which lines may have come to a file or a folder."""
    if os.path.isdir(place := os.path.join(root, path)):
        return {file for file in {row["path"] for row in rows} if not os.path.lexists(os.path.join(root, file))}
    keys = (lines.key(line) for line in content.text_of(place).split("\n"))
    held = set(recorded.packed(lines.hash_of(key) for key in keys if lines.weight([key]) >= _TELLING).split())
    return {row["path"] for row in rows if not held.isdisjoint(row["added"].split())}


def _is_accounted_for(works: Sequence[Work], held: set[str]) -> bool:
    """Whether each line that was added is still there, or was taken out by a later change. It saves `_left`."""
    missing = list[str]()
    for sign, key in (step for work in works for hunk in work.hunks for step in hunk.steps if step[1] not in held):
        if sign == "+":
            missing.append(key)
        elif sign == "-" and key in missing:
            missing.remove(key)
    return not missing


def _left(works: Sequence[Work], *, added_only: bool = False) -> set[str]:
    """The lines with words that the ledger last knew a file to have."""
    copies = [replace(work) for work in works]
    keys = set(complete(copies, ()))
    if added_only:
        keys &= {key for work in copies for key in work.keys("+")}
    return {key for key in keys if lines.weight([key]) and not key.startswith(lines.UNSEEN)}


def _latest_names(rows: Sequence[ChangeRow], root: str) -> list[str]:
    def exists(file: str) -> bool:
        return os.path.lexists(os.path.join(root, file))

    renamed: dict[str, str] = {}
    names: list[str] = []
    for row in reversed(rows):
        names.append(renamed.get(row["path"]) or row["path"])
        if (old := row["old_path"]) and old not in renamed and exists(old) and not exists(names[-1]):
            names = [old if name == names[-1] else name for name in names]  # it has been undone
            renamed[row["path"]] = old
        elif old:
            renamed[old] = names[-1]
    return names[::-1]


def _trading_with(chosen: set[str], rows: Sequence[TradedRow], names: Sequence[str]) -> set[str]:
    """The files that gained lines which these lost in the same turn, or the other way round."""
    turns = {row["turn"] for row, name in zip(rows, names, strict=True) if name in chosen}
    found, named = set(), [(row, name) for row, name in zip(rows, names, strict=True) if row["turn"] in turns]
    removed, added = itemgetter("removed"), itemgetter("added")
    for ours, theirs in ((removed, added), (added, removed)) if not chosen.issuperset(names) else ():
        moved = {(row["turn"], hash) for row, name in named if name in chosen for hash in ours(row).split()}
        found |= {name for row, name in named if any((row["turn"], hash) in moved for hash in theirs(row).split())}
    return found
