"""Reads an output of any size in bounded memory, and keeps the lines that a digest could want.

A moderate output is kept whole. Of a huge one, the ends are; of its middle, only the lines of a new shape, and the
lines around those that report trouble. Whole-piece operations do the work, since a loop over a gigabyte's lines would
take minutes.
"""

from collections import Counter

from hardwon.outputs import lines
from hardwon.outputs.lines import Kind, OutputLine

WHOLE, _WHOLE_LINES = 2**22, 40_000
_END_LINES = 300
_LONGEST = 2000  # characters kept of a line in a huge output
_NOVEL = 3000  # shapes kept for no better reason than being new
_TROUBLED = 500  # shapes kept for each kind of trouble
_ALIKE, _REPEATS = 50, 1500  # further failures of one shape, and of all shapes
_LOOKS = 200  # shapes examined in one piece, once there is no room for mere novelty
_SHAPES = 20_000
_BEFORE, _AFTER = 8, 14
_VARYING = b"0123456789abcdef"
_CUES = """error err! fail fatal exception panic critical severe cannot can't unable denied refused reject timed invalid
    unexpected abort crash killed memory fault deadlock corrupt undefined assert conflict ✕ ✗ ✘ ✖ × ●"""
_CUE_WORDS = [*_CUES.encode().split(), b"not ok", b"not found", b"could not", b"no such", b"no space"]


class LineFilter:
    def __init__(self) -> None:
        self.count = 0  # of lines, once finished
        self.whole: str | None = ""  # the text, until there is too much of it
        self._found: list[OutputLine] | None = None
        self._open_line = ""
        self._kept: dict[int, str] = {}
        self._tail: list[str] = []
        self._shapes: set[bytes] = set()
        self._room: dict[bytes, int] = {}  # for more lines of each troubled shape
        self._taken: Counter[Kind | str] = Counter()
        self._owed = _END_LINES  # lines wanted from the start of the next piece

    def feed(self, text: str) -> None:
        if self.whole is not None:
            self.count += text.count("\n") - (self.whole[-1:] not in ("", "\n"))
            self.whole = text = self.whole + text
            self.count += text[-1:] not in ("", "\n")
            if len(text) <= WHOLE and self.count <= _WHOLE_LINES:
                return
            self.whole, self.count = None, 0
        complete, newline, rest = (self._open_line + text).rpartition("\n")
        self._open_line = rest[:_LONGEST]
        if newline:
            self._sift(complete)

    def finish(self) -> list[OutputLine]:
        if self._found is None:
            self._found = self._read()
        return self._found

    def _read(self) -> list[OutputLine]:
        if self.whole is not None:
            self._tail = self.whole.removesuffix("\n").split("\n") if self.whole else []
        elif self._open_line:
            self._sift(self._open_line)
            self._open_line = ""
        kept = self._kept | dict(enumerate(self._tail, self.count - len(self._tail) + 1))
        return [lines.read(number, kept[number]) for number in sorted(kept)]

    def _sift(self, text: str) -> None:
        data, raw = text.encode("utf-8", "replace"), text.split("\n")
        shapes = data.translate(None, _VARYING).split(b"\n")
        present = set(shapes)
        new = present - self._shapes
        if self._taken[Kind.PLAIN] + len(new) > _NOVEL and len(new) > _LOOKS:
            new = _most_troubling(data, new)
        wanted = {*range(self._owed), *self._examine(new, shapes, raw)}
        for index in self._troubled(present, shapes):
            wanted.update(range(index - _BEFORE, index + _AFTER + 1))
        for index in wanted:
            if -len(self._tail) <= index < len(raw):
                self._kept[self.count + 1 + index] = (raw[index] if index >= 0 else self._tail[index])[:_LONGEST]
        self._owed = max(0, max(wanted, default=0) + 1 - len(raw))
        self.count += len(raw)
        self._tail = (self._tail + [line[:_LONGEST] for line in raw[-_END_LINES:]])[-_END_LINES:]

    def _examine(self, new: set[bytes], shapes: list[bytes], raw: list[str]) -> list[int]:
        """Note which of the new shapes are trouble. Returns where the others first stand."""
        firsts = dict(zip(reversed(shapes), range(len(shapes) - 1, -1, -1), strict=True)) if new else {}
        novel = []
        for index in sorted(firsts[shape] for shape in new):
            kind = lines.read(0, raw[index][:_LONGEST]).kind
            reason = kind if kind >= Kind.COMPLAINT else Kind.PLAIN
            self._taken[reason] += 1
            if reason != Kind.PLAIN and self._taken[reason] <= _TROUBLED:
                self._room[shapes[index]] = _ALIKE
            elif reason == Kind.PLAIN and self._taken[reason] <= _NOVEL:
                novel.append(index)
            if len(self._shapes) < _SHAPES and len(shapes[index]) < _LONGEST:
                self._shapes.add(shapes[index])
        return novel

    def _troubled(self, present: set[bytes], shapes: list[bytes]) -> list[int]:
        wanted, found = present.intersection(self._room), []
        for index, shape in enumerate(shapes) if wanted else ():
            if shape in wanted and shape in self._room:
                found.append(index)
                self._taken["repeats"] += self._room[shape] < _ALIKE
                self._room[shape] -= 1
                if not self._room[shape] or self._taken["repeats"] > _REPEATS or len(shape) >= _LONGEST:
                    del self._room[shape]
        return found


def _most_troubling(data: bytes, new: set[bytes]) -> set[bytes]:
    """The new shapes that hold a word of trouble. Where there are too many, those whose opening is rarest."""
    lower, cued = data.lower(), []
    for word in _CUE_WORDS:
        end = 0
        for _ in range(_LOOKS):
            if (at := lower.find(word, end)) < 0:
                break
            end = found if (found := data.find(b"\n", at)) >= 0 else len(data)
            cued.append(data[data.rfind(b"\n", 0, at) + 1 : end].translate(None, _VARYING))
    cued = [shape for shape in dict.fromkeys(cued) if shape in new]
    openings = Counter(shape[:16] for shape in cued)
    return set(sorted(cued, key=lambda shape: openings[shape[:16]])[:_LOOKS])
