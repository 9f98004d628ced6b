"""Works out where each added line is today.

A file's changes are undone one by one, the latest first, starting from today's text. So each hunk is looked for in the
text that it left behind, where its neighbours tell it from its duplicates. Lines that are not found in place may have
moved, and are looked for afterwards among those that nobody has claimed.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hardwon.ledger import placing
from hardwon.ledger.hunks import Hunk
from hardwon.ledger.lines import END, START, occurrences, weight
from hardwon.ledger.placing import DISTINCTIVE, Placed
from hardwon.ledger.work import Spot, Work

Text = Sequence[tuple[int, str]]  # the number and the key of each line that is not blank

_ACROSS_FILES = 16  # letters and digits in a run of lines
_ALONE_ACROSS_FILES = 40
_COMMON = 50  # occurrences of a line, above which no run starts from it


class _Cell(NamedTuple):
    key: str
    spots: tuple[Spot, ...] = ()  # none for a line that has gone
    blanks: int = 0  # blank lines above it


class Tracer:
    def __init__(self) -> None:
        self.owners: dict[Spot, list[Work]] = defaultdict(list)  # the line's author last, after those who moved it
        self._older: dict[Spot, int] = {}  # the first change that found the line already there
        self._works: dict[str, Sequence[Work]] = {}
        self._common: dict[str, set[str]] = {}  # the lines that were added to each file more than once

    def in_place(self, file: str, works: Sequence[Work], text: Text) -> None:
        cells = [_Cell(key, ((file, number),), number - at) for at, (number, key) in enumerate(text, 1)]
        cells = [_Cell(START), *cells, _Cell(END)]
        self._works[file], written = works, Counter(key for work in works for key in work.keys("+"))
        self._common[file] = {key for key, times in written.items() if times > 1}
        for work in reversed(works):
            traced = [self._undo(work, hunk, cells) for hunk in reversed(work.hunks)][::-1]
            work.hunks = [hunk for hunk, _ in traced]
            work.spots = [spots for _, found in traced for spots in found]

    def moved(self, texts: Mapping[str, Text]) -> None:
        index: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for file, text in texts.items():
            for at, (_, key) in enumerate(text):
                index[key].append((file, at))
        for work in sorted((work for works in self._works.values() for work in works), key=lambda work: -work.order):
            if not all(work.spots):
                self._follow(work, added := work.keys("+"), texts, index)
                _settle_punctuation(work, added)

    def _undo(self, work: Work, hunk: Hunk, cells: list[_Cell]) -> tuple[Hunk, list[tuple[Spot, ...]]]:
        keys = [cell.key for cell in cells]
        hunk, placed = placing.place(hunk, keys, lambda at: at + cells[at].blanks, self._common[work.file])
        found = []
        for index, sign in enumerate(sign for sign, _ in hunk.steps if sign != "-"):
            spots = _spots(cells, placed.get(index, ()))
            if sign == "+":
                found.append(spots)
                self._claim(work, spots)
            else:
                self._older.update(dict.fromkeys(spots, work.order))
        for start, removed, added in reversed(list(hunk.blocks())) if placed else ():
            _put_back(cells, placed, range(start, start + len(added)), removed)
        return hunk, found

    def _claim(self, work: Work, spots: Sequence[Spot]) -> None:
        for spot in spots:
            self.owners[spot].append(work)

    def _follow(
        self, work: Work, added: list[str], texts: Mapping[str, Text], index: Mapping[str, list[tuple[str, int]]]
    ) -> None:
        cut = {(one.turn, key) for one in self._works[work.file] if one.order > work.order for key in one.keys("-")}
        from_birth = any(one.creates for one in self._works[work.file] if one.order <= work.order)

        def is_free(spot: Spot, key: str) -> bool:
            if owners := self.owners.get(spot):  # a move is a cut and a paste in one turn
                return owners[-1].order > work.order and (owners[-1].turn, key) in cut
            return self._older.get(spot, work.order + 1) > work.order

        def run_from(line: int, file: str, at: int) -> list[Spot]:
            run: list[Spot] = []
            for key, spots, (number, there) in zip(added[line:], work.spots[line:], texts[file][at:], strict=False):
                if spots or key != there or not is_free((file, number), key):
                    break
                run.append((file, number))
            return run

        def is_beside_own(run: list[Spot]) -> bool:
            (file, first), (_, last) = run[0], run[-1]
            return any(work in self.owners.get((file, number), ()) for number in (first - 1, last + 1))

        def is_credible(run: list[Spot], keys: list[str]) -> bool:
            size, file = weight(keys), run[0][0]
            if self.owners.get(run[0]) or is_beside_own(run):
                return size > 0
            if len(run) == 1 and keys[0] in self._common[work.file]:  # the sort of line that anyone might write
                return False
            if file == work.file and from_birth:
                return size > 0
            if file == work.file:
                return size >= DISTINCTIVE and (len(run) > 1 or sum(f == file for f, _ in index[keys[0]]) == 1)
            is_rare = any(len(index[key]) == 1 and weight([key]) for key in keys)  # boilerplate is in many files
            return is_rare and size >= (_ACROSS_FILES if len(run) > 1 else _ALONE_ACROSS_FILES)

        for line, key in (*enumerate(added), *reversed(list(enumerate(added)))):  # a find makes its neighbours credible
            if work.spots[line] or len(places := index.get(key, ())) > _COMMON:
                continue
            runs = [run for file, at in places if (run := run_from(line, file, at))]
            runs = [run for run in runs if is_credible(run, added[line : line + len(run)])]
            best = max(runs, key=lambda run: (len(run), run[0][0] == work.file), default=[])
            work.spots[line : line + len(best)] = [(spot,) for spot in best]
            self._claim(work, best)


def _spots(cells: Sequence[_Cell], held: Sequence[int]) -> tuple[Spot, ...]:
    return cells[held[0]].spots if len(held) == 1 else tuple(spot for at in held for spot in cells[at].spots)


def _put_back(cells: list[_Cell], placed: Placed, block: range, removed: list[str]) -> None:
    """Replace what is left of a block's added lines by the lines that it removed."""
    others = {at for index, held in placed.items() if index not in block for at in held}
    own = sorted({at for index in block for at in placed.get(index, ())} - others)
    above = max((held.stop for index, held in placed.items() if index < block.start), default=None)
    below = min((held.start for index, held in placed.items() if index >= block.stop), default=None)
    start = own[0] if own else above if above is not None else below or 0
    taken = [cells[at] for at in own]
    for at in reversed(own):
        del cells[at]
    gap = cells[above:below] if above is not None and below is not None else []
    if removed and (own or not occurrences(removed, [cell.key for cell in gap])):  # or they are back already
        same = placing.rewrapped(removed, [cell.key for cell in taken])  # only their layout changed: they live on
        blanks = cells[start - 1].blanks if 0 < start <= len(cells) else 0
        cells[start:start] = [_Cell(key, _spots(taken, same.get(at, ())), blanks) for at, key in enumerate(removed)]


def _settle_punctuation(work: Work, added: list[str]) -> None:
    """Lines without a word cannot be told from their like, so they go the way of the rest when it all went one way."""
    worded = [spots for key, spots in zip(added, work.spots, strict=True) if weight([key])]
    if worded and not any(worded):
        work.spots = [()] * len(added)
    elif worded and all(worded):
        work.spots = [spots or worded[0] for spots in work.spots]
