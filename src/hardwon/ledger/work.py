"""One file's changes, ready to be traced: each is completed with what the earlier ones showed of the file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from hardwon.ledger import hunks
from hardwon.ledger.hunks import CONTEXT, Hunk
from hardwon.ledger.lines import END, START, UNSEEN, hash_of, occurrences, unseen

Spot = tuple[str, int]  # a file of today's, and a line's number in it


@dataclass(eq=False, slots=True)
class Work:
    """One change, and what is found out about it."""

    order: int  # in time, across files
    turn: str
    kind: str  # "edit", "write" or "delete"
    hunks: list[Hunk]
    prior: Sequence[int] | None = None  # for a write: the lines that it replaced; a guess without `sha_before`
    sha_before: str | None = None
    sha_after: str | None = None
    file: str = ""  # the name that its file has today
    old_file: str = ""  # for a rename
    creates: bool = False
    spots: list[tuple[Spot, ...]] = field(default_factory=list)  # for each added line: where it is today
    state: str = "unknown"

    def keys(self, sign: str) -> list[str]:
        return [key for hunk in self.hunks for mark, key in hunk.steps if mark in sign]

    @property
    def surviving(self) -> int:
        return sum(map(bool, self.spots))


def complete(works: Sequence[Work], today: Iterable[str]) -> list[str]:
    """A write becomes its difference from what was there, and a bare replacement gains its surroundings.

    Returns what is known of the file after the last change.
    """
    _name_unseen(works, today)
    known: list[str] = []  # the whole file if it begins with START, and else the scraps that patches have shown
    for work in works:
        if work.kind == "write":
            is_guess = work.prior is None or work.sha_before is None
            old, new = (known if known and is_guess else work.hunks[1].after), work.hunks[0].after
            old, known = [key for key in old if key not in (START, END)], [START, *new, END]
            work.creates = not old and not work.sha_before
            work.hunks = [Hunk(hunks.diff([START, *old, END], known))]
        elif work.kind == "edit":
            work.hunks = [_applied(hunk, known) for hunk in work.hunks]
    return known


def _name_unseen(works: Sequence[Work], today: Iterable[str]) -> None:
    """Hooks keep only hashes of the lines that they saw, but most of those lines are known from elsewhere."""
    for work in works:
        if work.kind == "write":
            work.hunks = [Hunk(tuple(("+", key) for key in keys)) for keys in (work.keys("+"), _prior(work))]
    keys = {key for work in works for hunk in work.hunks for _, key in hunk.steps}
    if wanted := {key for key in keys if key.startswith(UNSEEN)}:
        names = {unseen(hash_of(key)): key for key in (*sorted(keys - wanted), *today)}
        for work in works:
            work.hunks = [
                replace(hunk, steps=tuple((sign, names.get(key, key)) for sign, key in hunk.steps))
                for hunk in work.hunks
            ]


def _prior(work: Work) -> Iterable[str]:
    return map(unseen, work.prior or ())


def _applied(hunk: Hunk, known: list[str]) -> Hunk:
    """Changes `known` as the hunk changed the file."""
    whole = known[:1] == [START]
    if whole and not occurrences(hunk.before, known):
        hunk = hunks.widened(hunk, hunk.before, known) or hunk
    if not (found := occurrences(hunk.before, known)):
        _merge(hunk, known)
        return hunk
    start = min(found, key=lambda at: abs(at - (hunk.line or 0)))
    stop = start + len(hunk.before)
    above, below = known[max(start - CONTEXT, 0) : start], known[stop : stop + CONTEXT]
    known[start:stop] = hunk.after
    if not whole or hunk.line is not None:
        return hunk
    steps = (*((" ", key) for key in above), *hunk.steps, *((" ", key) for key in below))
    return Hunk(steps, index=start - len(above))


def _merge(hunk: Hunk, known: list[str]) -> None:
    """For a hunk whose place is unknown, because only scraps are, or because someone else has been at the file."""
    for key in hunk.keys("-"):
        if key in known:
            known.remove(key)
    present, end = set(known), len(known) - (known[-1:] == [END])
    known[end:end] = [key for sign, key in hunk.steps if sign == "+" or (sign == " " and key not in present)]
