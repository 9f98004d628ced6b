"""The lines chosen for a digest, what they cost, and how they are laid out."""

from collections import Counter
from collections.abc import Iterable

from hardwon.outputs import lines
from hardwon.outputs.lines import Kind, OutputLine

_LONGEST = {Kind.FAILED_TEST: 2000, Kind.ERROR: 2000, Kind.COMPLAINT: 700, Kind.WARNING: 400}
_LONGEST_OTHER = 240
_GAP = 10  # bytes, about, of the mark for lines left out


class ChosenLines:
    def __init__(self, found: list[OutputLine], *, complete: bool) -> None:
        """`complete` says that no line of the output is missing from `found`, so that repeats can be counted."""
        self.lines = [line for line in found if line.kind != Kind.BLANK]
        self.size = 0
        self._blank = {line.number for line in found if line.kind == Kind.BLANK}
        self._chosen: dict[int, OutputLine] = {}
        self._said: set[str] = set()
        self._repeats = Counter(lines.identity(line) for line in self.lines if complete and line.kind >= Kind.PLAIN)

    def holds(self, line: OutputLine) -> bool:
        return line.number in self._chosen

    def has(self, line: OutputLine) -> bool:
        """This line, or one that says the same."""
        return lines.identity(line) in self._said

    def take(self, wanted: Iterable[OutputLine], limit: float, *, again: bool = False) -> bool:
        """All of these or none, if the digest stays within `limit`. With `again`, also what is said elsewhere."""
        new = [line for line in wanted if line.number not in self._chosen and (again or not self.has(line))]
        apart = new and not {new[0].number - 1, new[-1].number + 1} & self._chosen.keys()
        cost = sum(len(_shown(line).encode()) + 1 for line in new) + _GAP * bool(apart)
        if new and self.size + cost > limit:
            return False
        self.size += cost
        self._chosen.update({line.number: line for line in new})
        self._said.update(map(lines.identity, new))
        return True

    def fill(self, wanted: Iterable[OutputLine], limit: float) -> None:
        """In order, until one does not fit."""
        for line in wanted:
            if not self.take([line], limit):
                return

    def laid_out(self, count: int) -> list[str]:
        text, last = [], 0
        shown = Counter(map(lines.identity, self._chosen.values()))
        for number, line in sorted(self._chosen.items()):
            text += self._gap(last + 1, number - 1)
            identity, last = lines.identity(line), number
            repeats = (
                self._repeats[identity] if shown[identity] == 1 and line.kind >= Kind.PLAIN and identity[8:] else 0
            )
            text.append(_shown(line) + (f" [×{repeats}]" if repeats > 1 else ""))
        return text + self._gap(last + 1, count)

    def _gap(self, first: int, last: int) -> list[str]:
        if all(number in self._blank for number in range(first, last + 1)):
            return []
        return [f"[…{first}-{last}]" if first < last else f"[…{first}]"]


def _shown(line: OutputLine) -> str:
    limit = _LONGEST.get(line.kind, _LONGEST_OTHER)
    text = line.text.rstrip("━─ ") if line.text.endswith(("━━━", "───")) else line.text
    if len(text) <= limit:
        return text
    start = max(0, lines.trouble_at(text) - limit // 4) if line.kind in _LONGEST else 0
    if start < limit // 2:
        return f"{text[: limit * 3 // 4]} … {text[-limit // 4 :]}"
    return f"{text[: limit // 4]} … {text[start : start + limit * 3 // 4]}…"
